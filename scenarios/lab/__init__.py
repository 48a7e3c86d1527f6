"""Batches of headless games, and reports on them."""
