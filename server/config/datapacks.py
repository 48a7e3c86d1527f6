"""What datapacks add to a config: perception and trait tags, stab stats and armour stealth."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.server.config.checks import PERCEPTION_TAGS
from bkstealth.server.config.cloak import Stab
from bkstealth.server.config.packs import PackFile, read_packs
from bkstealth.server.config.plain import Between, fold, located, structure, unstructure
from bkstealth.server.config.tags import Tags, reference, without_comments
from bkstealth.server.config.vanilla import ENTITY_TAGS, ITEM_TAGS, check_item_id, entity_exists

_PERCEPTION_PREFIX = "bkoverhaul:perception/"
_CLOAK_PREFIX = "cloakanddagger:"
_TRAIT_BY_TAG = {
    "ignore_fov": "all_seeing",
    "ignore_cobweb": "cheliceric",
    "ignore_sound": "deaf",
    "ignore_blindness": "eyeless",
    "ignore_los": "heat_seeking",
    "never_look": "lazy",
    "alert_when_attacking_others": "mindful",
    "ignore_light": "nocturnal",
    "ignore_invis": "observant",
    "ignore_motion": "perceptive",
    "does_not_make_sound": "quiet",
    "alert_when_no_target": "vigilant",
    "ignore_luck": "wary",
}
_UNMODELLED_TAGS = ("skip_search", "bumbling_fool")
_EXAMPLE = "A rank's tag is like data/bkoverhaul/tags/entity_types/perception/keen.json."
_STEALTH_ATTRIBUTE = "footwork:stealth"

_Reader = Callable[[object, list[str]], object]
_Stealth = Annotated[float, Between(-1000, 1000)]


@attrs.frozen
class PackSettings:
    """The packs' effect as a config table, and notes on what had none."""

    table: dict[str, Any]
    notes: list[str]


def read_datapacks(paths: Iterable[Path]) -> PackSettings:
    """Resolve packs, given from lowest priority to highest."""
    packs = [(path, read_packs(path)) for path in paths]
    notes: list[str] = []

    def of_kind(kind: str) -> list[PackFile]:
        return [file for _, files in packs for file in files if file.kind == kind]

    mob_tags = Tags(of_kind("entity tag"), ENTITY_TAGS, entity_exists)
    item_tags = Tags(of_kind("item tag"), ITEM_TAGS)
    ranks = {tag: sorted(mob_tags.members(_PERCEPTION_PREFIX + tag)) for tag in PERCEPTION_TAGS}
    traits: dict[str, list[str]] = {}
    for tag, trait in _TRAIT_BY_TAG.items():
        for mob in sorted(mob_tags.members(_CLOAK_PREFIX + tag)):
            traits.setdefault(mob, []).append(trait)
    notes += _idle_tag_notes(of_kind("entity tag"), mob_tags)
    table = {
        "perception": {"tags": {tag: mobs for tag, mobs in ranks.items() if mobs}},
        "detection": {
            "extra_traits": traits,
            "armor_stealth": _by_item(of_kind("attributes"), item_tags, _stealth_change, notes),
        },
        "awareness": {"weapons": _by_item(of_kind("stab stats"), item_tags, _stab, notes)},
    }
    tags = {"entity tag": mob_tags, "item tag": item_tags}
    for path, files in packs:
        if not any(file.kind not in tags or tags[file.kind].was_read(file.id) for file in files):
            notes.append(f"{path}: nothing in it is used. {_EXAMPLE}")
    return PackSettings(table, notes)


def _idle_tag_notes(files: list[PackFile], tags: Tags) -> Iterator[str]:
    """Point out the tags in the two mods' namespaces that nothing read."""
    meaningful = [_PERCEPTION_PREFIX + tag for tag in PERCEPTION_TAGS]
    meaningful += [_CLOAK_PREFIX + tag for tag in _TRAIT_BY_TAG]
    for file in files:
        if file.id.startswith(("bkoverhaul:", _CLOAK_PREFIX)) and not tags.was_read(file.id):
            is_real = file.id.removeprefix(_CLOAK_PREFIX) in _UNMODELLED_TAGS
            hint = "" if is_real else suggestion(file.id, meaningful)
            yield f"{file.where}: the tag #{file.id} has no meaning here.{hint}"


def _by_item(files: list[PackFile], tags: Tags, read: _Reader, notes: list[str]) -> dict[str, Any]:
    """Read files that map items and item tags to values. An item's own entry beats a tag's."""
    from_tags: dict[str, Any] = {}
    from_items: dict[str, Any] = {}
    # A later pack's file replaces an earlier one of the same name.
    for file in {file.id: file for file in files}.values():
        ignored: list[str] = []
        entries = structure(without_comments(file.parse()), dict[str, Any], file.where)
        for key, entry in entries.items():
            with located(file.where, key):
                name = reference(key)
                value = read(entry, ignored)
            tag = name[1:] if ":" in key else _CLOAK_PREFIX + name[1:]
            if value is None:
                continue
            if not name.startswith("#"):
                try:
                    check_item_id(name)
                    from_items[name] = value
                except InputError as error:
                    notes.append(f"{file.where}: an entry is left out: {error}")
            elif tag in tags:
                from_tags |= dict.fromkeys(sorted(tags.members(tag)), value)
            else:
                ignored.append(f"the undefined tag #{tag}")
        if ignored:
            notes.append(f"{file.where}: no meaning here: {', '.join(dict.fromkeys(ignored))}.")
    return from_tags | from_items


def _stab(entry: object, ignored: list[str]) -> Mapping[str, float]:
    given = structure(entry, dict[str, Any], "")
    known = {key: value for key, value in given.items() if fold(key) in attrs.fields_dict(Stab)}
    ignored += [f"the key {key!r}" for key in given if key not in known]
    numbers = {key: _unquoted(value) for key, value in known.items()}
    stab = unstructure(structure(numbers, Stab, ""))
    return {key: value for key, value in stab.items() if value is not None}


def _stealth_change(entry: object, ignored: list[str]) -> float | None:
    changes = []
    for modifier in structure(entry, list[dict[str, Any]], ""):
        attribute = str(modifier.get("attribute")).lower()
        operation = str(modifier.get("operation", "addition")).lower()
        if attribute != _STEALTH_ATTRIBUTE:
            ignored.append(f"the attribute {attribute}")
        elif operation != "addition":
            ignored.append(f"the operation {operation.upper()}")
        elif "modify" not in modifier:
            raise InputError("the key 'modify' is missing.")
        else:
            changes.append(structure(_unquoted(modifier["modify"]), _Stealth, "", key="modify"))
    return sum(changes) if changes else None


def _unquoted(value: object) -> object:
    """The mod's own files put numbers in quotes."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value
