"""The constants of the wire protocol. docs/protocol.md describes the messages."""

from typing import Literal, get_args

VERSION = 1
TICKS_PER_SECOND = 20

POSITION_STEPS_PER_BLOCK = 64
YAW_STEPS_PER_TURN = 256
MOVE_ROW_LENGTH = 5
POSE_ROW_LENGTH = 3
# The flags of a `pose` row, lowest bit first, and their values for each number.
POSE_FLAGS = ("crouching", "sprinting", "blocking", "drawing", "swinging", "hurt")
POSES = tuple(
    tuple(bits >> bit & 1 == 1 for bit in range(len(POSE_FLAGS)))
    for bits in range(1 << len(POSE_FLAGS))
)

REACH_BLOCKS = 3.0
BLOCK_REACH_BLOCKS = 4.5
HOTBAR_SLOTS = 9
STANDING_EYE_BLOCKS = 1.62
CROUCHING_EYE_BLOCKS = 1.27

Key = Literal["forward", "back", "left", "right", "jump", "sneak", "sprint", "use"]
KEYS: tuple[Key, ...] = get_args(Key)

Effect = Literal[
    "sleep",
    "paralysis",
    "petrify",
    "confusion",
    "distraction",
    "blindness",
    "invisibility",
    "night_vision",
    "silence",
    "poison",
]
EFFECTS: tuple[Effect, ...] = get_args(Effect)

SoundKind = Literal[
    "walk",
    "sprint",
    "blow",
    "crit",
    "fall",
    "explosion",
    "fuse",
    "bow",
    "arrow",
    "spell",
    "door",
    "shout",
    "cry",
    "other",
]
SOUND_KINDS: tuple[SoundKind, ...] = get_args(SoundKind)

Awareness = Literal["unaware", "distracted", "alert"]
AWARENESS_STATES: tuple[Awareness, ...] = get_args(Awareness)

Heartbeat = Literal["none", "slow", "medium"]
Trend = Literal["empty", "rising", "full", "falling"]
MeterCause = Literal["standing", "moving", "still", "aura", "look"]
