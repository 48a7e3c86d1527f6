"""Running totals for /metrics. None of them is about one player."""

from collections import Counter

import attrs


@attrs.define
class Counts:
    bytes_sent: int = 0
    bytes_received: int = 0
    joins: int = 0
    resumes: int = 0
    resyncs: int = 0
    errors: Counter[str] = attrs.field(factory=Counter)
    drops: Counter[str] = attrs.field(factory=Counter)
