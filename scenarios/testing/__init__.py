"""`bkstealth test`: running scenarios and checking what they expect."""
