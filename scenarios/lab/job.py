"""What a batch is asked to play, and what each game leaves behind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import attrs

from bkstealth.clients.programs import BotProgram
from bkstealth.scenarios.lab.seating import Entrant
from bkstealth.server.world.setup import Setup

Kind = Literal["match", "tournament", "sweep"]


@attrs.frozen
class Fixture:
    """One pairing under one config. `rerun` is the `match` command that plays it, less the seed."""

    label: str
    setup: Setup
    entrants: tuple[Entrant, ...]
    rerun: str
    value: float | None = None


class Ticket(NamedTuple):
    """Names one game of a job."""

    fixture: int
    seed: int


@attrs.frozen
class Job:
    """Every fixture is played on every seed. `varied` says what differs between a sweep's.

    `programs` has every bot as it was when the job was made, the scenario's own included, and
    `files` the companions of those that are the user's. Games are played in `folder`.
    """

    kind: Kind
    fixtures: tuple[Fixture, ...]
    seeds: range
    programs: Mapping[str, BotProgram]
    files: Mapping[str, Mapping[str, bytes]]
    varied: str = ""
    record: Path | None = None
    folder: Path = attrs.field(factory=Path.cwd)

    def tickets(self) -> list[Ticket]:
        """All games, seed by seed, so that an unfinished batch is still balanced."""
        return [Ticket(index, seed) for seed in self.seeds for index in range(len(self.fixtures))]

    def rerun(self, ticket: Ticket) -> str:
        """The command that plays one game alone."""
        return f"{self.fixtures[ticket.fixture].rerun} --seed {ticket.seed}"

    def recording_path(self, ticket: Ticket) -> Path | None:
        """The first game takes the name as given, and the others add their seeds."""
        if self.record is None or ticket.seed == self.seeds[0]:
            return self.record
        return self.record.with_stem(f"{self.record.stem}-{ticket.seed}")


@attrs.frozen
class Game:
    """A finished game. `winner` is a side as the game named it, and `won_by` its contestant.

    `deaths` has [x, y, z, the victim's contestant]. `tracks` is kept for a few games only, and has
    each player's contestant and samples of [tick, x, y, z, meter, health]. `failure` is set if the
    engine, and no bot, broke down.
    """

    fixture: int
    seed: int
    winner: str | None = None
    won_by: str | None = None
    ticks: int = 0
    hash: str = ""
    reason: str = ""
    sides: Mapping[str, str] = attrs.field(factory=dict)
    forfeits: Mapping[str, str] = attrs.field(factory=dict)
    forfeited_by: list[str] = attrs.field(factory=list)
    damage: Mapping[str, float] = attrs.field(factory=dict)
    deaths: list[tuple[float, float, float, str]] = attrs.field(factory=list)
    tracks: list[tuple[str, list[list[float]]]] = attrs.field(factory=list)
    failure: str | None = None

    @property
    def ticket(self) -> Ticket:
        return Ticket(self.fixture, self.seed)
