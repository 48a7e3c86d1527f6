"""The built-in bots. Each is an ordinary bot file, on the public API alone."""
