"""The server over real loopback sockets, as clients of any make meet it."""

import asyncio
import gc
import json
import shutil
import socket
import subprocess
import weakref
from unittest.mock import Mock

import msgpack
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from bkstealth.clients.connection import Connection, ConnectionFailed
from bkstealth.protocol import limits
from bkstealth.scenarios.stepped import stepped_server
from bkstealth.server.net import gateway
from bkstealth.server.net.lag import Lag
from bkstealth.server.world.actions import Command
from support.wire import until, write_scenario

HELLO = {"type": "hello", "version": 1, "name": "raw"}


@pytest.fixture(autouse=True)
def no_callback_raises(caplog):
    """An event loop only logs what a protocol or timer raises."""
    yield
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
async def server(tmp_path):
    """A frozen server with a well-behaved player on it, who must never notice anything."""
    async with stepped_server(scenario=write_scenario(tmp_path)) as server:
        bystander = await server.connect("bystander")
        yield server
        await server.step()
        assert bystander.tick == server.tick
        assert {message["type"] for message in bystander.messages} == {"welcome", "tick"}


async def joined(server, **options):
    websocket = await connect(server.url, proxy=None, **options)
    await websocket.send(json.dumps(HELLO))
    assert json.loads(await websocket.recv())["type"] == "welcome"
    return websocket


async def next_of(websocket, kind):
    while (message := json.loads(await websocket.recv()))["type"] != kind:
        pass
    return message


async def closing_of(websocket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            await websocket.recv()
    assert closed.value.rcvd.reason
    return closed.value.rcvd.code


async def plain_socket(server):
    return await asyncio.open_connection("127.0.0.1", int(server.url.rpartition(":")[2]))


async def http(server, request):
    reader, writer = await plain_socket(server)
    writer.write(request if isinstance(request, bytes) else f"{request} HTTP/1.1\r\n\r\n".encode())
    writer.write_eof()
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    return int(head.split()[1]) if head else None, body.decode()


def let_pass(server, seconds):
    server.live.host.pass_time(seconds)
    server.live.gateway.sweep()


async def test_status_and_metrics_count_but_name_nobody(server):
    await server.step(7)
    code, status = await http(server, "GET /status?pretty")
    assert code == 200 and json.loads(status).items() >= {"tick": 7, "players": 1, "tps": 0}.items()
    _, metrics = await http(server, "GET /metrics")
    values = {s.name: s.value for f in text_string_to_metric_families(metrics) for s in f.samples}
    assert (values["bkstealth_ticks_total"], values["bkstealth_clients"]) == (7, 1)
    assert values["bkstealth_sent_bytes_total"] > 0 and "bkstealth_tick_seconds_count" in values
    assert "bystander" not in status + metrics


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ("HEAD /status", 200),
        (b"GET /status HTTP/1.1\r\nUpgrade: h2c\r\n\r\n", 200),
        ("POST /status", 405),
        ("GET /players", 404),
        ("GET /", 426),
        (b"\x16\x03\x01\x02\x00", 400),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 20_000, 431),
        (b"nonsense\r\n\r\n", None),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_other_requests_get_plain_answers(server, request_, code):
    assert (await http(server, request_))[0] == code


@pytest.mark.parametrize(
    "origin", ["https://evil.example", "http://localhost.evil.example", "null"]
)
async def test_foreign_pages_are_refused(server, origin, caplog):
    caplog.set_level("INFO", "bkstealth.server")
    with pytest.raises(InvalidStatus, match="403"):
        await joined(server, origin=origin)
    assert f"Refused a web page from '{origin}'" in caplog.text


@pytest.mark.parametrize("origin", ["http://localhost:3000", "https://ours.example"])
async def test_local_and_listed_pages_get_in(tmp_path, origin):
    options = {"scenario": write_scenario(tmp_path), "origins": ("https://Ours.example:443/",)}
    async with stepped_server(**options) as server, await joined(server, origin=origin):
        assert "raw" in server.world.players


