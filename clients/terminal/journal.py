"""What has happened, as the screen tells it: the log, passing marks on the map, and cues."""

import collections
from collections.abc import Callable
from typing import Any

import attrs

from bkstealth.clients.aim import point_towards
from bkstealth.clients.picture import Picture
from bkstealth.clients.state import Entity, Sound
from bkstealth.clients.terminal import colors, words
from bkstealth.clients.terminal.audio import Cue
from bkstealth.clients.terminal.canvas import Span
from bkstealth.clients.terminal.colors import Rgb

Event = dict[str, Any]

BEAT_TICKS = {"slow": 24, "medium": 14}
# What the score says in these is shown while it lasts. In the log it would outlive its truth.
IDLE_PHASES = ("waiting", "break")

_LOG_ENTRIES = 500
_MAX_MARKS = 64
_CUE_TICKS = 60
_SOUND_TICKS = 30
_DAMAGE_TICKS = 20
_LAST_SEEN_TICKS = 100
_SOUND_BLOCKS = {3: 3.0, 2: 6.0, 1: 9.0}
_SOUND_WORDS = {"walk": "steps", "sprint": "running", "crit": "blow", "other": "noise"}
_STRIKE_FAILURES = {
    "miss": "You miss.",
    "blocked": "Your blow is blocked by {0}.",
    "immune": "Your blow does nothing to {0}.",
    "friendly": "You cannot hurt {0}: friendly fire is off.",
}


@attrs.define
class Entry:
    text: str
    color: Rgb
    tick: int
    repeats: int = 1

    @property
    def span(self) -> Span:
        return Span(self.text + (f" (x{self.repeats})" if self.repeats > 1 else ""), self.color)


@attrs.frozen
class Mark:
    """Text that stays on the map until tick `until`. `underfoot` marks give way to creatures."""

    x: float
    z: float
    text: str
    color: Rgb
    until: int
    underfoot: bool = False


