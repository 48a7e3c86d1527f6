"""Plays one game of a job, and notes what reports need."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from bkstealth.scenarios.game import play_game
from bkstealth.scenarios.lab.job import Game, Job, Ticket
from bkstealth.scenarios.lab.seating import Seating, seat
from bkstealth.server.recording.recorder import Recorder
from bkstealth.server.views.views import Viewer, Views
from bkstealth.server.world.actions import Action
from bkstealth.server.world.report import trace_line
from bkstealth.server.world.world import World

TRACKED_GAMES = 6
_TRACKED_PLAYERS = 8
_SAMPLE_TICKS = 8
_MOST_SAMPLES = 600


def seat_game(job: Job, ticket: Ticket) -> Seating:
    fixture = job.fixtures[ticket.fixture]
    return seat(fixture.setup, fixture.entrants, ticket.seed)


def tracked_tickets(job: Job) -> list[Ticket]:
    """The few games whose paths and meters a report shows, spread over the fixtures."""
    # A sweep shows its two ends, on the same seeds.
    count = min(len(job.fixtures), 2 if job.kind == "sweep" else TRACKED_GAMES)
    spread = [round(n * (len(job.fixtures) - 1) / max(count - 1, 1)) for n in range(count)]
    seeds = job.seeds[:TRACKED_GAMES]
    return [Ticket(fixture, seed) for seed in seeds for fixture in spread][:TRACKED_GAMES]


def play(
    job: Job, ticket: Ticket, seating: Seating, before_turn: Callable[[str | None], None]
) -> Game:
    notes = _Notes(job, ticket, seating)
    programs = {one.name: job.programs[one.bot] for one in seating.setup.players if one.bot}
    result = play_game(seating.setup, programs, recorder=notes.attach, before_turn=before_turn)
    contestants = seating.contestant_by_player
    return Game(
        *ticket,
        winner=result.winner,
        won_by=None if result.winner is None else seating.contestant_by_side[result.winner],
        ticks=result.ticks,
        hash=result.hash,
        reason=result.reason,
        sides=seating.contestant_by_side,
        forfeits=dict(result.forfeits),
        forfeited_by=sorted({contestants[name] for name in result.forfeits}),
        damage={name: round(total, 2) for name, total in notes.damage.items()},
        deaths=notes.deaths,
        tracks=[(contestants[name], track) for name, track in notes.tracks.items()],
    )


class _Notes:
    """Watches a game through the recorder's hook, and passes it on to a real one if asked."""

    def __init__(self, job: Job, ticket: Ticket, seating: Seating) -> None:
        self.damage: defaultdict[str, float] = defaultdict(float)
        self.deaths: list[tuple[float, float, float, str]] = []
        self.tracks: dict[str, list[list[float]]] = {}
        if ticket in tracked_tickets(job):
            names = list(seating.contestant_by_player)
            self.tracks = {name: [] for name in names[:_TRACKED_PLAYERS]}
        self._contestants = seating.contestant_by_player
        self._path = job.recording_path(ticket)
        self._sample_ticks = _SAMPLE_TICKS

    def attach(self, world: World, views: Views) -> "_Notes":
        self._world = world
        self._recorder = self._path and Recorder(self._path, world, views, replace=True)
        return self

    def record(self, actions: Sequence[Action], frames: Sequence[tuple[Viewer, bytes]]) -> None:
        world = self._world
        if self._recorder:
            self._recorder.record(actions, frames)
        for event in world.events:
            if event["type"] == "hit" and event["attacker"] in self._contestants:
                self.damage[self._contestants[event["attacker"]]] += event["damage"]
            elif event["type"] == "death" and event["victim"] in self._contestants:
                body = world.players[event["victim"]].body
                place = (round(body.x, 2), round(body.y, 2), round(body.z, 2))
                self.deaths.append((*place, self._contestants[event["victim"]]))
        if self.tracks and (world.tick == 1 or world.tick % self._sample_ticks == 0):
            self._sample()

    def close(self) -> None:
        if self.tracks:
            self._sample()
        if self._recorder:
            self._recorder.close()

    def _sample(self) -> None:
        actors = trace_line(self._world)["actors"]
        for name, track in self.tracks.items():
            if actor := actors.get(name):
                figures = (*actor["pos"], actor["meter"], actor["health"])
                track.append([self._world.tick, *(round(figure, 2) for figure in figures)])
        if any(len(track) > _MOST_SAMPLES for track in self.tracks.values()):
            self._sample_ticks *= 2
            for track in self.tracks.values():
                del track[1::2]
