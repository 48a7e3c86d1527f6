"""Reading the text files that users write."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_TEXT_FILE_BYTES, MAX_TOML_KEY_PARTS, MIB
from bkstealth.protocol.text import printable

# tomllib needs memory by the square of a dotted key's length.
_ENDLESS_KEY = re.compile(rb"(?m)(?:^|[{,])[^.\n,={]*+(?:\.[^.\n,={]++){%d}" % MAX_TOML_KEY_PARTS)
_QUOTED_CHARS = 120
_SLIPS = {
    "TOML": {
        "[\u201c\u201d\u2018\u2019]": "Use straight quotes.",
        "\xa0": "It has a no-break space.",
        r'"[^"]*\\': "Write paths with / in place of \\.",
        r"=\s*(True|False)\b": "Write true and false in lower case.",
        r"=\s*(null|None)\b": 'TOML has no null: write "none".',
        r"=\s*\d+,\d+\s*($|#)": "Write decimals with a point.",
        r'^[^="#]*\w:\w[^=]*(=|\])': "A key with a colon needs quotes.",
        r"^[^#]*=\s*(?!true|false)[A-Za-z]": "Text needs quotes.",
    },
    "JSON": {r"^(//|#|/\*)": "JSON has no comments.", r",\s*[\]}]": "Leave out the last comma."},
}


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
        culprit = _culprit(content.decode("utf-8-sig"), str(error), language)
        raise InputError(f"{where}: not valid {language}: {error}.{culprit}") from None


def _culprit(text: str, error: str, language: str) -> str:
    """Quote the line that a parser's error points to, and name the slip if it is a usual one."""
    place = re.search(r"line (\d+),? column (\d+)", error)
    lines = text.split("\n")
    if place is None or not (line := lines[int(place[1]) - 1].rstrip()):
        return ""
    start = max(0, int(place[2]) - _QUOTED_CHARS // 2)
    quoted = line[start : start + _QUOTED_CHARS].strip(" \t")
    slips = (advice for slip, advice in _SLIPS[language].items() if re.search(slip, quoted))
    return f" The line has `{printable(quoted)}`. {next(slips, '')}".rstrip()
