"""The Bot that a bot file is handed. docs/bots.md is the reference."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from bkstealth.clients.fighting import Fighting
from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Reply, from_wire
from bkstealth.clients.waiting import Clock
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.limits import MAX_COMMAND_CHARS


@attrs.define
class PendingCommand:
    """A command on its way. The driver numbers it when it is sent."""

    text: str
    id: int = 0


class Bot(Fighting):
    """One player. What it does after seeing tick n acts in tick n + 1.

    Its methods come from Senses, Controls, Waiting, Walking and Fighting, each in its own file.
    """

    def __init__(self, picture: Picture, clock: Clock, seed: int) -> None:
        super().__init__(picture, seed)
        self._clock = clock
        self._unsent: list[PendingCommand] = []
        self._replies: dict[int, Reply] = {}

    async def command(self, text: str) -> Reply:
        """Run a slash command and return its reply. Text without a slash is chat."""
        if not isinstance(text, str):
            raise TypeError(f"command needs text, not {text!r}")
        if len(text) > MAX_COMMAND_CHARS:
            await self._clock.next_tick()
            return Reply(0, False, f"The limit is {MAX_COMMAND_CHARS} characters.")
        command = PendingCommand(text.encode(errors="replace").decode())
        self._unsent.append(command)
        while command.id not in self._replies:
            await self._clock.next_tick()
        return self._replies.pop(command.id)

    # The rest is for drivers.

    def begin_turn(self) -> None:
        """Take note of the tick that was just applied to the picture, and call the handlers."""
        picture = self.picture
        self._events = None
        if picture.events or picture.sounds or picture.vanished or picture.appeared:
            for event in picture.events:
                if event["type"] in ("respawn", "round_start"):
                    self._last_slot = None
            self._notice()

    def take_input(self) -> Input | None:
        """The controls that changed since the last call."""
        controls, self._input = self._input, None
        return controls

    def take_commands(self) -> Sequence[PendingCommand]:
        """The commands given since the last call. Set the `id` of each as it is sent."""
        if not self._unsent:
            return ()
        commands, self._unsent = self._unsent, []
        return commands

    def receive_reply(self, message: Mapping[str, Any]) -> None:
        self._replies[message["id"]] = from_wire(Reply, message)
