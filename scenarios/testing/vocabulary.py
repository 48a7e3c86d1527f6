"""The kinds of event and their fields, so that a misspelt one is never taken as absent."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from bkstealth.protocol.wire import SOUND_KINDS
from bkstealth.scenarios.testing.expect import Occurrence, Stream
from bkstealth.server.config.plain import choose, located
from bkstealth.server.modes.events import MODE_EVENT_FIELDS
from bkstealth.server.world.events import TRACE_EVENT_FIELDS

_EVENTS = TRACE_EVENT_FIELDS | MODE_EVENT_FIELDS
_FIELDS: dict[Stream, dict[str, str]] = {
    "event": {kind: " ".join(fields) for kind, fields in _EVENTS.items()},
    "told": {
        **{kind: " ".join(fields) for kind, fields in MODE_EVENT_FIELDS.items()},
        "reveal": "name bearing distance text",
        "queued": "text",
        "cue": "cue tier",
        "strike": "id name cause result damage crit jump awareness_bonus killed",
        "hurt": "id name damage cause blocked bearing",
        "death": "id name cause killer text",
        "respawn": "",
        "refused": "action reason",
        "chat": "from text",
        "blocks": "block from to",
    },
    "hears": {"": "kind bearing loudness"},
    "reply": {"": "who command ok text data"},
}
_NAME_FIELDS = ("attacker", "victim", "who")


class Vocabulary:
    """What the engine is known to emit, and whatever else a run has shown, such as a mode's."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._fields: dict[Stream, dict[str, set[str]]] = {
            stream: defaultdict(set, {kind: set(fields.split()) for kind, fields in kinds.items()})
            for stream, kinds in _FIELDS.items()
        }

    def learn(self, stream: Stream, event: Mapping[str, Any]) -> None:
        if stream in ("event", "told"):
            self._fields[stream][event["type"]].update(event)

    def check(self, occurrence: Occurrence) -> None:
        """Raise InputError if `occurrence` asks for something that cannot occur."""
        kinds = self._fields[occurrence.stream]
        wanted = dict(occurrence.wanted)
        kind = "" if "" in kinds else choose(wanted.pop("type"), kinds, "type")
        for field, value in wanted.items():
            choose(field, sorted(kinds[kind]), "field")
            with located(field):
                if field in _NAME_FIELDS and value != "none":
                    choose(str(value), sorted(self.names), "actor")
                elif field == "kind":
                    choose(str(value), SOUND_KINDS, "sound")
