"""Maps on their way to clients."""

from collections import deque
from collections.abc import Iterator

from bkstealth.protocol.limits import KIB, TERRAIN_BYTES_PER_TICK
from bkstealth.protocol.messages import Message
from bkstealth.server.net.session import Session
from bkstealth.server.views.welcome import terrain_chunks
from bkstealth.server.world.world import World

# The budget is there to bound time, so work is charged in bytes too, however small the chunk.
_SENDING_COST_BYTES = 2 * KIB
_BUILDING_COST_BYTES = 32 * KIB


class _Edition:
    """The chunks of one state of the map, each built once for all who want it."""

    def __init__(self, world: World) -> None:
        self.digest = world.edits.digest
        self.built: list[Message] = []
        self._unbuilt = terrain_chunks(world)

    def __iter__(self) -> Iterator[tuple[Message, int]]:
        """Each chunk, with what it cost to get."""
        index = 0
        while index == 0 or not self.built[index - 1]["last"]:
            is_new = index == len(self.built)
            if is_new:
                self.built.append(next(self._unbuilt))
            yield self.built[index], _SENDING_COST_BYTES + is_new * _BUILDING_COST_BYTES
            index += 1


class Downloads:
    """Shares a fixed budget a tick among those who asked, as fast as each of them reads."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._edition: _Edition | None = None
        self._chunks: dict[Session, Iterator[tuple[Message, int]]] = {}

    @property
    def active(self) -> bool:
        return bool(self._chunks)

    def start(self, session: Session) -> None:
        if self._edition is None or self._edition.digest != self._world.edits.digest:
            self._edition = _Edition(self._world)
        self._chunks[session] = iter(self._edition)

    def cancel(self, session: Session) -> None:
        self._chunks.pop(session, None)

    def send_some(self) -> None:
        """Spend one tick's budget. Whoever is served goes to the back of the line."""
        budget_bytes = TERRAIN_BYTES_PER_TICK
        turns = deque(self._chunks)
        while turns and budget_bytes > 0:
            session = turns.popleft()
            if session.is_congested or session.closed:
                continue
            chunks = self._chunks.pop(session)
            chunk, cost_bytes = next(chunks)
            if not chunk["last"]:
                self._chunks[session] = chunks
                turns.append(session)
            budget_bytes -= cost_bytes + session.send(chunk)
