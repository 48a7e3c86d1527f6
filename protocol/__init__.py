"""What server and clients must agree on: messages, limits and terrain."""
