"""Cloak and Dagger's own config files, of releases 1.0, 1.9.2 and 2.0.0, as our settings."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.text import short_id
from bkstealth.server.config.cloak import parse_cue
from bkstealth.server.config.datapacks import read_datapacks
from bkstealth.server.config.files import read_toml
from bkstealth.server.config.load import nested
from bkstealth.server.config.packs import is_pack
from bkstealth.server.config.plain import fold, located, structure
from bkstealth.server.config.root import Config
from bkstealth.server.config.vanilla import check_entity_id, check_item_id
from bkstealth.server.mobs.catalog import vanilla_mobs

_CONFIG_FOLDERS = ("config/cloakanddagger", "cloakanddagger", ".")

_RENAMED = {
    "default mob horizontal FoV": "detection.horizontal_fov_degrees",
    "default mob vertical FoV": "detection.vertical_fov_degrees",
    "distracted stab multiplier": "awareness.distracted_multiplier",
    "unaware stab multiplier": "awareness.unaware_multiplier",
    "shout cue radius": "sound.shout_radius",
}
_DISPLAY_ONLY = (
    "enable stealth",
    "all stealth",
    "stealth anchor point",
    "stealth x offset",
    "stealth y offset",
    "shout sound",
    "distracted eye color",
    "unaware eye color",
)
_MEANINGLESS = {
    "damage expose time": "attacking does not suspend invisibility",
    "attacking dispels invisibility": "attacking does not dispel invisibility",
    "luck stealth": "luck only decides the roll against discovery",
    "use player senses": "`visibility` decides what players see",
    "unaware stab defense ignore": "it concerns another mod's parrying",
    "sound calculation cap": "every sound is handled",
    **dict.fromkeys(_DISPLAY_ONLY, "it only changes the mod's display"),
}
_TRAIT_BY_LETTER = {
    "a": "all_seeing",
    "c": "cheliceric",
    "d": "deaf",
    "e": "eyeless",
    "h": "heat_seeking",
    "l": "lazy",
    "m": "mindful",
    "n": "nocturnal",
    "o": "observant",
    "p": "perceptive",
    "q": "quiet",
    "s": "skeptical",
    "v": "vigilant",
    "w": "wary",
}
_UNMODELLED_LETTERS = {"i": " (instant)", "k": " (klutzy)"}
_NAMED_MOBS = 4


class Import:
    """The settings of some files, as a config `table`, and `notes` on all that was left out."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.table: dict[str, Any] = {}
        self.notes: list[str] = []
        self._origins: dict[str, Path] = {}
        self._where = ""
        self._lists: dict[str, Callable[[list[str]], None]] = {
            "sound cue list": self._sound_cues,
            "mob detection rules": self._mob_rules,
            "combat items": self._weapons,
            "custom protection attributes": self._armor,
        }
        self._known = {fold(key): key for key in (*_RENAMED, *_MEANINGLESS, *self._lists)}
        paths = list(dict.fromkeys(paths))
        packs = [path for path in paths if is_pack(path) and not _config_files(path)]
        from_packs = read_datapacks(packs)
        self.notes += from_packs.notes
        _merge(self.table, from_packs.table)
        for path in paths:
            if path not in packs:
                self._read(path)

    def _read(self, path: Path) -> None:
        files = _config_files(path) if path.is_dir() else [path]
        tables = {file: read_toml(file) for file in files}
        if not any(fold(key) in self._known for table in tables.values() for key in table):
            raise InputError(
                f"{path}: none of Cloak and Dagger's settings are here. "
                "Give config/cloakanddagger, files from it, or a datapack."
            )
        for file, table in tables.items():
            for spelling, value in table.items():
                self._where = f'{file}: "{spelling}"'
                with located(self._where):
                    self._key(file, spelling, value)

    def _key(self, file: Path, spelling: str, value: object) -> None:
        key = self._known.get(fold(spelling))
        if key is None:
            self._note(
                f"is not a key of Cloak and Dagger.{suggestion(spelling, self._known.values())}"
            )
        elif key in _MEANINGLESS:
            self._note(f"has no meaning here: {_MEANINGLESS[key]}.")
        elif self._origins.setdefault(key, file).resolve() != file.resolve():
            raise InputError(f"{self._origins[key]} sets this too. Import one modpack at a time.")
        elif key in _RENAMED:
            self._set(nested(_RENAMED[key], value))
        else:
            self._lists[key](structure(value, list[str], ""))

    def _note(self, text: str) -> None:
        self.notes.append(f"{self._where} {text}")

    def _set(self, table: dict[str, Any]) -> None:
        structure(table, Config, "")
        _merge(self.table, table)

    def _each_row(self, rows: list[str], take: Callable[[str], None]) -> None:
        """The mod skips a bad row and goes on, so a working modpack may well hold some."""
        for row in rows:
            try:
                take(row)
            except InputError as error:
                self._note(f"row {row!r} is left out: {error}")

    def _sound_cues(self, rows: list[str]) -> None:
        cues: list[str] = []

        def take(row: str) -> None:
            sound, radius = parse_cue(row)
            cues.append(f"{sound}, {radius:g}")

        self._each_row(rows, take)
        self._set({"sound": {"cues": cues}})

    def _mob_rules(self, rows: list[str]) -> None:
        # The list replaces the mod's own, so a mob that it leaves out has no traits.
        traits: dict[str, list[str]] = {mob: [] for mob, t in vanilla_mobs().items() if t.traits}
        strays: dict[str, list[str]] = {}

        def take(row: str) -> None:
            name, letters = _split(row, "id, letters")
            check_entity_id(mob := short_id(name))
            found = sorted(set(letters.lower()) - {" "})
            traits[mob] = [_TRAIT_BY_LETTER[c] for c in found if c in _TRAIT_BY_LETTER]
            for letter in found:
                if letter not in _TRAIT_BY_LETTER:
                    strays.setdefault(letter, []).append(mob)

        self._each_row(rows, take)
        for letter, mobs in sorted(strays.items()):
            more = f" and {len(mobs) - _NAMED_MOBS} more" if len(mobs) > _NAMED_MOBS else ""
            self._note(
                f"letter {letter!r}{_UNMODELLED_LETTERS.get(letter, '')} has no meaning here: "
                f"it is on {', '.join(mobs[:_NAMED_MOBS])}{more}."
            )
        self._note("apply here. The mod itself ignores them from 1.8.3 on, and reads trait tags.")
        self._set({"detection": {"traits": traits}})

    def _weapons(self, rows: list[str]) -> None:
        def take(row: str) -> None:
            item, *bonuses = _split(row, "id, distracted, unaware")
            stab = dict(zip(("distracted", "unaware"), _numbers(bonuses), strict=True))
            self._set({"awareness": {"weapons": {_item(item): stab}}})

        self._each_row(rows, take)

    def _armor(self, rows: list[str]) -> None:
        def take(row: str) -> None:
            item, *change = _split(row, "id, stealth change")
            self._set({"detection": {"armor_stealth": {_item(item): next(_numbers(change))}}})

        self._each_row(rows, take)


def _config_files(folder: Path) -> list[Path]:
    """The mod's files, under a modpack's root, its config folder, or their own."""
    for inner in _CONFIG_FOLDERS:
        if files := sorted((folder / inner).glob("*.[tT][oO][mM][lL]")):
            return files
    return []


def _item(text: str) -> str:
    check_item_id(item := short_id(text))
    return item


def _split(row: str, form: str) -> list[str]:
    cells = [cell.strip() for cell in row.split(",")]
    if len(cells) != form.count(",") + 1:
        raise InputError(f"expected {form!r}.")
    return cells


def _numbers(cells: list[str]) -> Iterator[float]:
    for cell in cells:
        try:
            yield float(cell)
        except ValueError:
            raise InputError(f"{cell!r} is not a number.") from None


def _merge(table: dict[str, Any], changes: dict[str, Any]) -> None:
    """Merge tables by key, leaving out the empty ones."""
    for key, value in changes.items():
        if not isinstance(value, dict):
            table[key] = value
            continue
        _merge(table.setdefault(key, {}), value)
        if not table[key]:
            del table[key]
