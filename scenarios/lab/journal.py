"""Keeps a batch's finished games on disk until its reports are out, so that a rerun resumes."""

import functools
import hashlib
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

import attrs
import msgpack
import orjson
import platformdirs

from bkstealth import clients, scenarios
from bkstealth.scenarios.lab.job import Game, Job
from bkstealth.server.config.plain import unstructure
from bkstealth.server.recording.version import rules_version, source_digest

_NAME_CHARS = 32
_KEPT_SECONDS = 30 * 24 * 3600

_log = logging.getLogger(__name__)


@functools.cache
def engine_version() -> str:
    """Covers all of our own code that a result depends on, built-in bots included."""
    return rules_version() + source_digest(Path(clients.__path__[0]), Path(scenarios.__path__[0]))


def fingerprint(job: Job) -> str:
    """Changes with anything that could change a result: a bot, the map, the config, the engine."""
    digest = hashlib.sha256(f"{engine_version()} {job.seeds} {job.record}".encode())
    for fixture in job.fixtures:
        setup = unstructure(fixture.setup) | {"terrain": fixture.setup.terrain.digest()}
        digest.update(orjson.dumps([setup, [(one.label, one.spec) for one in fixture.entrants]]))
    digest.update(msgpack.packb([[program.source for program in job.programs.values()], job.files]))
    return digest.hexdigest()[:_NAME_CHARS]


class Journal:
    """One JSON line a game. A batch still runs if it cannot be written, but cannot resume."""

    def __init__(self, job: Job) -> None:
        folder = os.environ.get("BKSTEALTH_BATCHES") or platformdirs.user_cache_path(
            "bkstealth"
        ).joinpath("batches")
        self.path = Path(folder, f"{fingerprint(job)}.jsonl")
        self.is_kept = True

    def games(self) -> list[Game]:
        games = []
        with suppress(OSError):
            for line in self.path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A line that a kill cut short.
                    games.append(Game(**orjson.loads(line)))
        return games

    def add(self, game: Game) -> None:
        if not self.is_kept or game.failure:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                # The break comes first, to part this line from one that was cut short.
                file.write(b"\n" + orjson.dumps(attrs.asdict(game, recurse=False)))
        except OSError as error:
            self.is_kept = False
            _log.warning("%s: %s. This batch cannot be resumed.", self.path, error.strerror)

    def discard(self) -> None:
        """Drop this journal, and any other that nobody has gone back to."""
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
            for other in self.path.parent.glob(f"{'[0-9a-f]' * _NAME_CHARS}.jsonl"):
                if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                    other.unlink()
