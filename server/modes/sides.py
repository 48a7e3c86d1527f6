"""Who is on whose side."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bkstealth.server.modes.settings import DEFAULT_TEAMS, HIDERS, SEEKERS, ModeSettings

if TYPE_CHECKING:
    from bkstealth.server.world.entities import Actor
    from bkstealth.server.world.setup import PlayerSetup


def side_of(player: Actor) -> str:
    return player.team or player.name


def team_names(settings: ModeSettings, players: Iterable[PlayerSetup]) -> tuple[str, ...]:
    """A mode's teams. There are none where everyone plays for themselves."""
    if settings.type == "hide_and_seek":
        return HIDERS, SEEKERS
    if settings.type != "teams":
        return ()
    named = settings.teams or tuple(dict.fromkeys(one.team for one in players if one.team))
    spare = [name for name in DEFAULT_TEAMS if name not in named]
    return (*named, *spare[: max(2 - len(named), 0)])
