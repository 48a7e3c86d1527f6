"""Connections, bots and the terminal client."""
