"""Cloak and Dagger: whom a mob notices, and how aware it is."""
