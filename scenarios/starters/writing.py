"""Copying a starter, or a built-in, to a new file."""

from pathlib import Path
from typing import Literal

from bkstealth.clients.programs import load_bot
from bkstealth.protocol.errors import InputError, suggestion
from bkstealth.server.config.plain import choose

Kind = Literal["bot", "scenario"]

SUFFIXES: dict[Kind, str] = {"bot": ".py", "scenario": ".toml"}


def choose_file(what: str, path: Path | None) -> tuple[Kind, Path]:
    """Read `bot`, `bot sneaky` or just `sneaky.py`, and the same for scenarios."""
    for kind, suffix in SUFFIXES.items():
        if what.lower() == kind:
            path = path or Path(f"my_{kind}")
            if path.is_dir():
                path /= f"my_{kind}"
            return kind, path if path.suffix.lower() == suffix else Path(f"{path}{suffix}")
        if path is None and what.lower().endswith(suffix):
            return kind, Path(what)
    raise InputError(
        f"Cannot make a {what!r}.{suggestion(what, SUFFIXES)} "
        "Say `new bot [FILE]` or `new scenario [FILE]`."
    )


def write_starter(kind: Kind, path: Path, like: str | None = None) -> None:
    """Write the starter, or a copy of the built-in `like`. An existing file is never replaced."""
    if like is None:
        text = (Path(__file__).parent / f"{kind}{SUFFIXES[kind]}").read_text(encoding="utf-8")
    elif kind == "bot":
        text = load_bot(like).source
    else:
        from bkstealth.scenarios.load import BUILTIN_FOLDER, builtin_scenarios

        name = choose(like, builtin_scenarios(), "built-in scenario")
        text = (BUILTIN_FOLDER / f"{name}.toml").read_text(encoding="utf-8")
    if path.exists():
        raise InputError(f"{path} already exists. Give another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
