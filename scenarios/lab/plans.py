"""Turns what the user asked for into a job, refusing what cannot be played before any game is."""

import itertools
import shlex
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path

import attrs

from bkstealth.clients.programs import builtin_bots, load_bot
from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_BATCH_GAMES, MAX_SWEEP_VALUES
from bkstealth.scenarios.lab.companions import companions
from bkstealth.scenarios.lab.job import Fixture, Job, Kind
from bkstealth.scenarios.lab.placing import with_spawns
from bkstealth.scenarios.lab.seating import Entrant, seat, unique_names
from bkstealth.scenarios.load import load_scenario
from bkstealth.server.config.load import parse_override, with_overrides
from bkstealth.server.config.plain import located, structure
from bkstealth.server.world.setup import Setup

DUEL = "duel"
CROWD = "free_for_all"
SWEEP_BOTS = ("assassin", "brawler")
# These play one role in one scenario, and would only stand about in a duel.
_SPECIALISTS = ("hider", "thief")
_LIGHT_KEY = "world.light"
_MAX_LIGHT = 15
_MOST_NAMED = 6


@attrs.frozen
class Request:
    """What every kind of batch is told. `settings` are KEY=VALUE, as typed."""

    bots: tuple[str, ...]
    scenario: str | None = None
    seed: int | None = None
    games: int = 1
    config: Path | None = None
    settings: tuple[str, ...] = ()


def plan_match(request: Request, record: Path | None = None) -> Job:
    entrants = _enter(request.bots)
    request, setup = _load(request, len(entrants))
    label = " vs ".join(entrant.label for entrant in entrants)
    label = label if len(entrants) <= _MOST_NAMED else f"A match of {len(entrants)} bots"
    fixture = _fixture(label, request, setup, entrants)
    return attrs.evolve(_job("match", request, [fixture]), record=record)


def plan_tournament(request: Request) -> Job:
    """Every pair of bots, or of the built-in duellists if none is named."""
    entrants = _enter(request.bots or [n for n in builtin_bots() if n not in _SPECIALISTS])
    if len(entrants) < 2:
        raise InputError("A tournament needs at least two bots.")
    request, setup = _load(request, 2)
    pairs = itertools.combinations(entrants, 2)
    fixtures = [_fixture(f"{a.label} vs {b.label}", request, setup, (a, b)) for a, b in pairs]
    return _job("tournament", request, fixtures)


def plan_sweep(request: Request, vary: Sequence[str], against: Path | None = None) -> Job:
    """One fixture for each value or combination of values, or for each of two configs."""
    if bool(vary) == (against is not None):
        raise InputError("A sweep takes either --vary KEY=FROM:TO:STEP or --against CONFIG.")
    entrants = _enter(request.bots or SWEEP_BOTS)
    request, setup = _load(request, len(entrants))
    if against is not None:
        other, other_setup = _load(attrs.evolve(request, config=against), len(entrants))
        if other_setup.config == setup.config:
            raise InputError(
                f"{against}: this gives the same config as {request.config or 'the defaults'}. "
                "The scenario's [config] and --set lie over both."
            )
        fixtures = [
            _fixture(str(request.config or "defaults"), request, setup, entrants),
            _fixture(str(against), other, other_setup, entrants),
        ]
        return attrs.evolve(_job("sweep", request, fixtures), varied="config")

    axes = dict(map(parse_range, vary))
    if len(axes) < len(vary):
        raise InputError("--vary: a key is given twice.")
    fixtures = []
    for values in itertools.product(*axes.values()):
        if len(fixtures) == MAX_SWEEP_VALUES:
            raise InputError(f"--vary: a sweep has at most {MAX_SWEEP_VALUES} combinations.")
        settings = tuple(f"{key}={value}" for key, value in zip(axes, values, strict=True))
        with located(f"--vary {' '.join(settings)}"):
            changed = _apply(setup, settings)
        varied = attrs.evolve(request, settings=request.settings + settings)
        fixture = _fixture(", ".join(values), varied, changed, entrants)
        value = parse_override(settings[0])[1]
        if len(values) == 1 and isinstance(value, int | float) and not isinstance(value, bool):
            fixture = attrs.evolve(fixture, value=value)
        fixtures.append(fixture)
    return attrs.evolve(_job("sweep", request, fixtures), varied=", ".join(axes))


