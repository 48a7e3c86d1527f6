"""Rounds, scores and the clock, which all scored modes share.

The hooks only take notes. `end_tick` judges them together, so that the order of events within a
tick favours nobody, and in most ticks it does no more than compare two numbers.
"""

from __future__ import annotations

import heapq
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from bkstealth.protocol.errors import InputError
from bkstealth.server.combat import missiles
from bkstealth.server.modes.bearings import nearest_rivals
from bkstealth.server.modes.lobby import Lobby
from bkstealth.server.modes.mode import Mode
from bkstealth.server.modes.result import Reason, Result
from bkstealth.server.modes.settings import DEFAULT_ROUND_TICKS, ModeSettings
from bkstealth.server.modes.sides import side_of
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Actor, Missile, Mob, Player

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

Phase = Literal["waiting", "head_start", "playing", "break"]
Verdict = tuple[str | None, Reason]

LATE_ENTRY_TICKS = 200
NEVER = 2**62
_SIDES_SHOWN = 10
# In a crowd someone dies in most ticks, and a table each time would be a third of all the bytes.
_CROWD_PLAYERS = 32
_CROWD_SCORE_TICKS = 20
_BECAUSE: dict[Reason, str] = {
    "elimination": "by elimination",
    "kills": "on kills",
    "goal": "by reaching the goal",
    "time": "as time runs out",
    "forfeit": "by forfeit",
}