async def test_a_message_may_come_in_fragments_or_byte_by_byte(server):
    async with await joined(server) as websocket:
        command = json.dumps({"type": "command", "id": 1, "text": "/help" + " " * 200})
        await websocket.send([command[:5], "", command[5:]])
        assert (await next_of(websocket, "reply"))["ok"]
        for byte in Frame(Opcode.TEXT, command.encode()).serialize(mask=True):
            websocket.transport.write(bytes([byte]))
            await asyncio.sleep(0)
            await asyncio.sleep(0)
        assert (await next_of(websocket, "reply"))["ok"]


def frame(opcode, data=b"", fin=True, mask=True):
    return Frame(opcode, data, fin).serialize(mask=mask)


BAD_BYTES = {
    "oversized": (frame(Opcode.BINARY, bytes(limits.MAX_CLIENT_MESSAGE_BYTES + 1)), 1009),
    "endless": (b"\x82\xff\x7f" + b"\xff" * 7 + b"mask", 1009),
    "oversized in parts": (
        frame(Opcode.BINARY, bytes(4000), fin=False) + frame(Opcode.CONT, bytes(4000)),
        1009,
    ),
    "unmasked": (frame(Opcode.BINARY, b"\x80", mask=False), 1002),
    "reserved bits": (b"\xc2\x80mask", 1002),
    "interleaved": (frame(Opcode.TEXT, b"{", fin=False) + frame(Opcode.TEXT, b"{}"), 1002),
    "input flood": (frame(Opcode.BINARY, msgpack.packb({"type": "input"})) * 50_000, 1008),
    "ping flood": (frame(Opcode.PING) * 50_000, 1008),
    "fragment flood": (
        frame(Opcode.TEXT, fin=False) + frame(Opcode.CONT, fin=False) * 50_000,
        1008,
    ),
}


@pytest.mark.parametrize("case", BAD_BYTES)
async def test_abuse_of_the_socket_closes_it_with_a_reason(server, case):
    data, code = BAD_BYTES[case]
    websocket = await joined(server)
    websocket.transport.write(data)
    assert await closing_of(websocket) == code
    await until(lambda: len(server.live.gateway.peers) == 1)
    assert server.live.host.roster.connected == 1


async def test_a_departed_client_is_freed_without_the_collector(server):
    websocket = await joined(server)
    sessions = weakref.WeakSet(peer.session for peer in server.live.gateway.peers)
    gc.disable()
    try:
        websocket.transport.write(BAD_BYTES["unmasked"][0])
        await until(lambda: len(server.live.gateway.peers) == 1)
        assert len(sessions) == 1
    finally:
        gc.enable()


async def test_a_wrong_version_is_told_the_right_one(server):
    websocket = await connect(server.url, proxy=None)
    await websocket.send(msgpack.packb({**HELLO, "version": 99}))
    assert msgpack.unpackb(await websocket.recv())["code"] == "wrong_version"
    assert await closing_of(websocket) == 1008


async def test_those_who_never_say_hello_are_sent_away(server):
    reader, writer = await plain_socket(server)
    writer.write(b"GET / HT")
    silent = await connect(server.url, proxy=None)
    let_pass(server, limits.HELLO_TIMEOUT_SECONDS + 1)
    assert msgpack.unpackb(await silent.recv())["code"] == "hello_timeout"
    assert await closing_of(silent) == 1013
    assert b"503" in await reader.read()
    writer.close()


