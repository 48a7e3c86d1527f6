"""The pool of ready-packed values from which kernels copy names, keys and gear."""

from typing import Any, get_args

import msgpack

from bkstealth.server.views.fields import DEFAULTS
from bkstealth.server.views.packing import WORD_POOL_BYTES, Output, Table


class Words:
    def __init__(self, out: Output) -> None:
        self._pool = memoryview(out.words).cast("B")  # type: ignore[arg-type]
        self._offsets: dict[bytes, int] = {}
        self._size = 0
        self._pack = msgpack.Packer().pack
        self.of(None)

    def of(self, value: Any) -> int:
        """The word for a value. The first, 0, is null."""
        packed = self._pack(value)
        if packed not in self._offsets:
            entry = len(packed).to_bytes(2, "little") + packed
            if self._size + len(entry) > WORD_POOL_BYTES:
                return 0
            self._offsets[packed] = self._size
            self._pool[self._size : self._size + len(entry)] = entry
            self._size += len(entry)
        return self._offsets[packed]

    def describe(self, table: Table, fields: Any) -> None:
        """Fill in a table from one of the named tuples of fields.py."""
        for field, (name, hint) in zip(table.fields, fields.__annotations__.items(), strict=False):
            _, field.encoding, *choices = get_args(hint)
            field.key, field.default = self.of(name), DEFAULTS.get(name, 0.0)
            for index, choice in enumerate(choices[0] if choices else ()):
                field.choices[index] = self.of(choice)
