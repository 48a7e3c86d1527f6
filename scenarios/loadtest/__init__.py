"""Measuring a live server under a crowd of clients."""
