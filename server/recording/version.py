"""Which code made a result."""

import functools
import hashlib
from pathlib import Path

from bkstealth import protocol, server

_DIGEST_CHARS = 16


def source_digest(*folders: Path) -> str:
    """A digest of all code and data in `folders`, wherever they are installed."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*.*")):
            name = path.relative_to(folder)
            if path.is_file() and "__pycache__" not in name.parts:
                digest.update(name.as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:_DIGEST_CHARS]


@functools.cache
def rules_version() -> str:
    """Changes with any edit to the engine, so nobody has to remember to raise it."""
    return source_digest(Path(protocol.__path__[0]), Path(server.__path__[0]))