class ScoredMode(Mode):
    """Teams and free-for-all, as it stands. Other modes change a few of its rules."""

    sides_needed = 2

    def __init__(self, world: World, settings: ModeSettings) -> None:
        super().__init__(world)
        self.settings = settings
        self.lobby = Lobby(world, settings)
        self.phase: Phase = "waiting"
        self.round = 0
        self.round_started = 0
        self.ends = self.reveal_at = NEVER
        self.due = 0
        self.wins: Counter[str] = Counter()
        self.kills: Counter[str] = Counter()
        self._entered: set[str] = set()
        self._deserted = False
        self._score: dict[str, Any] = {}
        self._next_crowd_score_tick = 0

    @property
    def in_round(self) -> bool:
        return self.phase in ("head_start", "playing")

    def start(self) -> None:
        self.lobby.open()
        self.begin()

    def begin(self) -> None:
        """Start the first game where everyone stands, if there are enough of them."""
        if self._has_players():
            self._start_round(afresh=False)
        self.end_tick()

    def on_join(self, player: Player) -> None:
        self.lobby.guests.add(player)
        self.admit(player)

    def admit(self, player: Player) -> None:
        self.due = 0
        self.lobby.admit(player)
        is_early = self.world.tick - self.round_started <= LATE_ENTRY_TICKS
        is_new = player.name.lower() not in self._entered
        if not self.in_round or self.settings.kills_to_win or (is_early and is_new):
            self.enter(player, protected=True)
        else:
            self.world.tell(player, {"type": "queued", "text": "You play from the next round."})

    def on_leave(self, player: Player) -> None:
        self._deserted |= player in self.lobby.members
        self.lobby.dismiss(player)
        self.lobby.guests.discard(player)
        self.due = 0

    def on_hit(self, attacker: Actor, victim: Actor) -> None:
        if self.in_round and _are_rivals(attacker, victim):
            self._restart_quiet(self.world.tick)

    def on_death(self, player: Player, killer: Actor | None) -> None:
        if self.phase == "waiting" or (self.in_round and self.settings.kills_to_win):
            super().on_death(player, killer)
        if self.in_round:
            self.due = 0
            by = killer.name if isinstance(killer, Player) and killer is not player else None
            if killer is not None and _are_rivals(killer, player):
                self.kills[side_of(killer)] += 1
            text = f"{by} killed {player.name}." if by else f"{player.name} died."
            self.announce("kill", text, victim=player.name, killer=by)

    def end_tick(self) -> None:
        if self.world.tick >= self.due:
            self.advance()
            self.due = self.next_due()
            self._tell_score()

    def refusal_to_list(self, player: Player, name: str) -> str | None:
        other = self.world.find(name)
        if player.team is not None and isinstance(other, Player) and other.team == player.team:
            return None
        return "In a scored match you can list only your own team."

    def greeting(self) -> list[dict[str, Any]]:
        return [self._score]

    def advance(self) -> None:
        tick = self.world.tick
        if self.in_round:
            if verdict := self.verdict():
                self._end_round(*verdict)
            elif tick >= self.reveal_at:
                self.reveal_at = tick + self.settings.reveal_ticks
                living = self.living()
                for player, event in nearest_rivals(self.seekers(living), living):
                    self.world.tell(player, event)
        elif self.phase == "break" and self.result is None:
            if self._is_abandoned():
                self._end_game(next(iter(self._sides()), None), "forfeit")
            elif tick >= self.ends:
                self._start_round(afresh=True)
        elif self.phase == "waiting" or tick >= self.ends:
            self._next_game()
        self._deserted = False

    def next_due(self) -> int:
        return min(self.ends, self.reveal_at)

    def verdict(self) -> Verdict | None:
        """How the round ends in this tick, if it does."""
        standing = self._sides()
        if self._is_abandoned():
            return next(iter(standing), None), "forfeit"
        if not self.settings.kills_to_win:
            standing = list(dict.fromkeys(map(side_of, self.living())))
            if len(standing) < self.sides_needed:
                return next(iter(standing), None), "forfeit" if self._deserted else "elimination"
        elif any(self.kills[side] >= self.settings.kills_to_win for side in standing):
            return _leader(standing, self.kills), "kills"
        return (self.winner_on_time(standing), "time") if self.world.tick >= self.ends else None

    def winner_on_time(self, standing: list[str]) -> str | None:
        return _leader(standing, self.kills)

    def seekers(self, living: list[Player]) -> list[Player]:
        """Those to whom bearings are given away."""
        return living

    def aim(self) -> str:
        """What wins a round, for the players."""
        if self.settings.kills_to_win:
            return f"First to {self.settings.kills_to_win} kills."
        return "Last team standing wins." if self.lobby.teams else "Last one standing wins."

    def progress(self) -> dict[str, Any]:
        """The fields of the `score` event that a mode may change."""
        return {"ends": None if self.ends == NEVER else self.ends, "goal": None}

    def prepare_game(self) -> None:
        """The last game's break is over, and the next has not been set up."""

    def prepare_round(self) -> None:
        """A round's clock has been set, and its players are about to be placed."""

    def enter(self, player: Player, *, protected: bool = False, place: bool = True) -> None:
        self._entered.add(player.name.lower())
        if place:
            spawning.enter(self.world, player, protected=protected)

    def living(self) -> list[Player]:
        return [player for player in self.lobby.members if player.body.alive]

    def announce(self, kind: str, text: str, **fields: Any) -> None:
        self.world.emit({"type": kind, **fields, "text": text}, public=True)

    def _restart_quiet(self, tick: int) -> None:
        quiet_ticks = self.settings.quiet_ticks
        self.reveal_at = tick + quiet_ticks if quiet_ticks else NEVER

    def _sides(self) -> list[str]:
        return list(dict.fromkeys(map(side_of, self.lobby.members)))

    def _is_abandoned(self) -> bool:
        return len(self._sides()) < self.sides_needed

    def _has_players(self) -> bool:
        lobby = self.lobby
        enough = len(lobby.members) >= self.settings.min_players and not self._is_abandoned()
        return enough and (bool(lobby.guests) or not lobby.needs_guest)

    def _next_game(self) -> None:
        was_over = self.result is not None
        if was_over:
            self.prepare_game()
            self.result, self.round, self.phase, self.ends = None, 0, "waiting", NEVER
            self.wins.clear()
            self.kills.clear()
        if self._has_players():
            self._start_round(afresh=True)
        elif was_over:
            for player in self.lobby.members:
                if not player.body.alive:
                    self.enter(player, protected=True)

    def _start_round(self, afresh: bool) -> None:
        world = self.world
        self.round += 1
        self.phase, self.round_started = "playing", world.tick
        self.ends = world.tick + (world.setup.ticks or DEFAULT_ROUND_TICKS)
        self._restart_quiet(world.tick)
        self.kills.clear()
        self._entered.clear()
        self.prepare_round()
        if afresh:
            _restore_arena(world)
        for player in self.lobby.members:
            self.enter(player, place=afresh)
        rounds = self.settings.rounds
        text = f"Round {self.round} of {rounds} begins." if rounds > 1 else "The game begins."
        self.announce("round_start", text, round=self.round, rounds=rounds)

    def _end_round(self, winner: str | None, reason: Reason) -> None:
        self.phase, self.reveal_at = "break", NEVER
        self.ends = self.world.tick + self.settings.break_ticks
        if winner is not None:
            self.wins[winner] += 1
        lead = f"{winner} won the round" if winner else "Nobody won the round"
        text = f"{lead} {_BECAUSE[reason]}." if winner else f"{lead} ({reason})."
        self.announce("round_end", text, round=self.round, winner=winner, reason=reason)
        sides = self._sides()
        best, second, *_ = *sorted((self.wins[side] for side in sides), reverse=True), 0, 0
        rounds_left = self.settings.rounds - self.round
        if self._is_abandoned():
            self._end_game(winner, reason)
        elif not rounds_left or best - second > rounds_left:
            self._end_game(_leader(sides, self.wins), reason)

    def _end_game(self, winner: str | None, reason: Reason) -> None:
        self.ends = self.world.tick + self.settings.break_ticks
        wins = dict.fromkeys(self._leading_sides(), 0) | dict(self.wins)
        self.result = Result(winner, reason, wins)
        text = f"{winner} won the game." if winner else "The game ended with no winner."
        self.announce("game_end", text, winner=winner, reason=reason, wins=wins)

    def _tell_score(self) -> None:
        score, tick = self._tally(), self.world.tick
        if score == self._score:
            return
        only_sides = self._score | {"sides": score["sides"]} == score
        crowded = len(self.lobby.members) > _CROWD_PLAYERS
        if only_sides and crowded and tick < self._next_crowd_score_tick:
            self.due = min(self.due, self._next_crowd_score_tick)
            return
        self._score, self._next_crowd_score_tick = score, tick + _CROWD_SCORE_TICKS
        self.world.emit(score, public=True)

    def _leading_sides(self) -> list[str]:
        return heapq.nsmallest(
            _SIDES_SHOWN, self._sides(), key=lambda side: (-self.wins[side], -self.kills[side])
        )

    def _tally(self) -> dict[str, Any]:
        settings, alive = self.settings, Counter(map(side_of, self.living()))
        pause = "The next round starts soon." if self.result is None else "A new game starts soon."
        return {
            "type": "score",
            "mode": settings.type,
            "phase": self.phase,
            "round": self.round,
            "rounds": settings.rounds,
            "sides": [
                {"name": s, "wins": self.wins[s], "kills": self.kills[s], "alive": alive[s]}
                for s in self._leading_sides()
            ],
            "kills_to_win": settings.kills_to_win,
            **self.progress(),
            "text": {"waiting": "Waiting for players.", "break": pause}.get(self.phase, self.aim()),
        }


def _are_rivals(one: Actor, other: Actor) -> bool:
    return isinstance(one, Player) and isinstance(other, Player) and side_of(one) != side_of(other)


def _leader(sides: list[str], points: Counter[str]) -> str | None:
    """The side that has more points than any other, and has some."""
    most = max((points[side] for side in sides), default=0)
    leaders = [side for side in sides if points[side] == most]
    return leaders[0] if most and len(leaders) == 1 else None


def _restore_arena(world: World) -> None:
    """Put mobs and doors back, and clear the air. Operators' edits to the map stay."""
    for entity in list(world.entities.values()):
        if isinstance(entity, Missile):
            missiles.remove(world, entity)
        elif isinstance(entity, Mob):
            spawning.remove_actor(world, entity)
    for name, actor in list(world.actors.items()):
        if actor.removed:
            del world.actors[name]
    world.edits.reset_doors()
    for mob in world.setup.mobs:
        with suppress(InputError):  # An operator has built over its place.
            spawning.add_mob(world, mob)
