"""The colours of everything but blocks."""

Rgb = tuple[int, int, int]

BLACK: Rgb = (8, 8, 12)
PANEL: Rgb = (18, 18, 26)
RAISED: Rgb = (40, 42, 56)
FAINT: Rgb = (104, 108, 128)
MUTED: Rgb = (150, 154, 172)
TEXT: Rgb = (214, 216, 226)
WHITE: Rgb = (255, 255, 255)
GOLD: Rgb = (255, 208, 96)
ORANGE: Rgb = (255, 150, 64)
RED: Rgb = (255, 84, 76)
BLOOD: Rgb = (175, 0, 0)
GREEN: Rgb = (128, 220, 128)
CYAN: Rgb = (104, 216, 232)
BLUE: Rgb = (128, 168, 255)
VIOLET: Rgb = (190, 150, 255)
PINK: Rgb = (255, 128, 200)

# By tier, from Exposed. These are all in the 256-colour cube, so they differ there too.
TIER_BARS: tuple[Rgb, ...] = (
    (158, 158, 158),
    (135, 175, 215),
    (95, 135, 215),
    (95, 95, 215),
    (95, 0, 215),
)
TIER_TEXTS: tuple[Rgb, ...] = (TEXT, (175, 215, 255), BLUE, (160, 150, 255), VIOLET)


def mix(start: Rgb, end: Rgb, share: float) -> Rgb:
    """The colour `share` of the way from `start` to `end`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue
