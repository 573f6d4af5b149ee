import hashlib
import os
import sys
from pathlib import Path

from stepseal import render
from stepseal.build import compiled_code
from stepseal.build.compiled_code import cache_elsewhere, must_compile
from stepseal.policy.project import Project


def test_an_old_index_of_the_same_source_needs_no_compiling(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    source = Path(render.__file__).with_name("raster.py").read_bytes()
    index = tmp_path / "render" / "raster.draw-1.py{}{}.nbi".format(*sys.version_info)
    index.parent.mkdir()
    for compiled, expected in ((source, False), (b"an earlier release", True)):
        index.write_bytes(hashlib.sha256(compiled).digest())
        os.utime(index, (0, 0))
        assert must_compile(Project(tmp_path, {})) is expected


def test_the_code_goes_to_the_first_place_that_can_be_written(tmp_path, monkeypatch):
    project, blocked = Project(tmp_path, {}), tmp_path / "a file"
    blocked.write_bytes(b"")  # nobody can make a folder under it, not even root
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)

    def place(install, users):
        monkeypatch.setattr(compiled_code, "_BESIDE_SOURCE", install / "__pycache__")
        for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
            monkeypatch.setenv(name, str(users))
        return cache_elsewhere(project)

    assert place(tmp_path / "install", tmp_path / "user") is None
    assert place(blocked, tmp_path / "user").is_relative_to(tmp_path / "user")
    assert place(blocked, blocked).is_relative_to(project.cache_dir)
