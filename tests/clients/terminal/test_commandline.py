import pytest

from bkstealth.clients.terminal.commandline import CommandLine, completions
from bkstealth.protocol.limits import MAX_COMMAND_CHARS
from bkstealth.server.commands.dispatch import usage_lines


def typed(line, *keys):
    return [line.press(key, key if len(key) == 1 else None) for key in keys][-1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("/ti", ["/tick", "/time"]),
        ("/bkstealth ", ["add", "list", "remove"]),
        ("/bkstealth add B", ["bob"]),
        ("/bkstealth list ", []),
        ("/time set n", ["night", "noon"]),
        ("/time set <", []),
        ("/effect give bob sl", ["sleep"]),
        ("/gamemode sp", ["spectator"]),
        ("hello a", ["Ann"]),
    ],
)
def test_completion_follows_the_servers_usage_lines(text, words):
    assert completions(text, usage_lines(True), ["Ann", "bob"]) == words


def test_completion_offers_no_operator_command_to_a_player():
    assert completions("/t", usage_lines(False), []) == []


def test_tab_goes_as_far_as_the_choices_agree():
    line = CommandLine()
    line.open("/ga")
    for expected in ("/gamemode ", "/gamemode s", "/gamemode s"):
        line.complete(usage_lines(True), [])
        assert line.text == expected


def test_history_goes_back_and_returns_to_the_draft():
    line = CommandLine()
    for text in ("/one", "/two", "/two"):
        line.open(text)
        assert typed(line, "enter") == text
    line.open("/dr")
    seen = [typed(line, key) or line.text for key in ("up", "up", "up", "down", "down")]
    assert seen == ["/two", "/one", "/one", "/two", "/dr"]


def test_editing():
    line = CommandLine()
    line.open("/say wrong")
    assert typed(line, "ctrl+w", *"hllo", "left", "left", "left", "e", "enter") == "/say hello"


def test_a_paste_loses_its_control_characters_and_stops_at_the_limit():
    line = CommandLine()
    line.open()
    line.insert("a\x1b\nb" + "c" * 1000)
    assert (line.text[:3], len(line.text)) == ("abc", MAX_COMMAND_CHARS)
