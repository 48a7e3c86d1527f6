"""The `[mode]` table of a scenario. The scenario's `ticks` is a round's time limit."""

from typing import Literal

import attrs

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
    break_ticks: int = setting(100, "ticks", "The pause after a round or a game.", OURS, 1)
    head_start_ticks: int = setting(200, "ticks", "How long seekers are held.", OURS)
    quiet_ticks: int = setting(
        600, "ticks", "Bearings are given away after this long without a hit; 0 never.", OURS
    )
    reveal_ticks: int = setting(100, "ticks", "Time between further bearings.", OURS, 1)
    goals: tuple[Goal, ...] = setting((), "list", "A heist's places, to reach in order.", OURS)
