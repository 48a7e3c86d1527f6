"""The values that an expectation wants, and whether what happened fits them."""

import json
import math
from collections.abc import Mapping
from typing import Any

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.plain import choose, describe, fold, located, structure

TOLERANCE = 0.001
_ROUNDING_SLACK = 1e-9
_MAX_DEPTH = 8


@attrs.frozen
class Range:
    min: float = -float("inf")
    max: float = float("inf")

    def __attrs_post_init__(self) -> None:
        if self.min > self.max:
            raise InputError("min is above max.")

    def __contains__(self, number: float) -> bool:
        return self.min - _ROUNDING_SLACK <= number <= self.max + _ROUNDING_SLACK

    def __str__(self) -> str:
        if self.min == self.max:
            return f"{self.min:.10g}"
        if self.max == float("inf"):
            return f"at least {self.min:.10g}"
        if self.min == -float("inf"):
            return f"at most {self.max:.10g}"
        return f"{self.min:.10g} to {self.max:.10g}"


def pattern(data: object, depth: int = 0) -> Any:
    """Check a wanted value. A table with `min` or `max` becomes a Range."""
    if depth > _MAX_DEPTH:
        raise InputError("nested too deeply.")
    if isinstance(data, list):
        return [pattern(item, depth + 1) for item in data]
    if isinstance(data, Mapping):
        if not data:
            raise InputError("an empty table checks nothing.")
        if {"min", "max"} & {fold(key) for key in data}:
            return structure(data, Range, "")
        table = {}
        for key, item in data.items():
            with located(key):
                table[key] = pattern(item, depth + 1)
        return table
    return data if isinstance(data, bool | str) else structure(data, float, "")


def fits(wanted: Any, got: Any) -> bool:
    """Raises InputError if `wanted` could never fit, having an unknown field or the wrong type."""
    if got is None or (isinstance(wanted, str) and fold(wanted) in ("none", "null")):
        return _word(wanted) == _word(got)
    if isinstance(wanted, bool) and isinstance(got, bool):
        return wanted == got
    if isinstance(got, int | float) and not isinstance(got, bool):
        if isinstance(wanted, Range):
            return got in wanted
        if isinstance(wanted, float):
            return abs(got - wanted) <= TOLERANCE
    if isinstance(wanted, str) and isinstance(got, str):
        return _word(wanted) == _word(got)
    if isinstance(wanted, list) and isinstance(got, list | tuple):
        return len(wanted) == len(got) and all(map(fits, wanted, got))
    if isinstance(wanted, dict) and isinstance(got, Mapping):
        return not differences(wanted, got)
    raise InputError(f"{show(wanted)} can never match: the value is {describe(got)}.")


def differences(wanted: Mapping[str, Any], got: Mapping[str, Any]) -> list[tuple[str, Any, Any]]:
    """The (field, wanted, got) that do not fit. Inner fields are named with dots."""
    found = []
    for spelling, inner in wanted.items():
        field = choose(spelling, got, "field")
        with located(field):
            if isinstance(inner, dict) and isinstance(got[field], Mapping):
                found += [(f"{field}.{f}", w, g) for f, w, g in differences(inner, got[field])]
            elif field == "yaw" and isinstance(inner, float):
                if not fits(0.0, math.remainder(got[field] - inner, 360)):
                    found.append((field, inner, got[field]))
            elif not fits(inner, got[field]):
                found.append((field, inner, got[field]))
    return found


def show(value: Any) -> str:
    """A value or pattern, much as a scenario would spell it."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {show(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, Range):
        return str(value)
    return json.dumps("none" if value is None else value, ensure_ascii=False)


def _word(value: object) -> object:
    if value is None:
        return "none"
    if not isinstance(value, str):
        return value
    word = value.lower().removeprefix("minecraft:")
    return "none" if word == "null" else word
