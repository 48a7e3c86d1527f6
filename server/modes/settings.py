"""The `[mode]` table of a scenario. The scenario's `ticks` is a round's time limit."""

from typing import Literal

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.setting import OURS, setting

ModeType = Literal["duel", "teams", "free_for_all", "hide_and_seek", "heist"]

DEFAULT_ROUND_TICKS = 3600
DEFAULT_TEAMS = ("red", "blue")
HIDERS, SEEKERS = "hiders", "seekers"


@attrs.frozen
class Goal:
    """A place that a heist must reach."""

    name: str
    pos: tuple[float, float, float]
    radius: float = setting(1.5, "blocks", "How near the feet must come.", OURS, 0.5, 256)


@attrs.frozen
class ModeSettings:
    """How a game is scored."""

    type: ModeType
    rounds: int = setting(1, "rounds", "A game is the best of this many.", OURS, 1, 99)
    kills_to_win: int = setting(
        0, "kills", "Wins a round, and the dead respawn. At 0 the last side standing wins.", OURS
    )
    teams: tuple[str, ...] = setting(
        (), "list", "The teams' names; by default those of the players, or red and blue.", OURS
    )
    min_players: int = setting(0, "players", "A game waits for this many, and for a rival.", OURS)
    open_seats: bool = setting(
        False, "switch", "Players with no bot are seats for joiners. A live server sets it.", OURS
    )
    break_ticks: int = setting(100, "ticks", "The pause after a round or a game.", OURS, 1)
    head_start_ticks: int = setting(200, "ticks", "How long seekers are held.", OURS)
    quiet_ticks: int = setting(
        600, "ticks", "Bearings are given away after this long without a hit; 0 never.", OURS
    )
    reveal_ticks: int = setting(100, "ticks", "Time between further bearings.", OURS, 1)
    goals: tuple[Goal, ...] = setting((), "list", "A heist's places, to reach in order.", OURS)

    def __attrs_post_init__(self) -> None:
        if (self.type == "heist") != bool(self.goals):
            raise InputError("a heist needs `goals`, and no other type has them.")
        if self.type == "heist" and self.kills_to_win:
            raise InputError("a heist is not won by kills.")
        if self.teams and self.type != "teams":
            raise InputError('`teams` goes only with type = "teams".')
        if len({team.lower() for team in self.teams if team}) < len(self.teams):
            raise InputError("`teams` needs a different name for each team.")
        if self.type == "duel" and self.min_players > 2:
            raise InputError("`min_players` cannot be above 2 in a duel.")
