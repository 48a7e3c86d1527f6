"""The state of a game and the step that advances it."""
