"""A scenario's players, mobs and script, with every mention of a name in one spelling."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs

from bkstealth.clients.programs import load_bot
from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.protocol.inputs import Input
from bkstealth.protocol.limits import MAX_REPEATED_ACTIONS
from bkstealth.scenarios.format import ActorTable, AtTable, MobTable, PlayerTable, ScenarioFile
from bkstealth.scenarios.gear import Gear, within_levels
from bkstealth.server.config.plain import located
from bkstealth.server.config.root import Config
from bkstealth.server.mobs.catalog import mob_type
from bkstealth.server.modes.settings import HIDERS, SEEKERS, ModeSettings
from bkstealth.server.world.setup import ActorSetup, Kit, MobSetup, PlayerSetup, Scripted


class Cast:
    """The actors of one file."""

    def __init__(self, file: ScenarioFile, config: Config) -> None:
        self._file = file
        self._config = config
        self._teams: dict[str, str] = {}
        self._named: dict[str, PlayerTable | MobTable] = {}
        self._register("player", file.player)
        self._register("mob", file.mob)
        mode = file.mode
        for team in (*(mode.teams if mode else ()), *_fixed_teams(mode)):
            self.team(team)
        self.kit = self._kit(file.kit, Kit(), "kit")
        kits = mode.kits if mode else {}
        self.team_kits = {
            self.team(team) or "": self._kit(gear, self.kit, f"mode.kits.{team}")
            for team, gear in kits.items()
        }

    def team(self, spelling: str | None) -> str | None:
        """A team's name as it was first spelt."""
        return spelling and self._teams.setdefault(spelling.lower(), spelling)

    def players(self, folder: Path) -> tuple[PlayerSetup, ...]:
        return tuple(
            PlayerSetup(
                name=table.name,
                pos=table.pos,
                team=self.team(table.team),
                bot=table.bot and _bot(table.bot, folder, f"player[{number}].bot"),
                meter=table.meter,
                kit=self._kit(table, self._team_kit(table.team), f"player[{number}]"),
                **_shared(table),
            )
            for number, table in enumerate(self._file.player, 1)
        )

    def mobs(self) -> tuple[MobSetup, ...]:
        return tuple(
            MobSetup(
                type=table.type,
                pos=table.pos,
                name=table.name,
                ai=table.ai,
                traits=table.traits,
                route=table.route,
                kit=self._mob_kit(table, f"mob[{number}]"),
                **_shared(table),
            )
            for number, table in enumerate(self._file.mob, 1)
        )

    def allies(self) -> dict[str, tuple[str, ...]]:
        lists = {}
        for number, table in enumerate(self._file.player, 1):
            with located(f"player[{number}].allies"):
                listed = dict.fromkeys(self._ally(name, table) for name in table.allies)
            if listed:
                lists[table.name] = tuple(listed)
        return lists

    def script(self) -> tuple[Scripted, ...]:
        script: list[Scripted] = []
        for number, table in enumerate(self._file.at, 1):
            with located(f"at[{number}]"):
                once, ticks = self._scripted(table), table.ticks(self._file.ticks)
                if len(ticks) > 1 and len(script) + len(ticks) > MAX_REPEATED_ACTIONS:
                    raise InputError(f"repeats pass the limit of {MAX_REPEATED_ACTIONS:,} actions.")
                script += [attrs.evolve(once, tick=tick) for tick in ticks]
        return tuple(sorted(script, key=lambda scripted: scripted.tick))

    def _kit(self, gear: Gear, base: Kit, key: str) -> Kit:
        with located(f"{key}.armor"):
            return within_levels(gear.kit(base), self._config)

    def _team_kit(self, team: str | None) -> Kit:
        return self.team_kits.get(self.team(team) or "", self.kit)

    def _mob_kit(self, table: MobTable, key: str) -> Kit | None:
        with located(f"{key}.type"):
            usual = Kit(weapon=mob_type(table.type, self._config).weapon)
        if not table.has_gear():
            return None
        kit = self._kit(table, usual, key)
        # To the engine, a mob with no weapon named has its usual one.
        return attrs.evolve(kit, weapon=kit.weapon or "fist")

    def _register(self, key: str, tables: Iterable[PlayerTable | MobTable]) -> None:
        for number, table in enumerate(tables, 1):
            if table.name and self._named.setdefault(table.name.lower(), table) is not table:
                raise InputError(f"{key}[{number}].name: {table.name!r} is already taken.")

    def _find(self, name: str) -> PlayerTable | MobTable:
        if name.lower() not in self._named:
            raise InputError(f"nobody is called {name!r}.{suggestion(name, self._named)}")
        return self._named[name.lower()]

    def _ally(self, name: str, owner: PlayerTable) -> str:
        ally = self._find(name)
        if ally is owner or isinstance(ally, MobTable):
            raise InputError(f"{name!r} is not another player.")
        return ally.name

    def _scripted(self, table: AtTable) -> Scripted:
        controls = Input(**{f.name: getattr(table, f.name) for f in attrs.fields(Input)})
        steers = controls != Input()
        if table.who is None:
            if steers or table.command is None:
                raise InputError("the key 'who' is missing. Only a command can do without it.")
            return Scripted(table.tick, command=table.command)
        with located("who"):
            actor = self._find(table.who)
        for_mob = Input(yaw=table.yaw, pitch=table.pitch, attack=table.attack)
        if isinstance(actor, MobTable) and (table.command or controls != for_mob):
            raise InputError(f"{actor.name} is a mob, which takes only yaw, pitch and attack.")
        return Scripted(table.tick, actor.name, controls if steers else None, table.command)


def _fixed_teams(mode: ModeSettings | None) -> tuple[str, ...]:
    return (HIDERS, SEEKERS) if mode and mode.type == "hide_and_seek" else ()


def _shared(table: ActorTable) -> dict[str, Any]:
    return {field.name: getattr(table, field.name) for field in attrs.fields(ActorSetup)}


def _bot(name_or_path: str, folder: Path, key: str) -> str:
    """A built-in's name or an absolute path, once it is known to load."""
    with located(key):
        program = load_bot(name_or_path, folder)
    return program.filename if name_or_path.lower().endswith(".py") else program.name
