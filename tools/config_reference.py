"""Rewrite the reference at the end of docs/config.md from the config's classes."""

from pathlib import Path

from bkstealth.server.config.dump import reference_tables

MARKER = "<!-- tools/config_reference.py writes the rest of this page. -->\n\n"

page = Path(__file__).parents[1] / "docs" / "config.md"
prose = page.read_text("utf-8").partition(MARKER)[0]
page.write_text(prose + MARKER + reference_tables(), "utf-8")
