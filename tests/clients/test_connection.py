import asyncio
import socket

import pytest

from bkstealth.clients.connection import Connection, ConnectionFailed
from bkstealth.clients.picture import Picture
from bkstealth.protocol import limits
from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.hosting import Hosting, serving
from bkstealth.scenarios.stepped import stepped_server
from support.wire import until, write_scenario


@pytest.fixture
async def server(tmp_path):
    async with stepped_server(scenario=write_scenario(tmp_path), password="sesame") as server:
        yield server


def cut_all_sockets(server):
    for peer in list(server.live.gateway.peers):
        peer.abort()


async def next_of(connection, kind):
    async for message in connection:
        if message["type"] == kind:
            return message
    return None


@pytest.mark.parametrize("url", ["http://127.0.0.1:1", "ws://", "ws://127.0.0.1:port"])
def test_a_bad_address_is_bad_input(url):
    with pytest.raises(InputError, match="not a server address"):
        Connection(url, "alice")


async def test_a_port_with_no_server_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ConnectionFailed, match=f"ws://{address}: no server is listening"):
            await Connection(address, "alice").open()


async def test_a_refusal_carries_the_servers_code_and_words(server):
    with pytest.raises(ConnectionFailed, match="needs a password") as refused:
        await Connection(server.url, "alice").open()
    assert refused.value.code == "bad_password"


async def test_it_resumes_by_itself_with_its_keys_and_meter(server):
    alice = await server.connect("alice")
    alice.hold("sneak", "left")
    await server.step(40)
    meter, body = alice.hud.meter, server.world.players["alice"]
    keys = body.controls.keys
    cut_all_sockets(server)
    await until(lambda: server.live.host.counts.resumes and alice.connection.connected)
    await server.step(4)
    kinds = [message["type"] for message in alice.messages if message["type"] != "tick"]
    assert kinds == ["welcome", "disconnected", "welcome"]
    assert alice.hud.meter > meter and server.world.players == {"alice": body}
    assert body.controls.keys == keys


async def test_a_command_in_flight_at_a_drop_still_gets_an_answer(server):
    alice = await server.connect("alice")
    cut_all_sockets(server)
    reply = await alice.connection.command("/list")
    assert not reply["ok"] and "ended" in reply["text"]
    assert (await alice.connection.command("/list"))["text"] == "Not connected."


async def test_a_replaced_connection_does_not_fight_for_the_body(server):
    first = (await server.connect("alice")).connection
    await server.connect("alice", token=first.welcome["token"])
    with pytest.raises(ConnectionFailed) as ended:
        await next_of(first, "welcome")
    assert ended.value.code == "replaced"


async def test_it_gives_up_on_a_server_that_stays_away(server):
    alice = (await server.connect("alice", reconnect_seconds=0.15)).connection
    server.live.gateway._server.close()
    cut_all_sockets(server)
    with pytest.raises(ConnectionFailed, match="did not return"):
        await next_of(alice, "welcome")


async def test_a_shutdown_ends_it_with_the_reason(tmp_path):
    async with serving(Hosting(scenario=write_scenario(tmp_path))) as live:
        alice = await Connection(live.url, "alice").open()
    with pytest.raises(ConnectionFailed, match="shutting down"):
        await next_of(alice, "never")


async def test_closing_ends_iteration_and_frees_the_name(server):
    alice = await server.connect("alice")
    alice.hold("sneak")
    waiting = asyncio.create_task(next_of(alice.connection, "never"))
    await alice.close()
    assert await waiting is None
    assert (await server.connect("alice")).name == "alice"


async def test_unread_messages_are_bounded_and_the_picture_recovers(server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNREAD_MESSAGES", 50)
    async with Connection(server.url, "idler", password="sesame") as idler:
        idler.send({"type": "input", "hold": ["forward", "sneak"]})
        for _ in range(12):
            await idler.flush()
            await server.step(10)
        await idler.flush()
        assert 0 < idler.unread <= 50
        picture = Picture()
        while idler.unread:
            picture.apply(await idler.receive())
        assert picture.tick == 120
        assert picture.me.pos == pytest.approx(server.truth("idler")["pos"], abs=0.01)


async def test_a_lockstep_server_waits_for_a_client_at_a_breakpoint(tmp_path):
    async with serving(Hosting(scenario=write_scenario(tmp_path), lockstep=True)) as live:
        live.host.pace.rate = 1000
        async with Connection(live.url, "alice") as alice:
            ticks = [(await next_of(alice, "tick"))["tick"] for _ in range(5)]
            assert ticks == [1, 2, 3, 4, 5]
            live.host.pass_time(3600)
            live.gateway.sweep()
            # Someone else gets in meanwhile, which takes the server's clock several beats.
            async with Connection(live.url, "bob") as bob:
                assert bob.welcome["tick"] == live.host.world.tick == 5
            assert (await alice.command("/list"))["ok"]
            assert alice.connected and live.host.world.tick >= 6
