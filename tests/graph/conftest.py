import pytest
from support.tiers import move_home, write


@pytest.fixture
def root(tmp_path, monkeypatch):
    move_home(monkeypatch, tmp_path / "home")
    write(tmp_path / "game", {"dodo.py": "from stepseal.dodo import DOIT_CONFIG, task_stepseal\n"})
    return tmp_path / "game"
