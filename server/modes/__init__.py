"""Game modes: rounds, scores and respawns."""
