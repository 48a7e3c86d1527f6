"""Recordings: writing them, watching them and checking them. docs/recordings.md has the format."""
