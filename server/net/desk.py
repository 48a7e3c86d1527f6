"""Commands waiting for their turn, and replies waiting for the disk."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, Protocol

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_COMMANDS_PER_TICK, MAX_WAITING_COMMANDS
from bkstealth.server.world.actions import Command, Reply


class Asker(Protocol):
    """A session or the console."""

    def answer(self, reply: Reply) -> None: ...


@attrs.frozen
class Answer:
    """A reply that holds only once `work` is done. If that raises InputError, it is the reply."""

    reply: Reply
    work: "Future[Any] | None" = None


class Desk:
    """Each asker's commands run in order, and their replies go out in order.

    Operators have a queue of their own, so that no crowd can keep them waiting.
    """

    def __init__(self) -> None:
        self._operators: deque[tuple[Command, Asker]] = deque()
        self._players: deque[tuple[Command, Asker]] = deque()
        self._running: dict[int, Asker] = {}
        self._held: dict[Asker, deque[Answer]] = {}

    def submit(self, command: Command, asker: Asker) -> None:
        queue = self._operators if command.operator else self._players
        if len(queue) >= MAX_WAITING_COMMANDS:
            asker.answer(Reply(command, False, "The server has too many commands waiting."))
        else:
            queue.append((command, asker))

    def has_waiting(self, operators_only: bool = False) -> bool:
        return bool(self._operators or (self._players and not operators_only))

    def run_own(self, is_own: Callable[[Command], bool], run: Callable[[Command], Answer]) -> None:
        """Run operators' commands that are for the server, not the world, as their turn comes."""
        while self._operators and is_own(self._operators[0][0]):
            command, asker = self._operators.popleft()
            self._answer(asker, run(command))

    def take(self, is_own: Callable[[Command], bool], operators_only: bool) -> list[Command]:
        """The commands for the world's next step."""
        taken: list[Command] = []
        while self._operators and len(taken) < MAX_COMMANDS_PER_TICK:
            if is_own(self._operators[0][0]):
                break
            taken.append(self._start(self._operators))
        while self._players and len(taken) < MAX_COMMANDS_PER_TICK and not operators_only:
            taken.append(self._start(self._players))
        return taken

    def deliver(self, replies: Iterable[Reply], writes: "dict[str, Future[None]]") -> None:
        """Send the world's replies. A player whose list is being written hears once it is safe."""
        for reply in replies:
            asker = self._running.pop(id(reply.command), None)
            if asker is not None:
                self._answer(asker, Answer(reply, writes.get(reply.command.name or "")))
        self._running.clear()

    def release(self) -> None:
        """Send the held replies whose work has finished."""
        for asker, answers in list(self._held.items()):
            while answers and (answers[0].work is None or answers[0].work.done()):
                asker.answer(_outcome(answers.popleft()))
            if not answers:
                del self._held[asker]

    def _start(self, queue: deque[tuple[Command, Asker]]) -> Command:
        command, asker = queue.popleft()
        self._running[id(command)] = asker
        return command

    def _answer(self, asker: Asker, answer: Answer) -> None:
        if answer.work is None and asker not in self._held:
            asker.answer(answer.reply)
        else:
            self._held.setdefault(asker, deque()).append(answer)


def _outcome(answer: Answer) -> Reply:
    try:
        if answer.work is not None:
            answer.work.result()
    except InputError as error:
        return Reply(answer.reply.command, False, str(error))
    return answer.reply
