"""Who plays where in one game. All of it follows from the seed, so any game reruns alone."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_NAME_CHARS, MAX_PLAYERS
from bkstealth.scenarios.lab.placing import place
from bkstealth.server.modes.settings import ModeSettings
from bkstealth.server.modes.sides import team_names
from bkstealth.server.world.setup import PlayerSetup, Scripted, Setup

T = TypeVar("T")


@attrs.frozen
class Entrant:
    """A bot in a batch. `label` is what results call it, and `spec` what the user typed."""

    label: str
    spec: str
    name: str


@attrs.frozen
class Seating:
    """A game that is ready to play. A contestant is a bot, or the bots that share a team."""

    setup: Setup
    contestant_by_player: Mapping[str, str]
    contestant_by_side: Mapping[str, str]


@attrs.frozen
class _Taken:
    seat: PlayerSetup
    entrant: Entrant
    contestant: str


def numbered_names(wish: str) -> Iterator[str]:
    """`wish` as a legal player name, and then with `_2`, `_3` and so on."""
    stem = re.sub(r"^@|[^!-~]", "_", wish)
    endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    return (stem[: MAX_NAME_CHARS - len(ending)] + ending for ending in endings)


def unique_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Legal player names, with `_2` for a second copy."""
    used = {name.lower() for name in taken}
    names = []
    for wish in wanted:
        names.append(next(name for name in numbered_names(wish) if name.lower() not in used))
        used.add(names[-1].lower())
    return names


def seat(setup: Setup, entrants: Sequence[Entrant], seed: int) -> Seating:
    """Put `entrants` in the scenario's players' places, moved round by one for each seed."""
    if len(entrants) > MAX_PLAYERS:
        raise InputError(f"A game holds at most {MAX_PLAYERS} players.")
    mode = _mode(setup, len(entrants))
    teams = team_names(mode, setup.players)
    seats = sorted(setup.players, key=lambda player: player.bot is not None)
    if teams:
        taken, house, sides = _seat_teams(setup, seats, teams, entrants, seed)
    else:
        seats = [attrs.evolve(player, team=None) for player in seats]
        taken, house, sides = _seat_singles(setup, seats, entrants, seed)
    if mode.type != "heist" and len({p.team or p.name for p in house}) + sides < 2:
        raise InputError("A match needs two bots, unless the scenario brings a rival of its own.")
    if mode.type == "duel" and len(taken) + len(house) > 2:
        mode = attrs.evolve(mode, type="free_for_all")

    # Names go by the entrants' order, so that a bot keeps its name whichever side it has.
    rank = {id(entrant): number for number, entrant in enumerate(entrants)}
    firsts = {id(one.entrant): one for one in reversed(taken)}
    in_order = sorted(taken, key=lambda t: (firsts[id(t.entrant)] is not t, rank[id(t.entrant)]))
    others = [player.name for player in house] + [mob.name for mob in setup.mobs if mob.name]
    wishes = [one.entrant.name for one in in_order]
    names = dict(zip(map(id, in_order), unique_names(wishes, others), strict=True))

    players = [
        attrs.evolve(one.seat, name=names[id(one)], bot=one.entrant.spec) for one in taken
    ] + house
    renamed = {one.seat.name: names[id(one)] for one in taken} | {p.name: p.name for p in house}
    contestants = {names[id(one)]: one.contestant for one in in_order}
    contestants |= {player.name: player.team or player.name for player in house}
    ready = attrs.evolve(
        setup,
        seed=seed,
        mode=attrs.evolve(
            mode, teams=teams if mode.type == "teams" else (), min_players=0, open_seats=False
        ),
        # Games that only swap sides share their starting places.
        players=place(setup, players, seed // sides),
        script=_script(setup, renamed),
        allies={
            renamed[owner]: tuple(renamed[name] for name in listed if name in renamed)
            for owner, listed in setup.allies.items()
            if owner in renamed
        },
    )
    by_name = {player.name: player for player in players}
    return Seating(
        ready,
        contestants,
        {by_name[name].team or name: contestant for name, contestant in contestants.items()},
    )


def _mode(setup: Setup, entrant_count: int) -> ModeSettings:
    if setup.mode is not None:
        return setup.mode
    teams = {player.team for player in setup.players}
    in_teams = None not in teams and 2 <= len(teams) <= entrant_count
    return ModeSettings("teams" if in_teams else "duel")


def _seat_singles(
    setup: Setup, seats: list[PlayerSetup], entrants: Sequence[Entrant], seed: int
) -> tuple[list[_Taken], list[PlayerSetup], int]:
    count = len(entrants)
    taken = [
        _Taken(chair, entrant, entrant.label)
        for chair, entrant in zip(
            _stretch(seats, count, PlayerSetup(name="", kit=setup.kit)),
            _rotate(entrants, seed),
            strict=True,
        )
    ]
    # The scenario's own bots stay only if nobody had to take a seat of theirs.
    fits = count <= sum(player.bot is None for player in seats)
    return taken, [player for player in seats if player.bot and fits], count


def _seat_teams(
    setup: Setup,
    seats: list[PlayerSetup],
    teams: tuple[str, ...],
    entrants: Sequence[Entrant],
    seed: int,
) -> tuple[list[_Taken], list[PlayerSetup], int]:
    count = min(len(teams), len(entrants))
    cuts = [-(-len(entrants) * number // count) for number in range(count + 1)]
    lineups = [entrants[start:end] for start, end in itertools.pairwise(cuts)]
    open_teams = {player.team for player in seats if player.bot is None}
    played = sorted(teams, key=lambda team: team not in open_teams)[:count]
    taken = []
    for team, lineup in zip(played, _rotate(lineups, seed), strict=True):
        own = [player for player in seats if player.team == team]
        contestant = "+".join(entrant.label for entrant in lineup)
        members = list(lineup) * (max(len(own), 1) if count == len(entrants) else 1)
        spare = PlayerSetup(name="", team=team, kit=setup.team_kits.get(team, setup.kit))
        for chair, entrant in zip(_stretch(own, len(members), spare), members, strict=True):
            taken.append(_Taken(chair, entrant, contestant))
    house = [p for p in seats if p.bot and p.team in teams and p.team not in played]
    return taken, house, count


def _rotate(items: Sequence[T], seed: int) -> list[T]:
    turn = seed % len(items)
    return [*items[turn:], *items[:turn]]


def _stretch(seats: list[PlayerSetup], count: int, spare: PlayerSetup) -> list[PlayerSetup]:
    """`count` seats. Any beyond the scenario's are equipped like those, and placed later."""
    copies = itertools.cycle([attrs.evolve(one, name="", pos=None) for one in seats] or [spare])
    return list(itertools.islice(itertools.chain(seats, copies), count))


def _script(setup: Setup, renamed: Mapping[str, str]) -> tuple[Scripted, ...]:
    """The script under the players' new names, less the lines of those who were left out."""
    absent = {player.name for player in setup.players} - set(renamed)
    by_word = {old.lower(): new for old, new in renamed.items()}
    lines = []
    for line in setup.script:
        if line.who not in absent:
            command = line.command
            if command is not None:
                verb, *words = command.split(" ")
                command = " ".join([verb, *(by_word.get(word.lower(), word) for word in words)])
            who = line.who and renamed.get(line.who, line.who)
            lines.append(attrs.evolve(line, who=who, command=command))
    return tuple(lines)
