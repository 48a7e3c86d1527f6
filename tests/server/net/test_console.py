import logging
from contextlib import closing

from bkstealth.server.net import console
from bkstealth.server.net.console import Printer


def record(text, level=logging.INFO, logger="test"):
    return logging.LogRecord(logger, level, "", 0, text, (), None)


def test_a_flood_of_log_lines_is_counted_and_warnings_still_show(capfd, monkeypatch):
    monkeypatch.setattr(console.time, "monotonic", lambda: 0.0)
    with closing(Printer()) as printer:
        for _ in range(600):
            printer.handle(record("joined"))
        printer.handle(record("disk full", logging.ERROR))
    *joins, left_out, error = capfd.readouterr().err.splitlines()
    assert (len(joins), left_out) == (500, "(100 lines left out)")
    assert error.endswith("ERROR disk full")


def test_a_flood_on_one_logger_hides_nothing_of_another(capfd):
    with closing(Printer()) as printer:
        for _ in range(600):
            printer.handle(record("spam", logger="chat"))
        printer.handle(record("alice left"))
    assert capfd.readouterr().err.endswith("alice left\n")


def test_printed_text_cannot_drive_the_terminal(capfd):
    with closing(Printer()) as printer:
        printer.say("one\x1b[2J\rtwo\nthree")
    assert capfd.readouterr().out == "one\ufffd[2J\ufffdtwo\nthree\n"
