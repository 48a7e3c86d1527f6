"""Gives each player a team, a kit and a starting place."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.server.combat import vitals
from bkstealth.server.modes.settings import ModeSettings
from bkstealth.server.modes.sides import team_names
from bkstealth.server.world import spawning
from bkstealth.server.world.entities import Player
from bkstealth.server.world.setup import PlayerSetup, Setup

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


def with_open_seats(setup: Setup) -> Setup:
    """For a live server: a game waits for people, instead of starting against their idle bodies."""
    if setup.mode is None:
        return setup
    return attrs.evolve(setup, mode=attrs.evolve(setup.mode, open_seats=True))


class Lobby:
    """The scenario's players are its seats. `members` are those who have a place in the game."""

    def __init__(self, world: World, settings: ModeSettings) -> None:
        self._world = world
        self._settings = settings
        self.teams = team_names(settings, world.setup.players)
        self.members: dict[Player, PlayerSetup | None] = {}
        self.guests: set[Player] = set()
        self.needs_guest = False
        self._free_seats: list[PlayerSetup] = []
        self._team_sizes: Counter[str | None] = Counter()

    def open(self) -> None:
        """Take in the scenario's own players."""
        world = self._world
        scripted = {entry.who.lower() for entry in world.setup.script if entry.who and entry.input}
        # Those who name a team go first, so that the others even the teams out.
        for player in sorted(world.players.values(), key=lambda player: player.team is None):
            seat = player.setup
            if self.teams and seat.team not in (None, *self.teams):
                teams = " and ".join(self.teams)
                raise InputError(f"player {seat.name!r}: team: this mode's teams are {teams}.")
            if self._settings.open_seats and not seat.bot and seat.name.lower() not in scripted:
                spawning.remove_actor(world, player)
                self._free_seats.append(seat)
                self.needs_guest = True
            elif seat.team in (self.teams or (None,)):
                self._add(player, seat)
            else:
                self._cast(player, seat, self._smallest_team())
                spawning.enter(world, player)

    def admit(self, player: Player) -> None:
        """Give a player their own seat, or else one on the team that they want or that is short."""
        seats = self._free_seats
        seat = next((seat for seat in seats if seat.name.lower() == player.name.lower()), None)
        wanted = (seat and seat.team) or player.team or ""
        team = next((t for t in self.teams if t.lower() == wanted.lower()), self._smallest_team())
        seat = seat or next((seat for seat in seats if not team or seat.team in (None, team)), None)
        if seat is not None:
            seats.remove(seat)
        self._cast(player, seat, team)

    def dismiss(self, player: Player) -> None:
        if player in self.members:
            self._team_sizes[player.team] -= 1
            if seat := self.members.pop(player):
                self._free_seats.append(seat)

    def _smallest_team(self) -> str | None:
        return min(self.teams, key=self._team_sizes.__getitem__, default=None)

    def _cast(self, player: Player, seat: PlayerSetup | None, team: str | None) -> None:
        setup = self._world.setup
        role = seat or PlayerSetup(name=player.name, kit=setup.kit)
        if role.team is None and role.kit == setup.kit:
            role = attrs.evolve(role, kit=setup.team_kits.get(team or "", setup.kit))
        vitals.suspend(self._world, player)
        spawning.recast(self._world, player, attrs.evolve(role, name=player.name, team=team))
        self._add(player, seat)

    def _add(self, player: Player, seat: PlayerSetup | None) -> None:
        self.members[player] = seat
        self._team_sizes[player.team] += 1
