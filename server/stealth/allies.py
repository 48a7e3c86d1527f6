"""Ally lists: one-way, private, and kept by name."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_ALLIES
from bkstealth.server.world.entities import Actor, Player

if TYPE_CHECKING:
    from bkstealth.server.world.world import World


class Roster:
    """Every name that the server has seen, and its list. Keys are lower-case names."""

    def __init__(self, world: World) -> None:
        self._world = world
        stored = world.setup.allies
        self._spelling = {name.lower(): name for name in stored}
        self._lists: defaultdict[str, list[str]] = defaultdict(list)
        self._listed_by: defaultdict[str, set[str]] = defaultdict(set)
        for owner, allies in stored.items():
            for ally in allies:
                self._spelling.setdefault(ally.lower(), ally)
                self._link(owner.lower(), ally.lower())

    def allies_of(self, name: str) -> list[str]:
        return [self._spelling[key] for key in self._lists.get(name.lower(), ())]

    def admit(self, player: Player) -> None:
        key = player.name.lower()
        if self._spelling.get(key) != player.name:
            self._spelling[key] = player.name
            self._store(player)
        self.refresh(player)

    def dismiss(self, player: Player) -> None:
        trusts = self._world.sim.trusts
        for hider, ally in self._pairs_with(player):
            trusts[hider.slot][ally.slot] = False

    def refresh(self, player: Player) -> None:
        """Work out whom a player trusts and is trusted by. Call it when their team changes."""
        world = self._world
        for hider, ally in self._pairs_with(player):
            allowed = world.mode.refusal_to_list(hider, ally.name) is None
            world.sim.trusts[hider.slot][ally.slot] = allowed
            world.restyle(hider)

    def in_force(self, player: Player) -> list[str]:
        """The player's list, less anyone whom the game mode does not let it cover."""
        refusal = self._world.mode.refusal_to_list
        return [name for name in self.allies_of(player.name) if refusal(player, name) is None]

    def spares(self, attacker: Actor, victim: Actor) -> bool:
        """Whether the attacker counts the victim as a friend. The victim's list has no say."""
        if not isinstance(attacker, Player) or not isinstance(victim, Player) or attacker.removed:
            return False
        same_team = attacker.team is not None and attacker.team == victim.team
        return same_team or bool(self._world.sim.trusts[attacker.slot][victim.slot])

    def add(self, player: Player, name: str) -> str:
        owner, key = player.name.lower(), name.lower()
        if key == owner:
            raise InputError("You cannot add yourself.")
        if key not in self._spelling:
            raise InputError(f"This server has never seen a player called {name!r}.")
        name = self._spelling[key]
        if refusal := self._world.mode.refusal_to_list(player, name):
            raise InputError(refusal)
        if owner in self._listed_by[key]:
            return f"{name} is already on your list."
        if len(self._lists[owner]) >= MAX_ALLIES:
            raise InputError(f"Your list is full: it holds {MAX_ALLIES} names.")
        self._link(owner, key)
        self.refresh(player)
        self._store(player)
        return f"{name} no longer breaks your stealth."

    def remove(self, player: Player, name: str) -> str:
        owner, key = player.name.lower(), name.lower()
        if owner not in self._listed_by.get(key, ()):
            return f"{name} is not on your list."
        self.dismiss(player)
        self._lists[owner].remove(key)
        self._listed_by[key].remove(owner)
        self.refresh(player)
        self._store(player)
        return f"{self._spelling[key]} breaks your stealth again."

    def _link(self, owner: str, key: str) -> None:
        self._lists[owner].append(key)
        self._listed_by[key].add(owner)

    def _pairs_with(self, player: Player) -> list[tuple[Player, Player]]:
        """(hider, ally) for each listing that joins the player to another who is here."""
        key, actors = player.name.lower(), self._world.actors
        pairs = [(player, actors.get(ally)) for ally in self._lists.get(key, ())]
        listers = [(actors.get(owner), player) for owner in sorted(self._listed_by.get(key, ()))]
        return [
            (hider, ally)
            for hider, ally in (*pairs, *listers)
            if isinstance(hider, Player) and isinstance(ally, Player)
        ]

    def _store(self, player: Player) -> None:
        # Not `emit`: a list is private even from spectators.
        event = {"type": "allies", "name": player.name, "allies": self.allies_of(player.name)}
        self._world.events.append(event)
        self._world.restyle(player)