async def test_idle_sockets_cannot_shut_a_player_out(server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PENDING_CONNECTIONS", 20)
    idle = [await plain_socket(server) for _ in range(60)]
    await server.connect("latecomer")
    await until(lambda: len(server.live.gateway.peers) <= 22)
    for _, writer in idle:
        writer.close()
    await until(lambda: len(server.live.gateway.peers) == 2)


async def test_one_remote_address_gets_only_its_share(server, monkeypatch):
    monkeypatch.setattr(gateway, "is_loopback", lambda address: False)
    monkeypatch.setattr(limits, "MAX_CONNECTIONS_PER_ADDRESS", 2)
    await server.connect("second")
    with pytest.raises(ConnectionFailed):
        await server.connect("third", reconnect_seconds=0)


@pytest.mark.parametrize("stage", ["tcp", "upgrade", "hello"])
async def test_leaving_during_the_handshake_leaves_nothing(server, stage):
    if stage == "tcp":
        transport = (await plain_socket(server))[1].transport
    else:
        transport = (await connect(server.url, proxy=None)).transport
    if stage == "hello":
        transport.write(frame(Opcode.TEXT, json.dumps(HELLO).encode()))
    transport.abort()
    await server.step()
    await until(lambda: len(server.live.gateway.peers) == 1)
    assert (await server.connect("raw")).welcome.name == "raw"


async def test_a_client_that_answers_no_ping_is_dropped(server):
    websocket = await joined(server)
    websocket.transport.pause_reading()
    for _ in range(4):
        let_pass(server, limits.SILENCE_TIMEOUT_SECONDS / 3 - 1)
        await server.settle()
    websocket.transport.resume_reading()
    assert (await next_of(websocket, "error"))["code"] == "timed_out"


@pytest.mark.parametrize("wakes", [True, False])
async def test_a_client_that_stops_reading_costs_little_and_is_resynced_or_dropped(server, wakes):
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 * limits.KIB)
    small.connect(("127.0.0.1", int(server.url.rpartition(":")[2])))
    websocket = await joined(server, sock=small)
    (peer,) = (p for p in server.live.gateway.peers if p.session.seat.name == "raw")
    await next_of(websocket, "tick")
    websocket.transport.pause_reading()
    console = Mock()
    for _ in range(25):
        for _ in range(150):
            server.live.host.submit(Command(None, 0, "x" * 250, operator=True), console)
        await server.step()
    assert limits.RESYNC_BACKLOG_BYTES < peer.backlog_bytes() < 2 * limits.RESYNC_BACKLOG_BYTES
    if wakes:
        websocket.transport.resume_reading()
        while not (tick := await next_of(websocket, "tick")).get("reset"):
            pass
        assert tick["tick"] == server.tick
        await websocket.close()
    else:
        let_pass(server, limits.STALLED_READER_SECONDS + 1)
        assert server.live.host.counts.drops == {"too_slow": 1}
        websocket.transport.abort()


async def test_lag_delays_messages_and_keeps_their_order(tmp_path):
    lag = Lag(0.02, 0.04)
    async with stepped_server(scenario=write_scenario(tmp_path), lag=lag) as server:
        alice = await server.connect("alice")
        for yaw in range(30):
            alice.input(yaw=yaw)
            await asyncio.sleep(0)
        await server.step(30)
        assert alice.me.yaw == 29
        assert [message["tick"] for message in alice.messages[1:]] == list(range(31))
    delays = [lag.one_way_seconds() for _ in range(200)]
    assert 0.01 <= min(delays) < 0.015 and 0.025 < max(delays) <= 0.03


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
async def test_tls_works_for_those_who_trust_the_certificate(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = [*request.split(), *names, "-keyout", key, "-out", certificate]
    await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True)
    options = {"tls_certificate": certificate, "tls_key": key}
    async with stepped_server(scenario=write_scenario(tmp_path), **options) as server:
        assert server.url.startswith("wss://")
        with pytest.raises(ConnectionFailed, match=r"self.signed.*--ca-file"):
            await Connection(server.url, "wary").open()
        with pytest.raises(ConnectionFailed, match="wss://"):
            await Connection(server.url.replace("wss", "ws"), "plain").open()
        alice = await server.connect("alice", ca_file=certificate)
        await server.step(3)
        assert alice.tick == 3
        with pytest.raises(ConnectionFailed, match="already connected"):
            await server.connect("alice", ca_file=certificate)
