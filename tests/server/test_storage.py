import sqlite3
from contextlib import closing

import pytest

from bkstealth.protocol.errors import InputError
from bkstealth.server import storage
from bkstealth.server.storage import AllyStore


def reopened(folder):
    with closing(AllyStore(folder)) as store:
        return store.lists


def test_lists_and_names_outlive_the_store(tmp_path):
    folder = tmp_path / "mes données"
    with closing(AllyStore(folder)) as store:
        store.remember("bob")
        store.save("alice", ["bob"])
        store.save("alice", ["zed", "o'--;", "bob"])
        store.remember("Alice")
    assert reopened(folder) == {"Alice": ("zed", "o'--;", "bob"), "bob": (), "zed": (), "o'--;": ()}


def test_a_finished_write_is_visible_to_another_reader(tmp_path):
    with closing(AllyStore(tmp_path)) as store, closing(sqlite3.connect(store.path)) as reader:
        store.save("alice", ["bob"]).result(timeout=30)
        assert reader.execute("SELECT * FROM allies").fetchall() == [("alice", "bob")]
        assert reader.execute("PRAGMA user_version").fetchone() == (1,)


def test_a_second_server_is_refused_until_the_first_lets_go(tmp_path):
    with closing(AllyStore(tmp_path)), pytest.raises(InputError, match="another server"):
        AllyStore(tmp_path)
    assert reopened(tmp_path) == {}


def test_a_newer_or_foreign_file_is_left_untouched(tmp_path):
    path = tmp_path / storage.DATABASE_NAME
    with closing(sqlite3.connect(path)) as database:
        database.executescript("CREATE TABLE later (x); PRAGMA user_version = 2;")
    for content, cause in ((path.read_bytes(), "version 2"), (b"my notes" * 99, "not a database")):
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            AllyStore(tmp_path)
        assert path.read_bytes() == content


def test_a_file_is_no_data_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot keep data there .* --ephemeral"):
        AllyStore(tmp_path / "file")


def fill_the_disk(store):
    """SQLite's page limit fails a write with the same error as a full disk."""
    store._database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(InputError, match="disk is full"):
        store.save("alice", [f"friend_{number}" for number in range(256)]).result(timeout=30)


def test_a_write_that_a_full_disk_refused_is_made_when_there_is_room(tmp_path):
    with closing(AllyStore(tmp_path)) as store:
        fill_the_disk(store)
        store._database.execute("PRAGMA max_page_count = 1000")
    assert len(reopened(tmp_path)["alice"]) == 256


def test_closing_on_a_full_disk_says_what_is_lost(tmp_path):
    store = AllyStore(tmp_path)
    fill_the_disk(store)
    with pytest.raises(InputError, match="not saved"):
        store.close()


def test_only_the_longest_absent_unlisted_names_are_forgotten(tmp_path, monkeypatch):
    with closing(AllyStore(tmp_path)) as store:
        store.save("owner", ["listed"]).result(timeout=30)
        for name in ("old", "newer", "newest"):
            store.remember(name)
    monkeypatch.setattr(storage, "MAX_KNOWN_NAMES", 2)
    assert set(reopened(tmp_path)) == {"owner", "listed", "newer", "newest"}
