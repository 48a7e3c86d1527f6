"""Putting a scenario on a live server: its world, bots, stored lists and recording."""

import logging
import socket
import ssl
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from functools import partial
from pathlib import Path

import attrs

from bkstealth.protocol import limits
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import check_name
from bkstealth.scenarios.load import load_scenario, scenario_config
from bkstealth.scenarios.seats import BotSeats
from bkstealth.server.config.root import Config
from bkstealth.server.modes.lobby import with_open_seats
from bkstealth.server.net.access import Access
from bkstealth.server.net.gateway import read_origin
from bkstealth.server.net.host import Host
from bkstealth.server.net.lag import Lag
from bkstealth.server.net.listening import bind
from bkstealth.server.net.pace import Pace
from bkstealth.server.net.server import Server
from bkstealth.server.recording.recorder import Recorder
from bkstealth.server.storage import AllyStore
from bkstealth.server.views.views import Viewer, Views
from bkstealth.server.world.setup import Setup
from bkstealth.server.world.warmup import compile_engine
from bkstealth.server.world.world import World

DEFAULT_ARENA = "warehouse"

_log = logging.getLogger(__name__)


@attrs.frozen(kw_only=True)
class Hosting:
    """How to serve a scenario. With no `data` folder, nothing is stored."""

    scenario: str | Path = DEFAULT_ARENA
    seed: int | None = None
    config_file: Path | None = None
    overrides: Mapping[str, object] = attrs.field(factory=dict)
    address: str = "127.0.0.1"
    port: int = 0
    data: Path | None = None
    record: Path | None = None
    max_players: int = limits.DEFAULT_MAX_PLAYERS
    password: str | None = attrs.field(default=None, repr=False)
    operator_token: str | None = attrs.field(default=None, repr=False)
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    origins: tuple[str, ...] = ()
    lag: Lag | None = None
    frozen: bool = False
    lockstep: bool = False
    seat: str | None = None


@asynccontextmanager
async def serving(hosting: Hosting) -> AsyncIterator[Server]:
    """Run a server. Leaving closes its clients, then finishes its recording and its database."""
    tls, origins = _tls_context(hosting), [*map(read_origin, hosting.origins)]
    with _prepared(hosting) as (host, listener):
        async with Server(host, listener, tls=tls, origins=origins, lag=hosting.lag) as live:
            yield live


@contextmanager
def _prepared(hosting: Hosting) -> Iterator[tuple[Host, socket.socket]]:
    # Whatever can be refused quickly comes before the compiler, and the recording comes last,
    # so that a server which fails to start leaves no file behind.
    bind(hosting.address, hosting.port).close()
    with ExitStack() as stack:
        store = stack.enter_context(closing(AllyStore(hosting.data))) if hosting.data else None
        world = World(_setup(hosting, store.lists if store else {}))
        compile_engine()
        world.edits.reserve_memory()
        views = Views(world)
        listener = stack.enter_context(bind(hosting.address, hosting.port))
        bots = recorder = None
        if any(player.bot for player in world.setup.players):
            bots = stack.enter_context(closing(_LoggedSeats(world, views)))
        if hosting.record is not None:
            recorder = stack.enter_context(closing(Recorder(hosting.record, world, views)))
        read_config = partial(
            scenario_config,
            hosting.scenario,
            config_file=hosting.config_file,
            overrides=hosting.overrides,
        )
        host = Host(
            world,
            views,
            access=Access(hosting.password, hosting.operator_token),
            pace=Pace(frozen=hosting.frozen, lockstep=hosting.lockstep),
            max_players=hosting.max_players,
            store=store,
            read_config=partial(_in_background, read_config),
            bots=bots,
            recording=recorder,
        )
        yield host, listener


def _setup(hosting: Hosting, stored: Mapping[str, tuple[str, ...]]) -> Setup:
    scenario = load_scenario(
        hosting.scenario,
        seed=hosting.seed,
        config_file=hosting.config_file,
        overrides=hosting.overrides,
    )
    setup = with_open_seats(_seated(scenario.setup, hosting.seat))
    return attrs.evolve(setup, allies=_merged_lists(setup, stored))


def _merged_lists(
    setup: Setup, stored: Mapping[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    """A list is saved whole, so the scenario's adds to the stored one. Its bots start afresh."""
    bots = {player.name.lower() for player in setup.players if player.bot}
    lists = {name: allies for name, allies in stored.items() if name.lower() not in bots}
    spelling = {name.lower(): name for name in lists}
    for name, given in setup.allies.items():
        owner = spelling.get(name.lower(), name)
        allies = {ally.lower(): ally for ally in (*lists.get(owner, ()), *given)}
        lists[owner] = tuple(allies.values())
    return lists


def _seated(setup: Setup, name: str | None) -> Setup:
    """Give `name` to the player called "you", unless an actor has it already."""
    taken = {player.name.lower() for player in setup.players}
    taken |= {mob.name.lower() for mob in setup.mobs if mob.name}
    you = next((p.name for p in setup.players if p.name.lower() == "you" and not p.bot), None)
    if name is None or you is None or check_name(name).lower() in taken:
        return setup

    def renamed(who: str) -> str:
        return name if who.lower() == "you" else who

    return attrs.evolve(
        setup,
        players=tuple(attrs.evolve(p, name=renamed(p.name)) for p in setup.players),
        script=tuple(attrs.evolve(at, who=at.who and renamed(at.who)) for at in setup.script),
        allies={renamed(who): tuple(map(renamed, names)) for who, names in setup.allies.items()},
    )


def _tls_context(hosting: Hosting) -> ssl.SSLContext | None:
    certificate, key = hosting.tls_certificate, hosting.tls_key
    if certificate is None:
        if key is not None:
            raise InputError("--tls-key needs --tls-cert.")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    files = " and ".join(str(path) for path in (certificate, key) if path)
    try:
        context.load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        wanted = "a PEM certificate with its matching, unencrypted private key"
        raise InputError(f"{files}: not {wanted}.") from None
    except OSError as error:
        raise InputError(f"{files}: cannot read ({error.strerror}).") from None
    return context


def _in_background(read: Callable[[], Config]) -> "Future[Config]":
    """A daemon thread, not a pool: a read that hangs must not hold up the server's exit."""
    future: Future[Config] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(read())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, name="reload", daemon=True).start()
    return future


class _LoggedSeats(BotSeats):
    def deliver(self, frames: Iterable[tuple[Viewer, bytes]]) -> None:
        known = len(self.forfeits)
        super().deliver(frames)
        for forfeit in self.forfeits[known:]:
            _log.error("%s", forfeit)
