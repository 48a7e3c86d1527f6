"""The terminal client: it draws a source of views, live or recorded."""
