"""`bkstealth test`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable

if TYPE_CHECKING:
    from bkstealth.scenarios.testing.run import Outcome

EXIT_CHECK_FAILED = 1


def run_tests(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Scenario files, folders or built-in names."),
    ] = None,
    trace: Annotated[
        Path | None, typer.Option(metavar="F", help="Write the truth, one JSON line a tick.")
    ] = None,
    tap: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=F", help="Write every message that this player is sent."),
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="F", help="Write the results as JUnit XML.")
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="F", help="A config file.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Replace each seed.")] = None,
) -> None:
    """Run scenarios headless and check their expectations.

    With no PATH, run the checks that ship: every number in the two mods' descriptions.
    """
    from bkstealth.scenarios.load import load_scenario
    from bkstealth.scenarios.testing import suite
    from bkstealth.scenarios.testing.run import run_scenario

    names = suite.collect(paths or [str(suite.CHECKS_FOLDER)])
    tap_paths = _tap_paths(tap or [])
    if len(names) > 1 and (trace or tap_paths):
        raise InputError(f"--trace and --tap take one scenario, and these are {len(names)}.")
    scenarios = [load_scenario(name, seed=seed, config_file=config) for name in names]
    outputs = [path for path in (trace, junit, *tap_paths.values()) if path]
    _check_outputs(outputs, [scenario.path for scenario in scenarios])
    outcomes = []
    with _write_errors(outputs), ExitStack() as stack:
        files = {path: stack.enter_context(_create(path)) for path in outputs}
        taps = {name: files[path] for name, path in tap_paths.items()}
        for name, scenario in zip(names, scenarios, strict=True):
            outcomes.append(run_scenario(scenario, files[trace] if trace else None, taps))
            label = name if paths else str(Path(name).relative_to(suite.CHECKS_FOLDER))
            _print_outcome(label, outcomes[-1])
        if junit:
            suite.write_junit(outcomes, files[junit])
    failed = sum(bool(outcome.failures) for outcome in outcomes)
    checked = sum(outcome.expectations for outcome in outcomes)
    typer.echo(f"{len(outcomes) - failed} passed, {failed} failed; expectations: {checked}")
    if failed:
        raise typer.Exit(EXIT_CHECK_FAILED)


def _tap_paths(taps: list[str]) -> dict[str, Path]:
    paths = {}
    for tap in taps:
        name, _, path = tap.partition("=")
        if not name or not path:
            raise InputError(f"--tap: {tap!r} is not like NAME=FILE.")
        if name.lower() in paths:
            raise InputError(f"--tap: {name} is given twice.")
        paths[name.lower()] = Path(path)
    return paths


def _check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        # In `test --trace a.toml b.toml`, the trace's own name was forgotten.
        if path.resolve() in taken or (path.suffix.lower() == ".toml" and path.exists()):
            raise InputError(f"{path}: writing there would overwrite another file of this run.")
        taken.add(path.resolve())


def _create(path: Path) -> BinaryIO:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("wb")


@contextmanager
def _write_errors(outputs: list[Path]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) or not outputs:
            raise
        where = error.filename or " or ".join(map(str, outputs))
        raise InputError(f"{where}: cannot write it: {error.strerror}.") from None


def _print_outcome(label: str, outcome: "Outcome") -> None:
    word, color = ("FAIL", "red") if outcome.failures else ("ok  ", "green")
    title = f": {outcome.title}" if outcome.title else ""
    typer.echo(f"{typer.style(word, fg=color)} {printable(label + title)}")
    for failure in outcome.failures:
        for line in failure.splitlines():
            typer.echo(f"     {printable(line)}")
    for note in outcome.notes:
        typer.echo(printable(f"note: {label}: {note}"), err=True)


def register(app: typer.Typer) -> None:
    app.command("test")(run_tests)
