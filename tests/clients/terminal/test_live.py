"""A live source over real sockets, with the server's clock stepped by hand."""

import asyncio

import pytest

from bkstealth.clients.connection import Connection
from bkstealth.clients.terminal.live import LiveSource


@pytest.mark.bkstealth("tutorial")
async def test_a_dropped_link_is_shown_and_then_resumes_still_crouching(
    bkstealth_server, seat_class
):
    connection = Connection(bkstealth_server.url, "you")
    seat = seat_class(LiveSource(connection))
    frames = asyncio.Queue()

    def receive(message):
        seat.game.receive(message)
        frames.put_nowait(seat.text)

    async def shown(text):
        while text not in await frames.get():
            pass

    async with asyncio.timeout(240):
        feed = asyncio.create_task(seat.source.run(receive))
        await shown("standing")
        seat.press("c")
        connection._socket.transport.abort()
        await shown("Connection lost")
        await shown("Reconnected.")
        await connection.flush()
        await bkstealth_server.step(4)
        await shown("rising: light")
        assert "Connection lost" not in seat.text
        assert seat.source.picture.me.crouching
        feed.cancel()
        await asyncio.wait([feed])
