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

    Operators have their own queue, so that no crowd can keep them waiting, nor they a crowd.
    """

    def __init__(self, cost_of: Callable[[Command], int]) -> None:
        self._cost_of = cost_of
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
        taken = self._start_some(self._operators, until=is_own)
        return taken if operators_only else taken + self._start_some(self._players)

    def deliver(self, answers: Iterable[Answer]) -> None:
        """Send the world's replies, each once its work is done."""
        for answer in answers:
            asker = self._running.pop(id(answer.reply.command), None)
            if asker is not None:
                self._answer(asker, answer)
        self._running.clear()

    def release(self) -> None:
        """Send the held replies whose work has finished."""
        for asker, answers in list(self._held.items()):
            while answers and (answers[0].work is None or answers[0].work.done()):
                asker.answer(_outcome(answers.popleft()))
            if not answers:
                del self._held[asker]

    def _start_some(
        self,
        queue: deque[tuple[Command, Asker]],
        until: Callable[[Command], bool] = lambda _: False,
    ) -> list[Command]:
        """As many as fit in a tick's budget. One that is dearer than that runs alone."""
        taken: list[Command] = []
        spent = 0
        while queue and not until(queue[0][0]):
            spent += self._cost_of(queue[0][0])
            if taken and spent > MAX_COMMANDS_PER_TICK:
                break
            command, asker = queue.popleft()
            self._running[id(command)] = asker
            taken.append(command)
        return taken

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
