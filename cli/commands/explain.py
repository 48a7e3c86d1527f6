"""`bkstealth explain meter`, `hit`, `rank` and `range`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bkstealth.protocol.text import printable

if TYPE_CHECKING:
    from bkstealth.scenarios.explain.staging import Answer
    from bkstealth.server.config.root import Config

explain_app = typer.Typer(
    help="Answer a rules question, with its arithmetic.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="F", help="A config file.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Rules = Annotated[
    Literal["both", "bk", "cloak"], typer.Option(case_sensitive=False, help="Which mods apply.")
]
Light = Annotated[int, typer.Option(min=0, max=15, help="The light where you are.")]
Tier = Annotated[int, typer.Option(min=0, max=4, help="Your stealth tier.")]
Mob = Annotated[str, typer.Argument(metavar="MOB", help="An id, such as zombie or modid:mob.")]


@explain_app.command()
def meter(
    light: Light = 0,
    watcher: Annotated[
        str | None,
        typer.Option(metavar="MOB", help="Add a row for this mob's, or a player's, look."),
    ] = None,
    config: ConfigFile = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """The time to gain and to lose each tier."""
    from bkstealth.scenarios.explain.meter import explain_meter

    _print(explain_meter(_config(config, settings), light, watcher), as_json)


@explain_app.command()
def hit(
    tier: Tier = 0,
    weapon: Annotated[str, typer.Option(help="A weapon, bow or spell.")] = "diamond_sword",
    victim: Annotated[str, typer.Option(help="A mob's id, or player.")] = "player",
    armor: Annotated[str, typer.Option(help="The victim's armour set.")] = "none",
    victim_tier: Annotated[int, typer.Option(min=0, max=4, help="A player victim's tier.")] = 0,
    awareness: Annotated[
        Literal["unaware", "distracted", "alert"] | None,
        typer.Option(case_sensitive=False, help="A mob victim's state; by default unaware."),
    ] = None,
    jump: Annotated[bool, typer.Option("--jump", help="A jump attack.")] = False,
    sharpness: Annotated[int, typer.Option(help="The weapon's level of it.")] = 0,
    power: Annotated[int, typer.Option(help="The bow's level of it.")] = 0,
    keen: Annotated[int, typer.Option(help="Its level on each of your four pieces.")] = 0,
    vicious: Annotated[int, typer.Option(help="Its level on each of your four pieces.")] = 0,
    rules: Rules = "both",
    config: ConfigFile = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """The damage of one fully charged attack."""
    from bkstealth.scenarios.explain.hit import HitQuestion, explain_hit
    from bkstealth.scenarios.explain.staging import kit_of

    enchanted = {"set": "iron", "keen": keen, "vicious": vicious}
    question = HitQuestion(
        tier=tier,
        kit=kit_of(weapon=weapon, sharpness=sharpness, power=power, armor=enchanted),
        jump=jump,
        victim=victim,
        victim_kit=kit_of(armor=armor),
        victim_tier=victim_tier,
        awareness=awareness,
    )
    _print(explain_hit(_config(config, settings), rules, question), as_json)


@explain_app.command()
def rank(
    mob: Mob, config: ConfigFile = None, settings: Settings = None, as_json: AsJson = False
) -> None:
    """The tier that blinds a mob, and the rule that chose it."""
    from bkstealth.scenarios.explain.mobs import explain_rank

    _print(explain_rank(_config(config, settings), mob), as_json)


@explain_app.command("range")
def range_(
    mob: Mob,
    light: Light = 15,
    mob_light: Annotated[
        int | None, typer.Option(min=0, max=15, help="The light it is used to, if not yours.")
    ] = None,
    armor: Annotated[str, typer.Option(help="Your armour set.")] = "none",
    stealth: Annotated[
        int, typer.Option(min=-1000, max=1000, help="Added to your stealth attribute.")
    ] = 0,
    tier: Tier = 0,
    motion: Annotated[
        Literal["still", "walk", "sprint"], typer.Option(case_sensitive=False, help="How you move.")
    ] = "still",
    crouch: Annotated[bool, typer.Option("--crouch", help="You crouch.")] = False,
    invisible: Annotated[bool, typer.Option("--invisible", help="You are invisible.")] = False,
    behind: Annotated[bool, typer.Option("--behind", help="It faces away.")] = False,
    cover: Annotated[bool, typer.Option("--cover", help="A wall is between you.")] = False,
    blind: Annotated[bool, typer.Option("--blind", help="It has blindness.")] = False,
    rules: Rules = "both",
    config: ConfigFile = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """How far away a mob notices you, factor by factor."""
    from bkstealth.scenarios.explain.mobs import RangeQuestion, explain_range
    from bkstealth.scenarios.explain.staging import kit_of

    question = RangeQuestion(
        mob=mob,
        light=light,
        mob_light=light if mob_light is None else mob_light,
        kit=kit_of(armor=armor),
        stealth=stealth,
        tier=tier,
        motion=motion,
        crouch=crouch,
        invisible=invisible,
        behind=behind,
        cover=cover,
        blind=blind,
    )
    _print(explain_range(_config(config, settings), rules, question), as_json)


def _config(path: Path | None, settings: list[str] | None) -> "Config":
    from bkstealth.server.config.load import load_config, parse_override, with_overrides

    return with_overrides(load_config(path), dict(map(parse_override, settings or [])))


def _print(answer: "Answer", as_json: bool) -> None:
    typer.echo(json.dumps(answer.data) if as_json else "\n".join(map(printable, answer.lines)))


def register(app: typer.Typer) -> None:
    app.add_typer(explain_app, name="explain")
