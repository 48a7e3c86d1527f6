import csv
import io
import json
from html.parser import HTMLParser
from pathlib import Path

import attrs

from bkstealth.scenarios.lab.exports import as_csv, as_json
from bkstealth.scenarios.lab.page import as_html
from bkstealth.scenarios.lab.plans import Request, plan_match, plan_sweep
from bkstealth.scenarios.lab.summary import summarise
from bkstealth.scenarios.lab.tables import print_tables
from support.batches import RING, SWING, play, write_bot

FORMULA, MARKUP = "=1+$a_{$[red]", "<script>&lt;"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data.strip())


def odd_names():
    Path("ring.toml").write_text(RING.replace("The ring", r"\u001b[2J<b>:smile:[/x]"))
    bots = write_bot(FORMULA, SWING), write_bot(MARKUP, "raise ValueError('<img src=x>')")
    job = plan_match(Request(bots, "ring.toml", games=2))
    return summarise(job, play(job))


def test_names_stay_text_in_the_terminal(capsys):
    print_tables(odd_names())
    out = capsys.readouterr().out
    assert FORMULA in out
    assert MARKUP in out
    assert "\x1b" not in out
    assert "[2J<b>:smile:[/x]" in out


def test_names_stay_text_in_a_spreadsheet():
    rows = list(csv.DictReader(io.StringIO(as_csv(odd_names()))))
    assert [(row["seed"], row["winner"]) for row in rows] == [(s, f"'{FORMULA}") for s in "01"]


def test_names_stay_text_in_the_page_and_its_plots_and_nothing_is_fetched():
    text = as_html(odd_names())
    page = Page(text)
    assert not {"script", "img", "b", "link"} & set(page.tags)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    first_plot = Page(text[text.index("<svg") : text.index("</svg>")])
    assert {FORMULA, MARKUP} <= set(first_plot.texts)
    assert any("<img src=x>" in words for words in page.texts)


def test_json_has_each_game_and_the_standings():
    document = json.loads(as_json(odd_names()))
    assert list(document["games"][0])[:4] == ["seed", "winner", "ticks", "hash"]
    best = document["standings"][0]
    assert (best["name"], best["wins"], best["interval"][1]) == (FORMULA, 2, 1)
    assert document["standings"][1]["forfeits"] == 2


def test_a_page_of_ten_thousand_games_stays_small():
    request = Request((write_bot("swing", SWING), "idle"), "ring.toml")
    job = plan_sweep(request, ["tier4.crit_damage=1:5:1"])
    played = play(job)
    more = [
        attrs.evolve(
            game, seed=seed, tracks=[], deaths=[(seed % 120 / 10, 1, seed % 97 / 8, "idle")]
        )
        for seed in range(1, 2000)
        for game in played
    ]
    text = as_html(summarise(attrs.evolve(job, seeds=range(2000)), played + more))
    assert len(text) < 600_000
    assert {"10,000", "tier4.crit_damage", "Stealth 4"} <= set(Page(text).texts)


def printed(job, capsys):
    print_tables(summarise(job, play(job)))
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_a_sweeps_notes_have_a_line_each(capsys):
    job = plan_sweep(Request(("idle", "idle"), "ring.toml"), ["world.light=0,15"])
    assert printed(job, capsys)[-2] == "Change is in points against 0, on the same seeds."


def test_a_single_game_says_who_won(capsys):
    job = plan_match(Request((write_bot("swing", SWING), "idle"), "ring.toml"))
    assert printed(job, capsys)[-1] == "swing won after 0.1 s (elimination)."


def test_a_team_game_shows_each_bots_wins_in_each_role(capsys):
    teams = RING.replace('"first"', '"first"\nteam = "armed"')
    Path("ring.toml").write_text(teams.replace('"second"', '"second"\nteam = "bare"'))
    job = plan_match(Request((write_bot("swing", SWING), "idle"), "ring.toml", games=4))
    lines = printed(job, capsys)
    assert lines[-4] == "Bot Won as armed Won as bare"
    assert lines[-2:] == ["swing 2 of 2 0 of 2", "idle 0 of 2 0 of 2"]
