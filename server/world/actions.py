"""Everything that reaches a world from outside. A recording stores exactly these."""

from typing import Any

import attrs

from bkstealth.protocol.inputs import Input
from bkstealth.server.config.root import Config


@attrs.frozen
class Join:
    """Add a player, or take over the body of that name if there is one."""

    name: str
    team: str | None = None
    spectator: bool = False


@attrs.frozen
class Leave:
    """Remove a player's body."""

    name: str


@attrs.define
class Steer:
    """Change a player's controls. `name` is spelt as the player's own."""

    name: str
    input: Input


@attrs.frozen
class Command:
    """A slash command, or chat if `text` has no slash. `name` is None for the console."""

    name: str | None
    id: int
    text: str
    operator: bool = False


@attrs.frozen
class Reconfigure:
    """Replace the config, as `/reload` does."""

    config: Config


Action = Join | Leave | Steer | Command | Reconfigure


@attrs.frozen
class Reply:
    """The answer to a command. Each command gets exactly one, in order."""

    command: Command
    ok: bool
    text: str
    data: Any = None

    def message(self) -> dict[str, Any]:
        """The reply as it goes on the wire."""
        outcome = {"ok": self.ok, "text": self.text, "data": self.data}
        return {"type": "reply", "id": self.command.id, **outcome}
