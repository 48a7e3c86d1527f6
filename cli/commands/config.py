"""`bkstealth config dump`, `check` and `import`."""

from pathlib import Path
from typing import Annotated

import typer

from bkstealth.protocol.text import printable

config_app = typer.Typer(
    help="List, check and import settings.", no_args_is_help=True, rich_markup_mode=None
)


@config_app.command()
def dump(
    config: Annotated[
        Path | None,
        typer.Option(metavar="F", help="Show this file's values, datapacks included."),
    ] = None,
) -> None:
    """Print every setting, with its unit, meaning and origin, as a config file."""
    from bkstealth.server.config.dump import dump_config
    from bkstealth.server.config.load import load_config

    typer.echo(dump_config(load_config(config)), nl=False)


@config_app.command()
def check(file: Annotated[Path, typer.Argument(metavar="F")]) -> None:
    """Check a config, a scenario or a datapack, with the files that it names."""
    from bkstealth.server.config.files import read_toml
    from bkstealth.server.config.load import SCENARIO_KEYS, Layer, build_config, load_config
    from bkstealth.server.config.packs import is_pack
    from bkstealth.server.config.plain import located

    if is_pack(file):
        build_config([Layer({"datapacks": [file.name]}, file)])
        typer.echo(printable(f"{file}: ok, a valid datapack."))
    elif any(key.lower() in SCENARIO_KEYS for key in read_toml(file)):
        from bkstealth.scenarios.load import load_scenario
        from bkstealth.scenarios.testing.expect import read_expectations

        scenario = load_scenario(file)
        with located(file):
            read_expectations(scenario.expects, scenario.setup.ticks)
        typer.echo(printable(f"{file}: ok, a valid scenario."))
    else:
        load_config(file)
        typer.echo(printable(f"{file}: ok, a valid config."))


@config_app.command("import")
def import_(paths: Annotated[list[Path], typer.Argument(metavar="PATH...")]) -> None:
    """Print Cloak and Dagger's config files, or datapacks, as a config file of ours.

    A PATH is config/cloakanddagger, a file from it, a modpack's folder or a datapack.
    Whatever has no meaning here is listed on standard error.
    """
    from bkstealth.server.config.cloak_import import Import
    from bkstealth.server.config.dump import to_toml

    imported = Import(paths)
    for note in imported.notes:
        typer.echo(printable(f"note: {note}"), err=True)
    typer.echo("# Made by `bkstealth config import`. Load it with --config.\n")
    typer.echo(to_toml(imported.table), nl=False)


def register(app: typer.Typer) -> None:
    app.add_typer(config_app, name="config")
