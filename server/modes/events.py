"""The fields of the events that modes put in the trace, by type."""

MODE_EVENT_FIELDS: dict[str, tuple[str, ...]] = {
    "score": ("mode", "phase", "round", "rounds", "ends", "sides", "kills_to_win", "goal", "text"),
    "round_start": ("round", "rounds", "text"),
    "round_end": ("round", "winner", "reason", "text"),
    "game_end": ("winner", "reason", "wins", "text"),
    "kill": ("victim", "killer", "text"),
    "goal": ("name", "by", "text"),
}
