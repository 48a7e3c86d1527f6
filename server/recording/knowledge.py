"""What one player knew, stored without a copy of every entity that they saw.

A player's part holds their private messages, and for each entity in sight only which one it is and
how faded it looked. The rest is read from the truth when the recording is watched.
"""

import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bkstealth.protocol.block_log import BlockLog
from bkstealth.protocol.wire import (
    MOVE_ROW_LENGTH,
    POSE_FLAGS,
    POSE_ROW_LENGTH,
    POSES,
    POSITION_STEPS_PER_BLOCK,
    YAW_STEPS_PER_TURN,
)

Plain = dict[str, Any]

# Id, uid, opacity, and whether gear shows. Packed, a crowd's rows cost a keyframe next to nothing.
_SIGHTING = struct.Struct("<IId?")
_PLACE = ("x", "y", "z", "yaw", "pitch")
_MOVED = {"x", "y", "z", "yaw"}
_SPECTATORS_ONLY = ("uid", "meter", "tier", "watched", "target")
_GEAR: Plain = {"gear": None, "blocking": False, "drawing": False}


class Past:
    """The events that a viewer who starts at a keyframe must still be told."""

    def __init__(self) -> None:
        self._blocks = BlockLog()
        self._score: list[Plain] = []

    def note(self, events: Iterable[Plain]) -> None:
        for event in events:
            if event["type"] == "blocks":
                self._blocks.note(event)
            elif event["type"] == "score":
                self._score = [event]

    def events(self) -> list[Mapping[str, Any]]:
        return [*self._blocks, *self._score]


class Knowledge:
    """The sum of one player's parts. `sees` has a packed sighting for each id."""

    def __init__(self) -> None:
        self.me: Plain = {}
        self.panels: Plain = {}
        self.sees: dict[int, bytes] = {}
        self.past = Past()

    def apply(self, part: Plain) -> None:
        """Take in a part that was read from a recording."""
        self._apply_all_but_sightings(part)
        for row in _SIGHTING.iter_unpack(part.get("sees", b"")):
            self.sees[row[0]] = _SIGHTING.pack(*row)

    def reduce(self, message: Plain, visible: Callable[[], Iterable[tuple[int, int]]]) -> Plain:
        """Turn the `tick` message that the player was sent into their part, and take that in."""
        del message["type"], message["tick"]
        message.pop("move", None)
        message.pop("pose", None)
        if me := message.pop("me", None):
            for name in _PLACE:
                me.pop(name, None)
            if me:
                message["me"] = me
        if not message:
            return message
        self._apply_all_but_sightings(message)
        sees, rows = self.sees, []
        if appeared := message.pop("appear", None):
            uids = dict(visible())
            for fields in appeared:
                number, shown = fields["id"], fields.get("gear") is not None
                sees[number] = _SIGHTING.pack(number, uids[number], fields.get("opacity", 1), shown)
                rows.append(sees[number])
        for fields in message.pop("change", ()):
            if "opacity" in fields or "gear" in fields:
                number, uid, opacity, shown = _SIGHTING.unpack(sees[fields["id"]])
                shown = fields["gear"] is not None if "gear" in fields else shown
                sees[number] = _SIGHTING.pack(number, uid, fields.get("opacity", opacity), shown)
                rows.append(sees[number])
        if rows:
            message["sees"] = b"".join(rows)
        return message

    def whole(self, part: Plain) -> Plain:
        """Widen the part that was just taken in into one that needs none before it."""
        passing: Plain = {key: part[key] for key in ("sounds", "events") if key in part}
        state = {"reset": True, "me": self.me, **self.panels, "sees": b"".join(self.sees.values())}
        return {**state, **passing, "past": self.past.events()}

    def _apply_all_but_sightings(self, part: Plain) -> None:
        if "reset" in part:
            self.sees.clear()
        if "me" in part:
            self.me.update(part["me"])
        for panel in ("status", "hud"):
            if panel in part:
                self.panels[panel] = part[panel]
        for entity_id in part.get("vanish", ()):
            self.sees.pop(entity_id, None)
        if "events" in part:
            self.past.note(part["events"])


class Viewpoint:
    """Rebuilds one player's `tick` messages from the truth and their parts."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._knowledge = Knowledge()
        self._truth: dict[int, Plain] = {}
        self._sent: dict[int, Plain] = {}

    def message(self, truth: Plain, part: Plain) -> Plain:
        self._follow(truth)
        self._knowledge.apply(part)
        message = {"type": "tick", "tick": truth["tick"]}
        message |= {key: part[key] for key in ("status", "hud", "sounds", "events") if key in part}
        if "reset" in truth or "reset" in part:
            message["reset"] = True
            self._sent = {}
        me = dict(part.get("me", ()))
        by_uid = {entity["uid"]: entity for entity in self._truth.values()}
        for entity in by_uid.values():
            if entity["type"] == "player" and entity["name"] == self._name:
                me |= {name: entity.get(name, 0.0) for name in _PLACE}
        return message | {"me": me} | self._differences(by_uid, set(part.get("vanish", ())))

    def _differences(self, by_uid: dict[int, Plain], freed: set[int]) -> Plain:
        now = {}
        for entity_id, uid, opacity, shown in map(_SIGHTING.unpack, self._knowledge.sees.values()):
            if entity := by_uid.get(uid):
                public = {key: entity[key] for key in entity if key not in _SPECTATORS_ONLY}
                gear = {key: entity.get(key, unseen) for key, unseen in _GEAR.items()}
                looks = {"id": entity_id, "opacity": opacity, **(gear if shown else _GEAR)}
                now[entity_id] = public | looks
        vanish = [
            entity_id for entity_id in self._sent if entity_id in freed or entity_id not in now
        ]
        appear, change, move = [], [], []
        for entity_id, fields in now.items():
            before = None if entity_id in freed else self._sent.get(entity_id)
            if before is None:
                appear.append(fields)
                continue
            changed = {key for key in fields if fields[key] != before.get(key)}
            if changed & _MOVED:
                steps = (round((fields[a] - before[a]) * POSITION_STEPS_PER_BLOCK) for a in "xyz")
                yaw = round(fields["yaw"] * YAW_STEPS_PER_TURN / 360) % YAW_STEPS_PER_TURN
                move += [entity_id, *steps, yaw]
            if changed - _MOVED:
                change.append({"id": entity_id, **{key: fields[key] for key in changed - _MOVED}})
        self._sent = now
        lists = {"vanish": vanish, "appear": appear, "move": move, "change": change}
        return {key: items for key, items in lists.items() if items}

    def _follow(self, truth: Plain) -> None:
        entities = self._truth
        for entity_id in list(entities) if "reset" in truth else truth.get("vanish", ()):
            del entities[entity_id]
        for fields in truth.get("appear", ()):
            entities[fields["id"]] = fields
        moves = truth.get("move", ())
        for start in range(0, len(moves), MOVE_ROW_LENGTH):
            entity_id, *steps, yaw = moves[start : start + MOVE_ROW_LENGTH]
            entity = entities[entity_id]
            for axis, step in zip("xyz", steps, strict=True):
                entity[axis] += step / POSITION_STEPS_PER_BLOCK
            entity["yaw"] = yaw * 360 / YAW_STEPS_PER_TURN
        poses = truth.get("pose", ())
        for start in range(0, len(poses), POSE_ROW_LENGTH):
            entity_id, pitch, flags = poses[start : start + POSE_ROW_LENGTH]
            entities[entity_id].update(zip(POSE_FLAGS, POSES[flags], strict=True), pitch=pitch)
        for fields in truth.get("change", ()):
            entities[fields["id"]].update(fields)
