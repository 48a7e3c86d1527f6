"""The live server: sessions, the host that ticks for them, the clock and the gateway."""
