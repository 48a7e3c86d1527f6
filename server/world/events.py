"""The fields of the core's events, by type. Game modes and mobs add their own."""

_HIT = ("attacker", "victim", "crit", "awareness_bonus", "damage", "cause", "jump", "blocked")

TRACE_EVENT_FIELDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("hit", "immune", "friendly"), (*_HIT, "arithmetic")),
    "damage": ("victim", "cause", "damage"),
    "death": ("victim", "killer", "cause"),
    "tier": ("who", "tier"),
    "sound": ("kind", "pos", "radius"),
    "chat": ("from", "text"),
    "blocks": ("block", "from", "to"),
    "command": ("who", "command", "ok", "text", "data"),
    "allies": ("name", "allies"),
}
