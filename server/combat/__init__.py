"""Items, melee, projectiles, crits and damage."""
