import json
import site
import sys
from pathlib import Path

import pytest
from support.tiers import move_home, write

from stepseal import process


@pytest.fixture
def real(tmp_path, monkeypatch):
    return move_home(monkeypatch, tmp_path / "real home")


def variables(tmp_path):
    argv = ["python", "-S", "-c", "import json, os; print(json.dumps(dict(os.environ)))"]
    return json.loads(process.run(argv, cwd=tmp_path, home=tmp_path / "home").output)


def test_every_user_folder_moves_and_exists(tmp_path, real, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(real / "data"))
    seen = variables(tmp_path)
    xdg = [f"XDG_{kind}_HOME" for kind in ("DATA", "CONFIG", "CACHE", "STATE")]
    for name in ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", *xdg]:
        assert Path(seen[name]).is_relative_to(tmp_path / "home") and Path(seen[name]).is_dir()
    assert not any(real.iterdir())


def test_toolchains_keep_their_homes(tmp_path, real, monkeypatch):
    for name in ("RUSTUP_HOME", "XAUTHORITY", "GOPATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CARGO_HOME", "chosen")
    write(real, {".rustup/settings.toml": "", ".cargo/env": "", ".Xauthority": ""})
    seen = variables(tmp_path)
    assert seen["RUSTUP_HOME"] == str(real / ".rustup")
    assert seen["XAUTHORITY"] == str(real / ".Xauthority")
    assert seen["CARGO_HOME"] == "chosen" and "GOPATH" not in seen
    assert seen["PYTHONUSERBASE"] == site.getuserbase()


@pytest.mark.skipif(sys.platform == "win32", reason="git spells paths its own way there")
def test_git_reads_the_real_configuration_and_writes_to_the_new(tmp_path, real):
    files = {
        ".gitconfig": """
            [user]
              name = tester
            [include]
              path = ~/more
            [includeIf "gitdir:~/work/"]
              path = at-work
            """,
        "more": "[a]\nb = included",
        "at-work": "[a]\nc = conditional",
        ".config/git/config": "[a]\nd = xdg",
        ".config/git/ignore": "*.bak",
        "work/game/x.bak": "",
    }
    write(real, files)

    def git(*words):
        finished = process.run(["git", *words], cwd=real / "work/game", home=tmp_path / "home")
        return finished.output.strip()

    git("init", "-q")
    values = [git("config", key) for key in ("user.name", "a.b", "a.c", "a.d")]
    assert values == ["tester", "included", "conditional", "xdg"]
    assert git("check-ignore", "x.bak") == "x.bak"
    git("config", "--global", "user.name", "overwritten")
    assert b"overwritten" not in (real / ".gitconfig").read_bytes()
