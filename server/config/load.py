"""Config files, and the layers that change a config."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from bkstealth.protocol.errors import InputError
from bkstealth.server.config.checks import checked
from bkstealth.server.config.files import read_toml
from bkstealth.server.config.plain import located, structure
from bkstealth.server.config.root import Config


def load_config(path: Path | str | None) -> Config:
    """The defaults, changed by the file at `path` if there is one."""
    if path is None:
        return Config()
    return with_table(Config(), read_toml(Path(path)), Path(path))


def with_table(config: Config, table: Mapping[str, object], path: Path, key: str = "") -> Config:
    """Change `config` by a table of settings that stands at `key` in the file `path`."""
    changed = structure(table, Config, str(path), base=config, key=key)
    with located(path):
        return checked(changed)


def with_overrides(config: Config, overrides: Mapping[str, object]) -> Config:
    """Change `config` by dotted keys, such as {"tier4.crit_damage": 2.0}."""
    for key, value in overrides.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        config = structure(value, Config, "", base=config)
    return checked(config)


def parse_override(text: str) -> tuple[str, object]:
    """Split a command line's KEY=VALUE. The value is TOML, and a bare word is text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{text!r} is not like KEY=VALUE.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value.strip()
