"""Every tunable number, typed and described."""
