"""Blocks, light, sight and paths."""
