"""Names, ids and other text that users supply."""

import re

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_ID_CHARS, MAX_NAME_CHARS

_NAME = re.compile(rf"(?!@)[!-~]{{1,{MAX_NAME_CHARS}}}")
_ID = re.compile(r"([a-z0-9_.-]+:)?[a-z0-9_./-]+")


def check_name(name: str) -> str:
    """Return `name` if a player may be called that. A leading @ would read as a selector."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"A name is 1 to {MAX_NAME_CHARS} ASCII letters, digits or symbols, "
            "has no spaces and does not start with @."
        )
    return name


def short_id(text: str) -> str:
    """Return the canonical form of a resource id: lower case, without `minecraft:`."""
    lowered = text.strip().lower()
    if len(lowered) > MAX_ID_CHARS or not _ID.fullmatch(lowered):
        raise InputError(f"{text[:MAX_ID_CHARS]!r} is not an id like 'zombie' or 'modid:name'.")
    return lowered.removeprefix("minecraft:")


def printable(text: str) -> str:
    """Replace whatever could drive a terminal or forge a line."""
    return "".join(char if char.isprintable() else "\ufffd" for char in text)
