"""The modes that differ from a plain fight between sides."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs

from bkstealth.server.combat import effects, vitals
from bkstealth.server.modes.scored import ScoredMode, Verdict
from bkstealth.server.modes.settings import HIDERS, SEEKERS, ModeSettings
from bkstealth.server.modes.sides import side_of
from bkstealth.server.world.entities import Player

if TYPE_CHECKING:
    from bkstealth.server.world.world import World

_DUELLISTS = 2


class Duel(ScoredMode):
    """Two play at a time. The winner stays on, and the others take turns."""

    def __init__(self, world: World, settings: ModeSettings) -> None:
        super().__init__(world, settings)
        self._queue: list[Player] = []

    def start(self) -> None:
        self.lobby.open()
        for player in list(self.lobby.members)[_DUELLISTS:]:
            self._send_to_queue(player)
        self.begin()

    def admit(self, player: Player) -> None:
        # A newcomer must not take over a game that someone has just walked out of.
        if len(self.lobby.members) < _DUELLISTS and self.phase == "waiting":
            super().admit(player)
        else:
            self._send_to_queue(player)

    def on_leave(self, player: Player) -> None:
        super().on_leave(player)
        if player in self._queue:
            self._queue.remove(player)
        if self.phase == "waiting":
            self._call_up()

    def prepare_game(self) -> None:
        members = list(self.lobby.members)
        if self._queue and len(members) == _DUELLISTS and self.result is not None:
            challenger = self._queue.pop(0)
            self._send_to_queue(next(one for one in members if one.name != self.result.winner))
            self.lobby.admit(challenger)
        self._call_up()

    def _call_up(self) -> None:
        while self._queue and len(self.lobby.members) < _DUELLISTS:
            self.lobby.admit(self._queue.pop(0))

    def _send_to_queue(self, player: Player) -> None:
        self.lobby.dismiss(player)
        vitals.suspend(self.world, player)
        self._queue.append(player)
        text = f"Two duel at a time. You are number {len(self._queue)} in line."
        self.world.tell(player, {"type": "queued", "text": text})


class HideAndSeek(ScoredMode):
    """Seekers are held at first, and lose if any hider lasts to the end."""

    def prepare_round(self) -> None:
        if self.settings.head_start_ticks:
            self.phase = "head_start"
            self.reveal_at += self.settings.head_start_ticks

    def enter(self, player: Player, *, protected: bool = False, place: bool = True) -> None:
        super().enter(player, protected=protected, place=place)
        if self.phase == "head_start" and player.team == SEEKERS:
            player.safe_until_tick = max(player.safe_until_tick, self._release_tick)
            # Timers run at the start of a tick, and the last tick of the head start is held too.
            held_ticks = self._release_tick + 1 - self.world.tick
            effects.give(self.world, player, "paralysis", held_ticks)
            effects.give(self.world, player, "blindness", held_ticks)

    def advance(self) -> None:
        if self.phase == "head_start" and self.world.tick >= self._release_tick:
            self.phase = "playing"
        super().advance()

    def next_due(self) -> int:
        due = super().next_due()
        return min(due, self._release_tick) if self.phase == "head_start" else due

    def winner_on_time(self, standing: list[str]) -> str | None:
        return HIDERS

    def seekers(self, living: list[Player]) -> list[Player]:
        return [player for player in living if player.team == SEEKERS]

    def aim(self) -> str:
        if self.phase == "head_start":
            return "Hiders, hide. The seekers are held."
        return "Hiders win by outlasting the clock."

    def progress(self) -> dict[str, Any]:
        held = self.phase == "head_start"
        return super().progress() | ({"ends": self._release_tick} if held else {})

    @property
    def _release_tick(self) -> int:
        return min(self.round_started + self.settings.head_start_ticks, self.ends)


class Heist(ScoredMode):
    """All players against the mobs. Whoever reaches the last goal wins."""

    sides_needed = 1

    def __init__(self, world: World, settings: ModeSettings) -> None:
        super().__init__(world, attrs.evolve(settings, quiet_ticks=0))
        self._reached = 0

    def prepare_round(self) -> None:
        self._reached = 0

    def refusal_to_list(self, player: Player, name: str) -> str | None:
        return None

    def end_tick(self) -> None:
        if self.in_round and self._finder() is not None:
            self.due = 0
        super().end_tick()

    def verdict(self) -> Verdict | None:
        while (finder := self._finder()) is not None:
            name = self.settings.goals[self._reached].name
            self._reached += 1
            self.announce("goal", f"{finder.name} reached {name}.", name=name, by=finder.name)
            if self._reached == len(self.settings.goals):
                return side_of(finder), "goal"
        return super().verdict()

    def winner_on_time(self, standing: list[str]) -> str | None:
        return None

    def aim(self) -> str:
        return f"Reach {self.settings.goals[self._reached].name}." if self.in_round else ""

    def progress(self) -> dict[str, Any]:
        goal = attrs.asdict(self.settings.goals[self._reached]) if self.in_round else None
        return super().progress() | {"goal": goal}

    def _finder(self) -> Player | None:
        goal = self.settings.goals[self._reached]
        x, y, z = goal.pos
        for player in self.lobby.members:
            body = player.body
            dx, dy, dz = body.x - x, body.y - y, body.z - z
            if body.alive and dx * dx + dy * dy + dz * dz <= goal.radius * goal.radius:
                return player
        return None
