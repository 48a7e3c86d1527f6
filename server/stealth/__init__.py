"""BK's Stealth: the meter, tiers, pressure, ranks and allies."""
