import pytest

from support.batches import RING


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A user's working folder, with `ring.toml` in it and journals of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BKSTEALTH_BATCHES", str(tmp_path / "batches"))
    (tmp_path / "ring.toml").write_text(RING)
    return tmp_path
