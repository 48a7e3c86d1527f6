import re
from pathlib import Path

from bkstealth.protocol import limits


def test_the_manual_names_every_limit_and_no_other():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    named = {name for name in vars(limits) if name.isupper() and "_" in name}
    assert set(re.findall(r"`([A-Z]+_[A-Z_]+)`", page)) == named
