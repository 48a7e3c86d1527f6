"""`bkstealth map`: show a map and its light."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable


def register(app: typer.Typer) -> None:
    app.command("map")(show_map)


def show_map(
    file: Annotated[
        str,
        typer.Argument(
            help="A .map, .schem, .litematic or .nbt file, a built-in map, generated:SEED, "
            "or a scenario."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print its figures as JSON.")] = False,
    png: Annotated[Path | None, typer.Option(metavar="F", help="Draw it in a PNG file.")] = None,
    level: Annotated[
        int | None,
        typer.Option("--y", min=0, help="The height of the feet; by default the main floor."),
    ] = None,
    time: Annotated[
        str | None,
        typer.Option(help="noon, midnight or a day tick; by default midnight, or the scenario's."),
    ] = None,
) -> None:
    """Show a map from above, shaded by its light."""
    from rich.console import Console

    from bkstealth.scenarios.maps import pictures, plan

    subject = plan.load_subject(file, time)
    loaded = subject.loaded
    figures = plan.summary(loaded)
    if level is not None and level >= loaded.terrain.size[1]:
        raise InputError(f"--y {level} is above the map, which is {loaded.terrain.size[1]} high.")
    if png or not as_json:
        level = plan.main_level(loaded) if level is None else level
        drawn = plan.draw_plan(subject, level)
        name = printable(Path(file).name)
        caption = f"light at y = {level}, {plan.lighting_name(subject)}"
    if png:
        pictures.write_png(drawn, loaded.spawns, f"{name}: {caption}", png)
        print(f"Wrote {printable(str(png))}", file=sys.stderr)
    if as_json:
        print(json.dumps(figures))
        return
    size = " x ".join(map(str, figures["size"]))
    print(f"{name}: {size}, {figures['non_air']:,} blocks, {figures['emitters']:,} giving light")
    if not png:
        console = Console(highlight=False)
        coloured = console.color_system in ("256", "truecolor") and not console.no_color
        columns = console.width if console.is_terminal else sys.maxsize
        text = pictures.plan_text(drawn, loaded.spawns, columns, coloured)
        print(f"{caption.capitalize()}. North is up.")
        console.print(text if coloured else text.plain, markup=False, soft_wrap=True)
