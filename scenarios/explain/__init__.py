"""Answers to rules questions. Each is staged in a small world, and read back from the engine."""