class Journal:
    """Reads each tick of one picture. `play` is called for each cue that has a sound."""

    def __init__(self, picture: Picture, play: Callable[[Cue], None]) -> None:
        self.picture = picture
        self.log: collections.deque[Entry] = collections.deque(maxlen=_LOG_ENTRIES)
        self.marks: dict[object, Mark] = {}
        self.names_met: set[str] = set()
        self.full_health: dict[str, float] = {"player": 20.0}
        self.score: Event | None = None
        self.outcomes: list[Event] = []  # the round's end, and then the game's
        self.death = ""
        self.hurt_tick = self.beat_tick = -_CUE_TICKS
        self._play = play
        self._cue, self._cue_tick = Span(""), 0
        self._was_watched = False

    @property
    def cue(self) -> Span | None:
        """The latest chime or tone in words, while it is fresh."""
        fresh = self._cue.text and self.picture.tick - self._cue_tick < _CUE_TICKS
        return self._cue if fresh else None

    def say(self, text: str, color: Rgb = colors.TEXT) -> None:
        if self.log and self.log[-1].text == text:
            self.log[-1].repeats += 1
            self.log[-1].tick = self.picture.tick
        elif text:
            self.log.append(Entry(text, color, self.picture.tick))

    def read_tick(self) -> None:
        picture = self.picture
        self.marks = {key: mark for key, mark in self.marks.items() if mark.until > picture.tick}
        for entity in picture.vanished:
            if entity.alive and words.drains(picture, entity) and not picture.status.spectator:
                mark = Mark(entity.x, entity.z, "?", colors.MUTED, picture.tick + _LAST_SEEN_TICKS)
                self._place(
                    ("seen", entity.name or entity.type), attrs.evolve(mark, underfoot=True)
                )
        for sound in picture.sounds:
            self._hear(sound)
        for event in picture.events:
            self._read_event(event)
        for entity in picture.appeared:
            self._meet(entity)
        self._read_pressure()

    def _place(self, key: object, mark: Mark) -> None:
        self.marks.pop(key, None)
        self.marks[key] = mark
        if len(self.marks) > _MAX_MARKS:
            del self.marks[next(iter(self.marks))]

    def _meet(self, entity: Entity) -> None:
        self.marks.pop(("seen", entity.name or entity.type), None)
        self.full_health[entity.type] = max(self.full_health.get(entity.type, 1.0), entity.health)
        if entity.name and entity.name not in self.names_met:
            self.names_met.add(entity.name)
            partner = self.picture.cooperative and entity.type == "player"
            if partner and not self.picture.status.spectator and words.drains(self.picture, entity):
                advice = f"/bkstealth add {entity.name} stops them from draining your meter."
                self.say(advice, colors.CYAN)

    def _mark_bearing(self, bearing: float, blocks: float, text: str, color: Rgb) -> None:
        x, _, z = point_towards(self.picture.me, bearing, blocks)
        mark = Mark(x, z, text, color, self.picture.tick + _SOUND_TICKS, True)
        self._place(("bearing", words.octant(bearing)), mark)

    def _hear(self, sound: Sound) -> None:
        word = _SOUND_WORDS.get(sound.kind, sound.kind)
        text = f"{'(' * sound.loudness}{word}{')' * sound.loudness}"
        self._mark_bearing(sound.bearing, _SOUND_BLOCKS[sound.loudness], text, colors.CYAN)

    def _mark_damage(self, x: float, z: float, damage: float, color: Rgb) -> None:
        until = self.picture.tick + _DAMAGE_TICKS
        self._place(("damage", color), Mark(x, z + 1, f"-{damage:.1f}", color, until))

    def _read_pressure(self) -> None:
        hud, tick = self.picture.hud, self.picture.tick
        if hud.watched and not self._was_watched:
            self.say(f"You are watched: {words.cause_of(hud)}.", colors.RED)
        self._was_watched = hud.watched
        if hud.heartbeat != "none" and tick - self.beat_tick >= BEAT_TICKS[hud.heartbeat]:
            self.beat_tick = tick
            self._play("heartbeat")

    def _read_event(self, event: Event) -> None:
        match event["type"]:
            case "cue":
                self._read_cue(event["cue"], event["tier"])
            case "strike":
                self._read_strike(event)
            case "hurt":
                self._read_hurt(event)
            case "death" if "text" in event:
                self.death = event["text"]
                self.say(self.death, colors.RED)
            case "respawn" | "round_start":
                self.death, self.outcomes, self.marks = "", [], {}
                if not self.log or self.log[-1].text != event.get("text"):
                    self.say(event.get("text", ""), colors.GOLD)
            case "refused":
                self.say(event["reason"], colors.ORANGE)
            case "chat":
                self.names_met.update(filter(None, [event["from"]]))
                # One line, so that a line break cannot pass for another speaker.
                said = " ".join(event["text"].splitlines())
                self.say(f"<{event['from'] or 'server'}> {said}", colors.WHITE)
            case "score":
                self._read_score(event)
            case "round_end" | "game_end":
                self.outcomes.append(event)
                self.say(event["text"], colors.GOLD)
            case "reveal":
                self._mark_bearing(event["bearing"], 7.0, f"<{event['name']}>", colors.PINK)
                self.say(event["text"], colors.PINK)
            case "hit":
                self._read_true_hit(event)
            case "sound" if event["kind"] not in ("walk", "sprint"):
                x, _, z = event["pos"]
                word = _SOUND_WORDS.get(event["kind"], event["kind"])
                until = self.picture.tick + _SOUND_TICKS
                self._place(word, Mark(x, z, f"({word})", colors.CYAN, until, True))
            case _:
                self.say(event.get("text", ""), colors.GOLD)

    def _read_score(self, event: Event) -> None:
        said = [self.score and self.score["text"], self.log and self.log[-1].text]
        if event["text"] not in said and event["phase"] not in IDLE_PHASES:
            self.say(event["text"], colors.GOLD)
        self.score = event

    def _read_cue(self, cue: Cue, tier: int) -> None:
        label = words.tier_label(tier)
        self._cue_tick = self.picture.tick
        self._cue = {
            "tier_up": Span(f"♪ rising chime: {label}", colors.TIER_TEXTS[tier]),
            "tier_down": Span(f"♪ falling chime: {label}", colors.ORANGE),
            "break": Span("♪ low tone: stealth broken", colors.RED),
        }.get(cue, Span(label))
        self._play(cue)

    def _other_party(self, event: Event) -> tuple[Entity | None, str]:
        entity = self.picture.entities.get(event.get("id", -1))
        if entity is None:
            return None, event.get("name") or "something unseen"
        return entity, entity.name or f"the {words.plain(entity.type)}"

    def _read_strike(self, event: Event) -> None:
        victim, name = self._other_party(event)
        if event["result"] != "hit":
            if event["result"] != "miss" or event["cause"] == "melee":
                self.say(_STRIKE_FAILURES.get(event["result"], "").format(name), colors.MUTED)
            return
        bonuses = []
        if event["crit"] > 1:
            bonuses.append(f"{'jump ' if event['jump'] else ''}crit x{event['crit']:.3g}")
        if event["awareness_bonus"] > 1:
            bonuses.append(f"off guard x{event['awareness_bonus']:.3g}")
        detail = f" ({', '.join(bonuses)})" if bonuses else ""
        text = f"You {'kill' if event['killed'] else 'hit'} {name} for {event['damage']:.1f}"
        self.say(f"{text}{detail}.", colors.GOLD if bonuses else colors.TEXT)
        if victim is not None:
            self._mark_damage(victim.x, victim.z, event["damage"], colors.GOLD)
        self._play("hit")

    def _read_hurt(self, event: Event) -> None:
        attacker, name = self._other_party(event)
        if event["blocked"]:
            self.say(f"You block {name}.", colors.CYAN)
            return
        bearing = event["bearing"]
        source = words.plain(event["cause"])
        if attacker is not None or bearing is not None:
            source = f"{name}, {source}"
        if attacker is None and bearing is not None:
            source += f", from the {words.wind(bearing)}"
            self._mark_bearing(bearing, 2.0, "!!", colors.RED)
        self.say(f"You take {event['damage']:.1f} damage ({source}).", colors.RED)
        self._mark_damage(self.picture.me.x, self.picture.me.z, event["damage"], colors.RED)
        self.hurt_tick = self.picture.tick
        self._play("hurt")

    def _read_true_hit(self, event: Event) -> None:
        crit = f" (crit x{event['crit']:.3g})" if event["crit"] > 1 else ""
        attacker = event["attacker"] or words.plain(event.get("cause", "something"))
        text = f"{attacker} hits {event['victim']}: {event['damage']:.1f} damage{crit}."
        self.say(text, colors.GOLD if crit else colors.TEXT)
        for entity in self.picture.entities.values():
            if entity.name == event["victim"]:
                self._mark_damage(entity.x, entity.z, event["damage"], colors.RED)
