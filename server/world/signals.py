"""The kinds of `Signal`, and what their fields mean."""

FELL = 1  # amount: the damage
DROWNED = 2
IN_VOID = 3
TIER_CHANGED = 4  # other: the new tier; amount: the old one
MISSILE_STRUCK = 5  # other: the victim's slot
MISSILE_LANDED = 6

# Kinds from here up belong to the mobs, which handle their own.
FIRST_MOB_SIGNAL = 16
