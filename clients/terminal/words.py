"""Names and sentences for what the server sent."""

import math

from bkstealth.clients.aim import is_enemy
from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Hud
from bkstealth.clients.terminal import colors
from bkstealth.clients.terminal.canvas import Span
from bkstealth.protocol.wire import TICKS_PER_SECOND

_ARROWS = "↓↙←↖↑↗→↘"
_WINDS = ("south", "south-west", "west", "north-west", "north", "north-east", "east", "south-east")
_PRESSURES = {"look": "someone is looking at you", "aura": "someone is inside your aura"}
_EFFECTS = {
    "sleep": "asleep",
    "paralysis": "paralysed",
    "petrify": "petrified",
    "confusion": "confused",
    "distraction": "distracted",
    "blindness": "blind",
}
_AWARENESS_COLORS = {"unaware": colors.GREEN, "distracted": colors.GOLD, "alert": colors.RED}
_TEAM_COLORS = {"red": colors.RED, "blue": colors.BLUE, "hiders": colors.CYAN}
_GLYPHS = {"spider": "x", "cave_spider": "x"}
_CANNOT_LOOK = ("sleep", "paralysis", "petrify", "blindness")


def octant(yaw: float) -> int:
    """The nearest of the eight winds, counted from south through west."""
    return round(yaw / 45) % 8


def arrow(yaw: float) -> str:
    return _ARROWS[octant(yaw)]


def wind(yaw: float) -> str:
    return _WINDS[octant(yaw)]


def clock(ticks: int) -> str:
    minutes, seconds = divmod(max(ticks, 0) // TICKS_PER_SECOND, 60)
    return f"{minutes}:{seconds:02}"


def plain(resource_id: str) -> str:
    """`modid:iron_sword` as "iron sword"."""
    return resource_id.rpartition(":")[2].replace("_", " ")


def tier_label(tier: int) -> str:
    return f"Stealth {tier}" if tier else "Exposed"


def cause_of(hud: Hud) -> str:
    return _PRESSURES.get(hud.cause, hud.cause)


def meter_reason(hud: Hud) -> str:
    """Why the meter is doing what it does."""
    return f"{hud.trend}: light {hud.light}, {cause_of(hud)}"


def item_name(item: str) -> str:
    """A hotbar's short word for an item."""
    return plain(item.removeprefix("spell_") if is_spell(item) else item.rpartition("_")[2])


def is_spell(item: str) -> bool:
    return item.startswith("spell_")


def is_bow(item: str) -> bool:
    return item in ("bow", "crossbow")


def has_body(picture: Picture) -> bool:
    """False for someone who has yet to enter the world."""
    return picture.me.alive or any(picture.me.pos)


def is_creature(entity: Entity) -> bool:
    return entity.type == "player" or entity.attitude is not None


def title(entity: Entity) -> str:
    """Its name, which is also what the server's own sentences call it, or else its kind."""
    return entity.name or plain(entity.type)


def is_blinded(entity: Entity, tier: int) -> bool:
    return 0 < entity.rank <= tier


def drains(picture: Picture, entity: Entity) -> bool:
    """Whether its nearness or its look would cost you meter."""
    if entity.type != "player":
        return entity.alive and entity.attitude == "hostile"
    allies = [name.lower() for name in picture.status.allies]
    return entity.alive and (entity.name or "").lower() not in allies


def can_look(entity: Entity) -> bool:
    return entity.effect not in _CANNOT_LOOK


def glyph(entity: Entity) -> str:
    """A mob's initial, which is a capital if it is hostile."""
    if not entity.alive:
        return "%"
    if entity.type == "player":
        return "@"
    initial = _GLYPHS.get(entity.type) or plain(entity.type)[:1] or "m"
    return initial.upper() if entity.attitude == "hostile" else initial


def thought(entity: Entity) -> str:
    """What floats above its head."""
    if entity.effect == "sleep":
        return "zZ"
    if entity.effect in _CANNOT_LOOK:
        return "xx"
    if entity.attitude == "passive":
        return ""
    return {"alert": "!", "distracted": "?"}.get(entity.awareness or "", "")


def color_of(picture: Picture, entity: Entity) -> colors.Rgb:
    if not entity.alive:
        return colors.FAINT
    if entity.type == "player" and picture.status.spectator:
        return _TEAM_COLORS.get(entity.team or "", colors.PINK)
    if entity.type == "player":
        return colors.PINK if is_enemy(picture, entity) else colors.CYAN
    if entity.attitude == "passive" or (
        entity.attitude == "neutral" and entity.awareness != "alert"
    ):
        return colors.TEXT
    return _AWARENESS_COLORS[entity.awareness or "alert"]


def state_of(picture: Picture, entity: Entity) -> Span:
    """The one thing most worth knowing about a creature."""
    color = color_of(picture, entity)
    if not entity.alive:
        return Span("dead", color)
    if entity.effect:
        return Span(_EFFECTS.get(entity.effect, entity.effect), colors.BLUE)
    if entity.type != "player":
        return Span(entity.awareness or entity.attitude or "", color)
    if picture.status.spectator:
        return Span(f"{tier_label(entity.tier)}", colors.TIER_TEXTS[entity.tier])
    if entity.opacity < 1:
        return Span(f"{entity.opacity:.0%} seen", colors.VIOLET)
    if entity.blocking or entity.drawing:
        return Span("blocking" if entity.blocking else "drawing", colors.ORANGE)
    if is_enemy(picture, entity):
        return Span("foe", color)
    return Span("partner" if picture.cooperative and drains(picture, entity) else "ally", color)


def blinding(picture: Picture, entity: Entity) -> Span:
    """Whether your tier hides you from it."""
    if picture.welcome.rules == "cloak":
        return Span("", colors.MUTED)
    if not entity.rank:
        return Span("No tier blinds it.", colors.ORANGE)
    if is_blinded(entity, picture.hud.tier):
        return Span(f"Your tier blinds it (it takes Stealth {entity.rank}).", colors.GREEN)
    if picture.status.spectator:
        return Span(f"Stealth {entity.rank} blinds it.", colors.TEXT)
    return Span(f"Not blinded: that takes Stealth {entity.rank}.", colors.ORANGE)


def distance(picture: Picture, entity: Entity) -> float:
    return math.dist(picture.me.pos, entity.pos)
