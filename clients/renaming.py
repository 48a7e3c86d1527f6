"""A connection for a player who does not mind what they are called."""

from collections.abc import Iterator
from typing import Any, Self

import attrs

from bkstealth.clients.connection import Connection, ConnectionFailed


class RenamingConnection(Connection):
    """Joins under the next of `names` that the server has free. Several may share `names`."""

    def __init__(self, url: str, names: Iterator[str], **options: Any) -> None:
        super().__init__(url, "", **options)
        self._names = names

    async def open(self) -> Self:
        while True:
            self._hello = attrs.evolve(self._hello, name=next(self._names))
            try:
                return await super().open()
            except ConnectionFailed as failure:
                if failure.code != "name_taken":
                    raise
