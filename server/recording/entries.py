"""What a recording holds for each step, and how setups and actions are stored."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

from bkstealth.protocol.inputs import Input
from bkstealth.protocol.terrain.terrain import Terrain
from bkstealth.server.config.plain import structure, unstructure
from bkstealth.server.world.actions import Action, Command, Join, Leave, Reconfigure, Steer
from bkstealth.server.world.setup import Setup

Plain = dict[str, Any]

_ACTIONS: dict[str, type[Action]] = {
    "join": Join,
    "leave": Leave,
    "command": Command,
    "reconfigure": Reconfigure,
}
_TAGS = {cls: tag for tag, cls in _ACTIONS.items()}
_CONTROLS = tuple(attrs.fields_dict(Input))


class Entry(NamedTuple):
    """One step. An entry that repeats the last tick is an intervention on a frozen clock.

    `truth` is a spectator's `tick` message, and `known` has what changed for each player.
    """

    tick: int
    actions: list[Any]
    truth: bytes | None
    known: dict[str, Plain]
    hash: str | None


def store_setup(setup: Setup) -> Plain:
    """Every key is stored, so that a change of defaults leaves old recordings alone."""
    return {**unstructure(setup), "terrain": setup.terrain.to_bytes()}


def restore_setup(stored: Plain, where: str) -> Setup:
    return structure({**stored, "terrain": Terrain.from_bytes(stored["terrain"])}, Setup, where)


def store_actions(actions: Sequence[Action]) -> list[Any]:
    return [_store_action(action) for action in actions]


def restore_actions(stored: list[Any], where: str) -> list[Action]:
    return [_restore_action(row, where) for row in stored]


def _store_action(action: Action) -> list[Any]:
    # Nearly every action steers, and the general converter is too slow for so many.
    if isinstance(action, Steer):
        given = {
            name: value
            for name in _CONTROLS
            if (value := getattr(action.input, name)) is not None and value is not False
        }
        return ["steer", action.name, given]
    return [_TAGS[type(action)], unstructure(action)]


def _restore_action(row: list[Any], where: str) -> Action:
    if row[0] == "steer":
        controls = Input(**row[2])
        if controls.hold is not None:
            controls.hold = tuple(controls.hold)
        return Steer(row[1], controls)
    return structure(row[1], _ACTIONS[row[0]], where)
