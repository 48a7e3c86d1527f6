"""Reading the text files that users write."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_TEXT_FILE_BYTES, MAX_TOML_KEY_PARTS, MIB

# tomllib needs memory by the square of a dotted key's length.
_ENDLESS_KEY = re.compile(rb"(?m)(?:^|[{,])[^.\n,={]*+(?:\.[^.\n,={]++){%d}" % MAX_TOML_KEY_PARTS)


def read_bytes(path: Path, most_bytes: int = MAX_TEXT_FILE_BYTES) -> bytes:
    """A text file's content, within the size limit."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if len(content) > most_bytes:
        raise InputError(f"{path}: larger than the limit of {most_bytes // MIB} MiB.")
    return content


def read_toml(path: Path) -> dict[str, Any]:
    content = read_bytes(path)
    if _ENDLESS_KEY.search(content):
        raise InputError(f"{path}: a key has more than the limit of {MAX_TOML_KEY_PARTS} parts.")
    table: dict[str, Any] = _parse(content, str(path), "TOML", tomllib.loads)
    return table


def parse_json(content: bytes, where: str) -> Any:
    return _parse(content, where, "JSON", json.loads)


def _parse(content: bytes, where: str, language: str, loads: Callable[[str], Any]) -> Any:
    try:
        return loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{where}: not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{where}: nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{where}: not valid {language}: {error}.") from None
