"""The kinds of event and their fields, so that a misspelt one is never taken as absent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from bkstealth.protocol.wire import AWARENESS_STATES, EFFECTS, SOUND_KINDS
from bkstealth.scenarios.testing.expect import Occurrence, Stream
from bkstealth.scenarios.testing.patterns import fits
from bkstealth.server.combat import hits
from bkstealth.server.config.plain import choose, fold, located
from bkstealth.server.mobs.mind import MODES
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
_NAME_FIELDS = ("attacker", "victim", "who", "target")
_WORDS: dict[str, Iterable[str]] = {
    "kind": SOUND_KINDS,
    "awareness": AWARENESS_STATES,
    "effects": EFFECTS,
    "doing": MODES,
    "cause": sorted({cause.name for cause in vars(hits).values() if isinstance(cause, hits.Cause)}),
    "cue": ("tier_up", "tier_down", "break"),
}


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
        for field in wanted:
            choose(field, sorted(kinds[kind]), "field")
        self.check_words(wanted)

    def check_words(self, wanted: Mapping[str, Any]) -> None:
        """Raise InputError if a field is to be a name or a word that it never is."""
        for spelling, value in wanted.items():
            field = fold(spelling)
            with located(spelling):
                for word in value if isinstance(value, list) else [value]:
                    if field in _NAME_FIELDS and not fits(word, None):
                        choose(str(word), [*sorted(self.names), "none"], "actor")
                    elif field in _WORDS:
                        choose(str(word), _WORDS[field], "choice")
