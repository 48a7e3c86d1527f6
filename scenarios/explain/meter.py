"""How long the meter takes."""

from typing import Any

from bkstealth.protocol.inputs import Input
from bkstealth.protocol.wire import TICKS_PER_SECOND, Key
from bkstealth.scenarios.explain.mobs import explain_rank
from bkstealth.scenarios.explain.staging import (
    YOU,
    Answer,
    facing_you,
    meter_at,
    stage,
)
from bkstealth.server.config.root import Config
from bkstealth.server.stealth.meter import TOP_TIER
from bkstealth.server.world.actions import Steer
from bkstealth.server.world.setup import PlayerSetup
from bkstealth.server.world.step import step

_LONGEST_TICKS = 30 * 60 * TICKS_PER_SECOND


def explain_meter(config: Config, light: int, watcher: str | None) -> Answer:
    """The time to gain each tier, and to lose it from a full meter."""
    runs = {
        "still": _meter_run(config, light, ("sneak",), 0.0),
        "moving": _meter_run(config, light, ("sneak", "forward"), 0.0),
        "standing": _meter_run(config, light, (), config.meter.max),
    }
    titles = ["crouching, still", "crouching, moving", "standing"]
    notes = []
    if watcher is not None:
        ranking = explain_rank(config, watcher).data
        mob, rank = ranking["mob"], ranking["rank"]
        # Its look only counts below the tier that blinds it.
        meter = config.meter.max if rank is None else max(meter_at(config, rank) - 1, 1.0)
        if ranking["drain_factor"]:
            runs["watched"] = _meter_run(config, light, ("sneak",), meter, watcher)
            titles.append(f"crouching, watched by {mob}")
        else:
            notes.append(f"{mob} never drains the meter.")
    header = ["", "from", "first update", *(f"tier {n}" for n in range(1, TOP_TIER + 1)), "end"]
    rows = [
        [
            title,
            f"{run['from']:g}",
            f"{run['rate']:+.4g}",
            *map(_seconds, (*run["tier_ticks"], run["end_ticks"])),
        ]
        for title, run in zip(titles, runs.values(), strict=True)
    ]
    lines = [
        f"At light {light}, with an update every {config.meter.update_ticks} ticks: "
        "when each tier is gained or lost.",
        "",
        *_aligned([header, *rows]),
        *notes,
    ]
    return Answer({"light": light, "update_ticks": config.meter.update_ticks, **runs}, lines)


def _meter_run(
    config: Config, light: int, hold: tuple[Key, ...], meter: float, watcher: str | None = None
) -> dict[str, Any]:
    others = [] if watcher is None else [facing_you(config, watcher, gap_blocks=3.5)]
    world = stage(config, "bk", light, PlayerSetup(name=YOU, meter=meter), others)
    hider = world.players[YOU].hider
    goal = 0.0 if meter else config.meter.max
    first_tier = hider.tier
    tier_ticks: list[int | None] = [None] * TOP_TIER
    rate = None
    while hider.meter != goal and world.tick < _LONGEST_TICKS:
        # Walking in a circle never meets a wall.
        step(world, [Steer(YOU, Input(hold, yaw=world.tick % 360))])
        if world.tick % config.meter.update_ticks:
            continue
        rate = hider.rate if rate is None else rate
        for index in range(min(first_tier, hider.tier), max(first_tier, hider.tier)):
            tier_ticks[index] = tier_ticks[index] or world.tick
        if hider.meter == meter and not hider.pressured_updates:
            break
    end_ticks = world.tick if hider.meter == goal else None
    return {"from": meter, "rate": rate or 0.0, "tier_ticks": tier_ticks, "end_ticks": end_ticks}


def _seconds(ticks: int | None) -> str:
    return "-" if ticks is None else f"{ticks / TICKS_PER_SECOND:.1f} s"


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows
    ]
