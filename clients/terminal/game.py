"""One sitting at a source of views: its state, and what the keys and the mouse do to it."""

from collections.abc import Callable
from typing import NamedTuple

from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Point
from bkstealth.clients.terminal import colors
from bkstealth.clients.terminal.attention import Attention, Beacon
from bkstealth.clients.terminal.audio import Speaker
from bkstealth.clients.terminal.canvas import Line, Span
from bkstealth.clients.terminal.commandline import CommandLine
from bkstealth.clients.terminal.journal import Journal
from bkstealth.clients.terminal.keys import Keymap, Role
from bkstealth.clients.terminal.panels import Choice, Menu, Pager, help_lines, wrap
from bkstealth.clients.terminal.pilot import Pilot
from bkstealth.clients.terminal.source import Message, Source
from bkstealth.clients.terminal.tutorial import Coach
from bkstealth.protocol.inputs import Input

_LONGEST_LOGGED_REPLY_LINES = 4


class Exits(NamedTuple):
    """The ways out of a game. Only one that the title screen began can go back to it."""

    quit: Callable[[], None]
    restart: Callable[[], None] | None = None
    to_title: Callable[[], None] | None = None


class Game:
    """Everything that the screen shows besides the picture itself."""

    def __init__(
        self, source: Source, keymap: Keymap, speaker: Speaker, exits: Exits, coached: bool = False
    ) -> None:
        self.source, self.keymap, self.speaker, self.exits = source, keymap, speaker, exits
        self.attention = Attention()
        self.line = CommandLine()
        self.panel: Menu | Pager | None = None
        self.journal = Journal(source.picture, speaker.play)
        self.pilot = Pilot(source.picture, source.send, self.complain)
        self.coach = Coach(source.picture) if coached else None
        self.briefing = ""
        self.started = False
        self._has_view = False
        self._paused_for_panel = False

    @property
    def picture(self) -> Picture:
        return self.source.picture

    @property
    def role(self) -> Role:
        watching = self.source.progress is not None or self.picture.status.spectator
        return "watching" if watching else "playing"

    @property
    def ready(self) -> bool:
        """Whether there is a map and a view to draw."""
        return self._has_view and self.picture.terrain is not None

    @property
    def target(self) -> Entity | None:
        return (
            self.pilot.target if self.role == "playing" else self.attention.followed(self.picture)
        )

    def complain(self, text: str) -> None:
        self.journal.say(text, colors.ORANGE)

    def receive(self, message: Message) -> None:
        if self.journal.picture is not self.picture:
            # A replay has jumped, and what came after that point has not happened yet.
            self._forget()
        match message["type"]:
            case "tick":
                self._read_tick()
            case "reply":
                self._read_reply(message)
            case "error":
                self.complain(message["message"])
            case "welcome" if self.started and self.source.progress is None:
                if not message["resumed"]:
                    self._forget()
                    self.source.send(Input(hold=()))
                self.journal.say("Reconnected.", colors.GREEN)

    def _read_reply(self, reply: Message) -> None:
        answer = Span(reply["text"], colors.GREEN if reply["ok"] else colors.ORANGE)
        self.journal.say(answer.text, answer.color)
        if len(answer.text.splitlines()) > _LONGEST_LOGGED_REPLY_LINES:
            self.open_panel(Pager("The server says", lambda width: wrap(answer, width), False))

    def _forget(self) -> None:
        """Drop all that was timed by a clock which has since jumped."""
        self.journal = Journal(self.picture, self.speaker.play)
        self.pilot = Pilot(self.picture, self.source.send, self.complain)
        self._has_view = False

    def _read_tick(self) -> None:
        self._has_view = True
        self.journal.read_tick()
        self._coach()
        news = {event["type"] for event in self.picture.events}
        if "round_start" in news:
            self.pilot.stop()
        if self.role == "playing":
            self.pilot.steer()
        if "game_end" in news and self.is_over:
            self.source.pause(True)

    @property
    def is_over(self) -> bool:
        """Whether a solo game has ended. The next waits, so that there is time to read why."""
        ended = any(outcome["type"] == "game_end" for outcome in self.journal.outcomes)
        return ended and self.source.solo and self.role == "playing"

    def play_again(self) -> None:
        """Let the clock go, and skip what is left of the break."""
        score = self.journal.score
        self.source.pause(False)
        if score and (ticks := (score["ends"] or 0) - self.picture.tick) > 0:
            self.source.skip(ticks)

    def _coach(self) -> None:
        score = self.journal.score
        if self.coach is not None:
            self.coach.read_tick()
            self.attention.beacon = self.coach.hint and self.coach.hint.beacon
        elif score is not None:
            goal = score["goal"]
            self.attention.beacon = goal and Beacon(goal["name"], Point(*goal["pos"]))

    def start(self) -> None:
        """The first frame is on the screen, so a solo game's clock may run."""
        self.started = True
        self.journal.say(self.picture.welcome.title, colors.WHITE)
        if not self.source.solo:
            return
        if self.briefing:
            text = Span(self.keymap.spell_out(self.briefing))
            title = "Before you start"
            self.panel = Pager(title, lambda width: [[], *wrap(text, min(width, 54)), []], False)
        if self.panel is None:
            self.source.pause(False)
        else:
            self._paused_for_panel = True

    def open_panel(self, panel: Menu | Pager) -> None:
        """A solo game waits while it is open."""
        self.panel = panel
        if self.source.solo and self.started and not self.source.paused:
            self.source.pause(True)
            self._paused_for_panel = True

    def close_panel(self) -> None:
        self.panel = None
        if self._paused_for_panel:
            self._paused_for_panel = False
            self.source.pause(False)

    def open_help(self) -> None:
        self.open_panel(
            Pager("Keys", lambda width: help_lines(self.keymap, self.role, width), False)
        )

    def open_log(self) -> None:
        def lines(width: int) -> list[Line]:
            entries = list(self.journal.log)
            return [line for entry in entries for line in wrap(entry.span, width)] or [[Span("")]]

        self.open_panel(Pager("Messages", lines, at_end=True))

    def open_menu(self) -> None:
        choices = [Choice("Resume", "", self.close_panel), Choice("Keys", "", self.open_help)]
        if self.exits.restart is not None:
            choices.append(Choice("Start again", "", self.exits.restart))
        if self.exits.to_title is not None:
            choices.append(Choice("Choose a game", "", self.exits.to_title))
        self.open_panel(Menu([*choices, Choice("Quit", "", self.exits.quit)]))

    def toggle_mute(self) -> None:
        speaker = self.speaker
        speaker.muted = not speaker.muted
        state = "Sound is muted." if speaker.muted else "Sound is on."
        self.journal.say(speaker.absence or state, colors.MUTED)

    def cycle_target(self, step: int) -> None:
        """Choose the next creature in view. The cursor, if it is out, goes with the choice."""
        attention, picture = self.attention, self.picture
        creatures = [entity for entity in attention.creatures(picture) if entity.alive]
        if not creatures:
            self.complain("Nobody is in sight.")
            return
        current = self.target
        if self.role == "watching":
            # The camera moves to each choice, so nearest first would only go to and fro.
            creatures.sort(key=lambda entity: (entity.type != "player", entity.uid, entity.id))
        if attention.examining and attention.cursor is not None:
            current = attention.creature_at(picture, *attention.cursor)
        index = creatures.index(current) + step if current in creatures else 0
        self.choose(creatures[index % len(creatures)])

    def choose(self, entity: Entity) -> None:
        if self.attention.examining:
            self.attention.put_cursor_on(entity)
        if self.picture.status.spectator:
            self.attention.follow(entity)
        else:
            self.pilot.lock = entity

    def known_names(self) -> set[str]:
        """For completion: only the others whom you have seen, heard from or listed."""
        picture = self.picture
        sides = [side["name"] for side in self.journal.score["sides"]] if self.journal.score else []
        return {*self.journal.names_met, *picture.status.allies, *sides} - {picture.welcome.name}
