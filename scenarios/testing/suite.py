"""Finding the scenarios to test, and reporting on them as JUnit XML."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO
from xml.etree import ElementTree

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.text import printable
from bkstealth.scenarios.testing.run import Outcome
from bkstealth.server.config.files import read_toml
from bkstealth.server.config.load import is_link, is_setting

CHECKS_FOLDER = Path(__file__).parents[1] / "checks"


def collect(paths: Iterable[str]) -> list[str]:
    """Replace each folder by the scenarios in it, at any depth."""
    found = []
    for given in paths:
        if not Path(given).is_dir():
            found.append(given)
            continue
        files = [file for file in sorted(Path(given).rglob("*")) if _is_scenario(file)]
        if not files:
            raise InputError(f"{given}: there are no scenario files (*.toml) in this folder.")
        found += map(str, files)
    return list(dict.fromkeys(found))


def _is_scenario(file: Path) -> bool:
    """Config files may lie beside the scenarios that include them."""
    if file.suffix.lower() != ".toml" or file.name.startswith(".") or not file.is_file():
        return False
    return not all(is_setting(key) or is_link(key) for key in read_toml(file))


def write_junit(outcomes: Sequence[Outcome], file: BinaryIO) -> None:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="bkstealth",
        tests=str(len(outcomes)),
        failures=str(sum(bool(outcome.failures) for outcome in outcomes)),
        errors="0",
        time=f"{sum(outcome.seconds for outcome in outcomes):.3f}",
    )
    for outcome in outcomes:
        path = printable(str(outcome.path))
        case = ElementTree.SubElement(
            suite,
            "testcase",
            classname=path.removesuffix(".toml"),
            name=printable(outcome.title or outcome.path.stem),
            file=path,
            time=f"{outcome.seconds:.3f}",
        )
        if lines := [printable(line) for text in outcome.failures for line in text.splitlines()]:
            ElementTree.SubElement(case, "failure", message=lines[0]).text = "\n".join(lines)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)
