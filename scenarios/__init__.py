"""Scenario files, maps, and what runs them."""
