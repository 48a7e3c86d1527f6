"""Minecraft's tags: named sets of ids, merged across packs and nested in one another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any

import attrs

from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.limits import MAX_TAG_DEPTH
from bkstealth.protocol.text import short_id
from bkstealth.server.config.packs import PackFile
from bkstealth.server.config.plain import structure
from bkstealth.server.mobs.catalog import unknown_mob


def reference(text: str) -> str:
    """The canonical form of an id, or of a tag with its `#`."""
    text = text.strip()
    return f"#{short_id(text[1:])}" if text.startswith("#") else short_id(text)


Reference = Annotated[str, reference]


@attrs.frozen
class _Entry:
    id: Reference
    required: bool = True


@attrs.frozen
class _TagFile:
    values: tuple[Reference | _Entry, ...]
    replace: bool = False
    remove: tuple[Reference | _Entry, ...] = ()


def without_comments(data: Any) -> Any:
    """JSON has no comments, so people write keys such as "_comment" instead."""
    if not isinstance(data, dict):
        return data
    remarks = ("_", "//", "$", "comment")
    return {key: value for key, value in data.items() if not key.lower().startswith(remarks)}


class Tags:
    """The tags of one registry. Without `id_exists`, every id is taken on trust."""

    def __init__(
        self,
        files: Iterable[PackFile],
        built_in: Mapping[str, Iterable[str]],
        id_exists: Callable[[str], bool] = bool,
    ) -> None:
        self._built_in = built_in
        self._id_exists = id_exists
        self._files: dict[str, list[PackFile]] = defaultdict(list)
        for file in files:
            self._files[file.id].append(file)
        self._members: dict[str, frozenset[str]] = {}

    def __contains__(self, tag: str) -> bool:
        return tag in self._files or tag in self._built_in

    def __iter__(self) -> Iterator[str]:
        return iter({**self._built_in, **self._files})

    def was_read(self, tag: str) -> bool:
        return tag in self._members

    def members(self, tag: str, trail: tuple[str, ...] = ()) -> frozenset[str]:
        """Every id in `tag`, which is reached through the tags of `trail`."""
        if tag not in self._members:
            self._members[tag] = self._resolve(tag, (*trail, tag))
        return self._members[tag]

    def _resolve(self, tag: str, trail: tuple[str, ...]) -> frozenset[str]:
        members = set(self._built_in.get(tag, ()))
        layers: list[tuple[str, _TagFile]] = []
        for file in self._files.get(tag, ()):
            layer = structure(without_comments(file.parse()), _TagFile, file.where)
            if layer.replace:
                members, layers = set(), []
            layers.append((file.where, layer))
        for where, layer in layers:
            for entry in dict.fromkeys(layer.values):
                members |= self._expand(entry, where, trail)
            for entry in dict.fromkeys(layer.remove):
                members -= self._expand(entry, where, trail)
        return frozenset(members)

    def _expand(self, given: str | _Entry, where: str, trail: tuple[str, ...]) -> frozenset[str]:
        entry = _Entry(given) if isinstance(given, str) else given
        tag = entry.id.removeprefix("#")
        is_tag = tag != entry.id
        if not (tag in self if is_tag else self._id_exists(tag)):
            if not entry.required:
                return frozenset()
            cause = self._undefined(tag) if is_tag else unknown_mob(tag)
            raise InputError(f'{where}: {cause} To skip it, mark it "required": false.')
        if not is_tag:
            return frozenset([entry.id])
        if tag in trail:
            cycle = " -> ".join(f"#{name}" for name in (*trail[trail.index(tag) :], tag))
            raise InputError(f"{where}: tags form a cycle: {cycle}.")
        if len(trail) >= MAX_TAG_DEPTH:
            raise InputError(f"{where}: tags nest deeper than the limit of {MAX_TAG_DEPTH}.")
        return self.members(tag, trail)

    def _undefined(self, tag: str) -> str:
        hint = suggestion(f"#{tag}", (f"#{known}" for known in self))
        return f"no datapack defines the tag #{tag}.{hint}"
