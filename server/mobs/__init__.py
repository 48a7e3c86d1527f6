"""Mobs: their types, and what they decide each tick."""
