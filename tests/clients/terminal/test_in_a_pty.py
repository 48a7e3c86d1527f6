"""The real program in a real pseudo-terminal. Every wait is for something on the screen."""

import re
import signal
import socket

import pytest

from bkstealth.clients.connection import Connection, ConnectionFailed

ENTER, TAB, ESCAPE, CTRL_C, CTRL_U = "\r", "\t", "\x1b", "\x03", "\x15"


def test_the_tutorial_is_finished_by_keys_alone(terminal):
    game = terminal("play")
    game.expect("1  Tutorial")
    game.send(ENTER).expect("1/5 Hide")
    game.send("/tick rate 60" + ENTER).expect(r"\b60\b")
    game.send("d").expect("the shadow +→ [0-7]")
    game.send(ENTER).expect("Press c to crouch")
    game.send("c").expect("2/5 Be watched")
    game.send("v" + ENTER).expect("WATCHED")
    game.expect("3/5 Strike")
    game.send(ENTER).expect("every hit is critical")
    game.send(ENTER).expect("4/5 Lure")
    game.send(ENTER).expect("Take the bow")
    game.send("2xf").expect("5/5 Add an ally")
    game.send(f"/bks{TAB}a{TAB}r{TAB}{ENTER}").expect("Now crouch")
    game.send(ENTER).expect("Tutorial complete")
    game.send(ESCAPE).expect("Paused")
    assert game.send("5").wait() == 0
    assert game.is_restored()


@pytest.mark.parametrize("ending", ["ctrl-c", "sigterm", "sigkill"])
async def test_a_friend_joins_a_solo_game_whose_server_ends_with_it(terminal, ending):
    game = terminal("play", "tutorial", "--name", "ann")
    game.expect("@ ann")
    url, port = game.send(ESCAPE).expect(r"--connect (ws://127\.0\.0\.1:(\d+))").groups()
    async with Connection(url, "bob", reconnect_seconds=0) as friend:
        assert not friend.welcome["operator"]
        if ending == "ctrl-c":
            game.send(CTRL_C)
        else:
            game.process.send_signal(getattr(signal, ending.upper()))
        status = game.wait()
        with pytest.raises(ConnectionFailed, match=r"(?i)shut|stop"):
            async for _ in friend:
                pass
    if ending != "sigkill":
        assert status == 0
        assert game.is_restored()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(port)))


def test_it_resizes_without_colour_and_outlives_its_server(terminal):
    server = terminal("serve", "sandbox", "--ephemeral", "--port", "0")
    url = server.expect(r"listening on (ws://\S+:\d+)\s")[1]
    game = terminal("play", "--connect", url, "--name", "[b]ob", NO_COLOR="1")
    game.expect(r"@ \[b\]ob")
    game.send("p").expect("Only an operator")
    game.resize(40, 10)
    game.expect("at least 60x18")
    game.resize(120, 40)
    game.expect("Space jump")
    assert not re.search(rb"\x1b\[[\d;]*[34]8;[25];", game.output)

    server.process.terminate()
    assert game.wait() == 2
    assert game.is_restored()
    after = game.output.rpartition(b"\x1b[?1049l")[2]
    assert b"error: " in after
    assert b"Traceback" not in after


@pytest.mark.parametrize(("login", "shown"), [("rosa", "rosa"), ("Robin", "you")])
def test_you_go_by_your_login_name_unless_the_scenario_uses_it(terminal, login, shown):
    game = terminal("play", "tutorial", LOGNAME=login)
    assert game.expect(r"(?s)@ (\w+).*Health")[1] == shown


def test_a_game_named_on_the_command_line_waits_for_its_briefing_to_be_read(terminal):
    game = terminal("play", "heist")
    game.expect("Before you start")
    game.send(" ").expect("Reach the gold")
    assert "Waiting for players" not in game.text


def test_joining_from_the_menu_asks_for_the_password(terminal):
    server = terminal("serve", "--ephemeral", "--port", "0", BKSTEALTH_PASSWORD="sesame")
    url = server.expect(r"listening on (ws://\S+:\d+)\s")[1]
    game = terminal("play")
    game.expect("5  Join")
    game.send(f"5{CTRL_U}{url}{ENTER}").expect("needs a password")
    game.send("barley").expect(r"Password: \*{6}")
    game.send(ENTER).expect("Wrong password")
    game.send("sesame" + ENTER).expect("@ rosa")
    assert b"sesame" not in game.output


def test_a_server_that_cannot_start_says_why(terminal, tmp_path):
    scenario = tmp_path / "walled in.toml"
    scenario.write_text('[[player]]\nname = "ann"\npos = [1.5, 0, 1.5]\n')
    game = terminal("play", str(scenario))
    assert game.wait() == 2
    assert game.is_restored()
    message = game.output.rpartition(b"\x1b[?1049l")[2].decode()
    assert "walled in.toml" in message
    assert "ann" in message
