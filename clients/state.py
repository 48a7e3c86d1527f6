"""What a client knows of itself and others, typed. docs/protocol.md explains each field."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import attrs

from bkstealth.protocol.wire import (
    CROUCHING_EYE_BLOCKS,
    HOTBAR_SLOTS,
    STANDING_EYE_BLOCKS,
    Awareness,
    Effect,
    Heartbeat,
    MeterCause,
    SoundKind,
    Trend,
)

T = TypeVar("T")


def from_wire(cls: type[T], fields: Mapping[str, Any]) -> T:
    """Build an attrs class from a wire map, ignoring keys that a newer server added."""
    try:
        return cls(**fields)
    except TypeError:
        known = attrs.fields_dict(cls)  # type: ignore[arg-type]
        return cls(**{key: value for key, value in fields.items() if key in known})


class Point(NamedTuple):
    """A position in blocks: +x is east, +y up and +z south."""

    x: float
    y: float
    z: float


@attrs.define
class Me:
    """Your own body."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    yaw: float = 0.0
    pitch: float = 0.0
    health: float = 0.0
    alive: bool = False
    air: int = 0
    grounded: bool = False
    falling: bool = False
    crouching: bool = False
    sprinting: bool = False
    in_water: bool = False
    climbing: bool = False
    charge: float = 0.0
    slot: int = 0
    blocking: bool = False
    draw: float = 0.0
    cooldown: int = 0

    @property
    def pos(self) -> Point:
        """The centre of the feet."""
        return Point(self.x, self.y, self.z)

    @property
    def eye_y(self) -> float:
        return self.y + (CROUCHING_EYE_BLOCKS if self.crouching else STANDING_EYE_BLOCKS)


@attrs.define
class Status:
    """What you carry, and whom you trust."""

    hotbar: list[str | None] = attrs.Factory(lambda: [None] * HOTBAR_SLOTS)
    offhand: str | None = None
    armor: dict[str, str] = attrs.Factory(dict)
    armor_points: float = 0.0
    arrows: int = 0
    effects: list[Effect] = attrs.Factory(list)
    allies: list[str] = attrs.Factory(list)
    team: str | None = None
    spectator: bool = False


@attrs.define
class Hud:
    """The stealth HUD."""

    meter: float = 0.0
    tier: int = 0
    watched: bool = False
    vignette: float = 0.0
    heartbeat: Heartbeat = "none"
    trend: Trend = "empty"
    cause: MeterCause = "standing"
    rate: float = 0.0
    light: int = 0
    darkening: int = 0
    aura: float = 0.0


@attrs.define(eq=False)
class Entity:
    """Something in view. It is updated in place, and keeps its last values once it vanishes."""

    id: int
    type: str
    x: float
    y: float
    z: float
    yaw: float
    width: float
    height: float
    name: str | None = None
    team: str | None = None
    attitude: str | None = None
    rank: int = 0
    pitch: float = 0.0
    health: float = 0.0
    opacity: float = 1.0
    gear: dict[str, Any] | None = None
    awareness: Awareness | None = None
    effect: Effect | None = None
    crouching: bool = False
    sprinting: bool = False
    blocking: bool = False
    drawing: bool = False
    swinging: bool = False
    hurt: bool = False
    # Only spectators are sent these.
    uid: int = 0
    meter: float = 0.0
    tier: int = 0
    watched: bool = False
    target: int = 0
    # False once it has vanished. If it returns, it is a new Entity.
    visible: bool = True

    @property
    def pos(self) -> Point:
        """The centre of the feet."""
        return Point(self.x, self.y, self.z)

    @property
    def alive(self) -> bool:
        """False for the dead and for projectiles."""
        return self.health > 0


Target = Entity | tuple[float, float, float]


def position_of(target: Target) -> tuple[float, float, float]:
    """An entity's feet, or the point itself."""
    return (target.x, target.y, target.z) if isinstance(target, Entity) else target


@attrs.define
class Sound:
    """Something heard. `bearing` is the yaw towards it, and `loudness` 1 (far) to 3 (near)."""

    kind: SoundKind
    bearing: float
    loudness: int


@attrs.define
class Reply:
    """The server's answer to a command."""

    id: int
    ok: bool
    text: str
    data: Any = None


@attrs.define
class MapInfo:
    """The map in brief. `light` is a level that holds everywhere, if there is one."""

    size: list[int] = attrs.Factory(lambda: [0, 0, 0])
    digest: str = ""
    light: int | None = None


@attrs.define
class StealthInfo:
    """The server's stealth settings. `tiers` holds an [enter, hold] pair for each."""

    meter_max: float = 0.0
    tiers: list[list[float]] = attrs.Factory(list)
    look_radius: float = 0.0
    look_degrees: float = 0.0
    sector_degrees: float = 0.0
    view_radius: float = 0.0


@attrs.define
class Welcome:
    """What the server said on joining."""

    version: int = 0
    tick: int = 0
    name: str = ""
    token: str = attrs.field(default="", repr=False)
    operator: bool = False
    lockstep: bool = False
    title: str = ""
    rules: str = "both"
    map: MapInfo = attrs.Factory(MapInfo)
    stealth: StealthInfo = attrs.Factory(StealthInfo)
    commands: list[str] = attrs.Factory(list)
