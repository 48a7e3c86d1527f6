"""The authoritative simulation and the network in front of it."""
