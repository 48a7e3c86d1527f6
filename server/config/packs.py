"""Reading the files that matter out of datapacks, which are folders or zips."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_DATAPACK_BYTES, MIB
from bkstealth.server.config.files import parse_json, read_bytes

Kind = Literal["entity tag", "item tag", "stab stats", "attributes"]

# Minecraft 1.21 made the tag folders singular.
_FOLDERS: dict[str, Kind] = {
    "tags/entity_types": "entity tag",
    "tags/entity_type": "entity tag",
    "tags/items": "item tag",
    "tags/item": "item tag",
    "stab_stats": "stab stats",
    "attributizer/armor": "attributes",
}
# Zipping a pack's folder, rather than its contents, puts one more folder on top.
_WANTED = re.compile(rf"(?:[^/]+/)?data/([^/]+)/({'|'.join(_FOLDERS)})/((?!\.).+)\.json")
_HAS_DATA = re.compile(r"([^/]+/)?data/")
_ARCHIVES = (".zip", ".jar")


@attrs.frozen
class PackFile:
    """One JSON file of a pack. It is parsed only if it turns out to be needed."""

    kind: Kind
    id: str
    where: str
    content: bytes

    def parse(self) -> Any:
        return parse_json(self.content, self.where)


def is_pack(path: Path) -> bool:
    return path.suffix.lower() in _ARCHIVES or (path / "data").is_dir()


def read_packs(path: Path) -> list[PackFile]:
    """The files of a pack, or of a folder of packs in name order."""
    if not path.exists():
        raise InputError(f"{path}: no such datapack.")
    candidates = sorted(path.iterdir()) if path.is_dir() and not is_pack(path) else [path]
    packs = list(filter(is_pack, candidates))
    if not packs:
        raise InputError(f"{path}: not a datapack: a zip, or a folder with data/ in it.")
    return [file for pack in packs for file in (_read_folder if pack.is_dir() else _read_zip)(pack)]


def _read_folder(pack: Path) -> Iterator[PackFile]:
    total_bytes = 0
    for path in sorted((pack / "data").rglob("*")):
        if (found := _wanted(path.relative_to(pack).as_posix())) and path.is_file():
            content = read_bytes(path)
            total_bytes += len(content)
            _check_size(pack, total_bytes)
            yield PackFile(*found, str(path), content)


def _read_zip(pack: Path) -> Iterator[PackFile]:
    try:
        with zipfile.ZipFile(pack) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
            if not any(_HAS_DATA.match(entry.filename) for entry in entries):
                raise InputError(f"{pack}: not a datapack: there is no data/ folder in it.")
            wanted = [(entry, found) for entry in entries if (found := _wanted(entry.filename))]
            _check_size(pack, sum(entry.file_size for entry, _ in wanted))
            for entry, found in wanted:
                with archive.open(entry) as file:
                    yield PackFile(*found, f"{pack}/{entry.filename}", file.read(entry.file_size))
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{pack}: not a readable zip: {error}.") from None


def _wanted(name: str) -> tuple[Kind, str] | None:
    match = _WANTED.fullmatch(name.lower())
    if match is None or name.startswith("__MACOSX/"):
        return None
    return _FOLDERS[match[2]], f"{match[1]}:{match[3]}".removeprefix("minecraft:")


def _check_size(pack: Path, total_bytes: int) -> None:
    if total_bytes > MAX_DATAPACK_BYTES:
        raise InputError(
            f"{pack}: its tag and stats files pass the limit of {MAX_DATAPACK_BYTES // MIB} MiB."
        )
