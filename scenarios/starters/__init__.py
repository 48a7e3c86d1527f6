"""The files that `bkstealth new` writes, and the code that copies them."""
