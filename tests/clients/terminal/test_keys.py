import tomllib

import pytest
from typer.testing import CliRunner

from bkstealth.cli.commands.play import load_keymap
from bkstealth.cli.main import app
from bkstealth.clients.terminal.keys import ACTIONS, ROLES, Keymap, key_name
from bkstealth.protocol.errors import InputError
from support.worlds import player


def test_no_two_actions_share_a_default_key():
    for role in ROLES:
        keys = [key for a in ACTIONS.values() if a.role in (role, None) for key in a.keys]
        assert len(keys) == len(set(keys))


def test_the_printed_keys_load_and_change_nothing():
    assert Keymap(tomllib.loads(Keymap().to_toml())).keys == Keymap().keys


def test_a_rebound_key_works_and_the_screen_names_it(sit):
    seat = sit(player("you", 5.5, 5.5), keymap=Keymap({"crouch": "k"}))
    assert not seat.press("c").run(2).me.crouching
    assert seat.press("k").run(2).me.crouching
    assert "k crouch" in seat.text


def test_a_file_as_people_save_it(tmp_path):
    path = tmp_path / "my kéys.toml"
    text = 'Crouch = "Ctrl + K"\r\njump = ["Esc", "Shift+J"]\r\nmenu = "F10"\r\nshout = 0\r\n'
    path.write_text(text, encoding="utf-8-sig", newline="")
    keys = load_keymap(path).keys
    assert (keys["crouch"], keys["jump"]) == (("ctrl+k",), ("escape", "J"))
    assert (keys["menu"], keys["shout"]) == (("f10",), ("0",))


def test_an_action_gives_up_a_spare_key():
    keys = Keymap({"jump": "up"}).keys
    assert (keys["jump"], keys["north"]) == (("up",), ("w",))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"crouh": "k"}, "crouh: there is no such action. Did you mean 'crouch'"),
        ({"jump": "spcae"}, "jump: there is no key 'spcae'. Did you mean 'space'"),
        ({"jump": ""}, "jump: there is no key ''"),
        ({"jump": True}, "jump: a key is text"),
        ({"jump": "ctrl+c"}, "always quits"),
        ({"jump": "c"}, "jump: 'c' is also the key for crouch"),
        ({"jump": "k", "shout": ["k", "j"]}, "jump: 'k' is also the key for shout"),
    ],
)
def test_a_bad_binding_names_the_file_action_and_cause(changes, message):
    with pytest.raises(InputError, match=f"^keys.toml: .*{message}"):
        Keymap(changes, "keys.toml")


@pytest.mark.parametrize(
    ("key", "character", "name"),
    [
        ("question_mark", "?", "?"),
        ("shift+w", None, "W"),
        ("space", " ", "space"),
        ("plus", "+", "+"),
    ],
)
def test_both_keyboard_protocols_give_the_same_names(key, character, name):
    assert key_name(key, character) == name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["duel", "--connect", "ws://127.0.0.1:1"], "can't go with --connect"),
        (["--record", "game.rec"], "needs a SCENARIO"),
        (["--name", "two words"], "has no spaces"),
        (["dule"], "Did you mean 'duel'"),
        (["--keys", "absent.toml"], "absent.toml"),
        (["duel"], "needs a terminal"),
    ],
)
def test_play_refuses_bad_arguments(arguments, message):
    error = CliRunner().invoke(app, ["play", *arguments]).exception
    assert isinstance(error, InputError)
    assert message in str(error)
