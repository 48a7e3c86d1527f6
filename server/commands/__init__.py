"""Chat and slash commands."""
