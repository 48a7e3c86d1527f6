"""Ally lists, and the names that a server has seen, in SQLite."""

import logging
import sqlite3
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from pathlib import Path

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import MAX_KNOWN_NAMES

SCHEMA_VERSION = 1
DATABASE_NAME = "allies.sqlite3"

_RETRY_SECONDS = 5.0
_SCHEMA = f"""
BEGIN;
CREATE TABLE players (
    name TEXT PRIMARY KEY COLLATE NOCASE
);
CREATE TABLE allies (
    owner TEXT NOT NULL COLLATE NOCASE,
    ally TEXT NOT NULL COLLATE NOCASE,
    UNIQUE (owner, ally)
);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
# A replaced row gets a new rowid, so rowids run from the longest absent to the latest seen.
_REMEMBER = "INSERT OR REPLACE INTO players (name) VALUES (?)"
_FORGET_OLDEST = """
DELETE FROM players
WHERE rowid NOT IN (SELECT rowid FROM players ORDER BY rowid DESC LIMIT ?)
  AND name NOT IN (SELECT owner FROM allies UNION SELECT ally FROM allies)
"""

_log = logging.getLogger(__name__)


class AllyStore:
    """One server's hold on a data folder. Writes are made by a thread, several to a commit."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_NAME
        with ExitStack() as stack:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(closing(_lock(folder)))
                self._database = sqlite3.connect(self.path, check_same_thread=False)
                stack.enter_context(closing(self._database))
                self._prepare()
                self.lists = self._read()
                """Every known name with its list, as they were when the store was opened."""
            except OSError as error:
                raise InputError(
                    f"{folder}: cannot keep data there ({error.strerror}). "
                    "Choose a folder with --data DIR, or store nothing with --ephemeral."
                ) from None
            except sqlite3.Error as error:
                raise InputError(f"{self.path}: cannot use it ({error}).") from None
            self._open_files = stack.pop_all()
        self._changed = threading.Condition()
        self._names: dict[str, None] = {}
        self._unsaved: dict[str, tuple[str, ...]] = {}
        self._next_commit: Future[None] = Future()
        self._due = False
        self._closing = False
        self._failure: str | None = None
        self._thread = threading.Thread(target=self._run, name="storage", daemon=True)
        self._thread.start()

    def remember(self, name: str) -> None:
        """Note that this name has joined."""
        with self._changed:
            self._names[name] = None
            self._due = True
            self._changed.notify()

    def save(self, name: str, allies: Sequence[str]) -> "Future[None]":
        """Replace a list. The future ends once that is on disk, or with InputError."""
        with self._changed:
            self._unsaved[name] = tuple(allies)
            self._due = True
            self._changed.notify()
            return self._next_commit

    def close(self) -> None:
        """Write what is left and let go of the folder. Raises InputError if a list is lost."""
        with self._changed:
            self._closing = self._due = True
            self._changed.notify()
        self._thread.join()
        self._open_files.close()
        if self._unsaved:
            raise InputError(f"{self.path}: some ally lists were not saved ({self._failure}).")

    def _prepare(self) -> None:
        database = self._database
        (version,) = database.execute("PRAGMA user_version").fetchone()
        is_empty = database.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)
        if not is_empty and version != SCHEMA_VERSION:
            raise InputError(
                f"{self.path}: its schema is version {version}, and this release reads "
                f"version {SCHEMA_VERSION}. Choose another folder with --data."
            )
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
        if is_empty:
            database.executescript(_SCHEMA)
        with database:
            database.execute(_FORGET_OLDEST, (MAX_KNOWN_NAMES,))

    def _read(self) -> dict[str, tuple[str, ...]]:
        rows = self._database.execute(
            "SELECT name, ally FROM players LEFT JOIN allies ON owner = name ORDER BY allies.rowid"
        )
        lists: dict[str, tuple[str, ...]] = {}
        for name, ally in rows:
            lists[name] = (*lists.get(name, ()), ally) if ally else ()
        return lists

    def _run(self) -> None:
        last = False
        while not last:
            with self._changed:
                self._changed.wait_for(lambda: self._due, _RETRY_SECONDS if self._failure else None)
                names, lists, commit = self._names, self._unsaved, self._next_commit
                self._names, self._unsaved, self._next_commit = {}, {}, Future()
                self._due, last = False, self._closing
            try:
                self._write(names, lists)
            except sqlite3.Error as error:
                with self._changed:
                    self._names, self._unsaved = names | self._names, lists | self._unsaved
                if self._failure is None:
                    _log.error("%s: cannot write (%s). Will keep trying.", self.path, error)
                self._failure = str(error)
                text = f"The server could not save the change ({error}), so a restart may undo it."
                commit.set_exception(InputError(text))
            else:
                if self._failure is not None:
                    _log.info("%s: writing works again, and nothing was lost.", self.path)
                self._failure = None
                commit.set_result(None)

    def _write(self, names: dict[str, None], lists: dict[str, tuple[str, ...]]) -> None:
        with self._database as database:
            database.executemany(_REMEMBER, [(name,) for name in names])
            for owner, allies in lists.items():
                mentioned = [(name,) for name in (owner, *allies)]
                database.executemany("INSERT OR IGNORE INTO players VALUES (?)", mentioned)
                database.execute("DELETE FROM allies WHERE owner = ?", (owner,))
                rows = [(owner, ally) for ally in allies]
                database.executemany("INSERT OR IGNORE INTO allies VALUES (?, ?)", rows)


def _lock(folder: Path) -> sqlite3.Connection:
    """An open transaction on an empty database: a portable lock that dies with the process."""
    lock = sqlite3.connect(folder / "server.lock", timeout=0, check_same_thread=False)
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise InputError(
            f"{folder}: another server is using this data folder. "
            "Stop it, or give this one --data DIR or --ephemeral."
        ) from None
    return lock
