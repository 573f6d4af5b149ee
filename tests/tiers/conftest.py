import sys

import pytest
from support.tiers import move_home


@pytest.fixture(autouse=True)
def real_home(tmp_path, monkeypatch):
    """No test here may look at the folders of whoever runs it."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    return move_home(monkeypatch, tmp_path / "player")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "a game").mkdir()
    return tmp_path / "a game"
