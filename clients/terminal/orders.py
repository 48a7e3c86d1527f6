"""What each key and click does in a game."""

from bkstealth.clients.aim import bearing
from bkstealth.clients.state import Entity, Target
from bkstealth.clients.terminal.game import Game
from bkstealth.clients.terminal.keys import COMPASS, key_name
from bkstealth.clients.terminal.panels import Menu, Pager
from bkstealth.clients.terminal.source import Unavailable
from bkstealth.protocol.wire import TICKS_PER_SECOND

_PAN_BLOCKS = 6
_CURSOR_LEAP_BLOCKS = 5
_SKIP_TICKS = {
    "step_back": -1,
    "step_on": 1,
    "seek_back": -5 * TICKS_PER_SECOND,
    "seek_on": 5 * TICKS_PER_SECOND,
    "leap_back": -60 * TICKS_PER_SECOND,
    "leap_on": 60 * TICKS_PER_SECOND,
}


def press(game: Game, key: str, character: str | None, seconds: float) -> None:
    """Take one key, in Textual's spelling, that arrived at the time `seconds`."""
    name = key_name(key, character)
    try:
        if game.line.active:
            _type(game, key, character)
        elif isinstance(game.panel, Pager):
            if not game.panel.scroll(name):
                game.close_panel()
        elif isinstance(game.panel, Menu):
            if game.keymap.action(game.role, name) in ("menu", "pause"):
                game.close_panel()
            else:
                game.panel.press(name)
        elif action := game.keymap.action(game.role, name):
            _act(game, action, seconds)
    except Unavailable as refusal:
        game.complain(str(refusal))


def click(game: Game, block: tuple[int, int], attacks: bool) -> None:
    """A click on the map walks there, and one with the other button attacks there."""
    aim = _aim_at(game, block)
    if isinstance(aim, Entity):
        game.choose(aim)
    if aim is not None and game.role == "playing":
        (game.pilot.attack if attacks else game.pilot.walk_to)(aim)
        game.pilot.steer()


def _aim_at(game: Game, block: tuple[int, int]) -> Target | None:
    creature = game.attention.creature_at(game.picture, *block)
    return creature if creature and creature.alive else game.attention.place_at(*block)


def _type(game: Game, key: str, character: str | None) -> None:
    if key == "tab":
        game.line.complete(game.picture.welcome.commands, game.known_names())
    elif text := game.line.press(key, character):
        game.source.command(text)


def _act(game: Game, action: str, seconds: float) -> None:
    attention = game.attention
    if not attention.examining:
        attention.cursor = None
    match action:
        case "menu" if attention.examining:
            _put_cursor_away(game)
        case "menu":
            game.open_menu()
        case "help":
            game.open_help()
        case "mute":
            game.toggle_mute()
        case "pause" | "play":
            game.source.pause(not game.source.paused)
        case "log":
            game.open_log()
        case "command" | "chat":
            game.line.open("/" if action == "command" else "")
        case "cones":
            attention.cones = not attention.cones
        case "next_target" | "previous_target":
            game.cycle_target(1 if action == "next_target" else -1)
        case "examine":
            _toggle_cursor(game)
        case _ if action.removeprefix("face_") in COMPASS and attention.examining:
            blocks = 1 if action in COMPASS else _CURSOR_LEAP_BLOCKS
            attention.move_cursor(COMPASS[action.removeprefix("face_")], blocks)
        case "go" if game.is_over and game.source.paused:
            game.play_again()
        case _ if game.role == "watching":
            _watch(game, action)
        case _ if game.ready:
            _play(game, action, seconds)
            game.pilot.steer()


def _toggle_cursor(game: Game) -> None:
    attention = game.attention
    if attention.examining:
        _put_cursor_away(game)
        return
    start = attention.beacon if game.coach and attention.beacon else game.target
    attention.examining = True
    if isinstance(start, Entity):
        attention.put_cursor_on(start)
    else:
        x, _, z = start.pos if start else attention.centre(game.picture)
        attention.put_cursor(x, z)


def _put_cursor_away(game: Game) -> None:
    game.attention.examining, game.attention.cursor = False, None


def _take_aim(game: Game) -> Target | None:
    """What is under the cursor, if the keys hold it. Using it puts it away."""
    attention = game.attention
    aim = _aim_at(game, attention.cursor) if attention.examining and attention.cursor else None
    _put_cursor_away(game)
    return aim


def _play(game: Game, action: str, seconds: float) -> None:
    pilot = game.pilot
    match action:
        case _ if action in COMPASS:
            pilot.step(COMPASS[action], seconds)
        case _ if action.startswith("face_"):
            pilot.face(bearing(*COMPASS[action.removeprefix("face_")]))
        case _ if action.startswith("slot_"):
            pilot.select(int(action.removeprefix("slot_")) - 1)
        case "turn_left" | "turn_right":
            pilot.turn(1 if action == "turn_right" else -1)
        case "crouch":
            pilot.crouch = not pilot.crouch
        case "sprint":
            pilot.sprint, pilot.crouch = pilot.crouch or not pilot.sprint, False
        case "attack" | "jump_attack":
            pilot.attack(_take_aim(game), jumping=action == "jump_attack")
        case "go":
            _go(game)
        case "stop":
            pilot.stop()
        case "jump":
            pilot.jump()
        case "block":
            pilot.toggle_shield()
        case "door":
            pilot.use_door()
        case "shout":
            pilot.shout()


def _go(game: Game) -> None:
    beacon, target = game.attention.beacon, game.target
    chosen = target if target is game.pilot.lock else None
    destination = _take_aim(game) or chosen or (beacon.pos if beacon else target)
    if destination is None:
        game.complain(f"Nowhere to go. Pick a place with {game.keymap.label('examine')}.")
    else:
        game.pilot.walk_to(destination)


def _watch(game: Game, action: str) -> None:
    source = game.source
    match action:
        case _ if action in COMPASS:
            game.attention.pan(COMPASS[action], _PAN_BLOCKS)
        case _ if action in _SKIP_TICKS:
            if action.startswith("step_") and not source.paused:
                source.pause(True)
            source.skip(_SKIP_TICKS[action])
        case "restart":
            source.skip(-source.progress.done if source.progress else -1)
        case "slower" | "faster":
            source.shift_speed(1 if action == "faster" else -1)
        case "next_viewer":
            source.next_viewer()
        case "level_up" | "level_down":
            game.attention.shift_level(1 if action == "level_up" else -1)
        case "leave":
            game.exits.quit()
