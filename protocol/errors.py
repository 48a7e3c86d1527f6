"""The error that means "the user gave us something wrong"."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the cause and is shown as it is, with no traceback."""


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """Return a "Did you mean…?" sentence with a leading space, or nothing if no name is close."""
    close = difflib.get_close_matches(wrong.lower(), list(known), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