def parse_range(text: str) -> tuple[str, list[str]]:
    """Read KEY=FROM:TO:STEP, both ends included, or KEY=A,B,C. The values stay text."""
    key, equals, values = (part.strip() for part in text.partition("="))
    if equals and ":" not in values and values:
        return key, list(dict.fromkeys(value.strip() for value in values.split(",")))
    try:
        # In decimal, so that three steps of 0.1 reach 0.3.
        first, last, step = map(Decimal, values.split(":"))
        if not all(number.is_finite() for number in (first, last, step)):
            raise InvalidOperation
        if step == 0 or (last - first) * step < 0:
            raise InputError(f"--vary {text}: steps of {step} never get from {first} to {last}.")
        steps = (last - first) / step
    except (ArithmeticError, ValueError):
        raise InputError(f"--vary {text}: expected KEY=FROM:TO:STEP or KEY=A,B,C.") from None
    if steps >= MAX_SWEEP_VALUES:
        raise InputError(f"--vary {text}: a sweep has at most {MAX_SWEEP_VALUES} values.")
    return key, [str(first + step * number) for number in range(int(steps) + 1)]


def _enter(specs: Sequence[str]) -> tuple[Entrant, ...]:
    names = [load_bot(spec).name for spec in specs]
    return tuple(map(Entrant, unique_names(names), specs, names))


def _load(request: Request, entrant_count: int) -> tuple[Request, Setup]:
    name = request.scenario or (CROWD if entrant_count > 2 else DUEL)
    scenario = load_scenario(name, seed=request.seed, config_file=request.config)
    setup = scenario.setup
    with located("--set"):
        setup = _apply(setup, request.settings)
    with located(scenario.path):
        setup = with_spawns(attrs.evolve(setup, title=setup.title or name), entrant_count)
    return attrs.evolve(request, seed=setup.seed), setup


def _apply(setup: Setup, settings: Sequence[str]) -> Setup:
    overrides = dict(map(parse_override, settings))
    if _LIGHT_KEY in overrides:
        light = structure(overrides.pop(_LIGHT_KEY), int, _LIGHT_KEY)
        if not 0 <= light <= _MAX_LIGHT:
            raise InputError(f"{_LIGHT_KEY}: expected 0 to {_MAX_LIGHT}, got {light}.")
        setup = attrs.evolve(setup, light=light)
    return attrs.evolve(setup, config=with_overrides(setup.config, overrides))


def _fixture(label: str, request: Request, setup: Setup, entrants: tuple[Entrant, ...]) -> Fixture:
    words = ["bkstealth", "match", *(entrant.spec for entrant in entrants)]
    if request.scenario is not None:
        words += ["--scenario", request.scenario]
    if request.config is not None:
        words += ["--config", str(request.config)]
    for setting in request.settings:
        words += ["--set", setting]
    return Fixture(label, setup, entrants, shlex.join(words))


def _job(kind: Kind, request: Request, fixtures: list[Fixture]) -> Job:
    if request.games * len(fixtures) > MAX_BATCH_GAMES:
        raise InputError(f"--games: a batch has at most {MAX_BATCH_GAMES:,} games in all.")
    first = fixtures[0]
    seeds = range(first.setup.seed, first.setup.seed + request.games)
    structure(seeds[-1], int, "--seed: the last game's")
    seat(first.setup, first.entrants, seeds[0])
    specs = [entrant.spec for fixture in fixtures for entrant in fixture.entrants]
    specs += [player.bot for player in first.setup.players if player.bot]
    programs = {spec: load_bot(spec) for spec in dict.fromkeys(specs)}
    files = {spec: companions(programs[spec]) for spec in programs if spec.lower().endswith(".py")}
    return Job(kind, tuple(fixtures), seeds, programs, files)
