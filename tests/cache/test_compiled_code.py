import hashlib
import os
import sys
from pathlib import Path

from stepseal import render
from stepseal.project.policy import Project
from stepseal.steps.compiled_code import must_compile


def test_an_old_index_of_the_same_source_needs_no_compiling(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    source = Path(render.__file__).with_name("raster.py").read_bytes()
    index = tmp_path / "render" / "raster.draw-1.py{}{}.nbi".format(*sys.version_info)
    index.parent.mkdir()
    for compiled, expected in ((source, False), (b"an earlier release", True)):
        index.write_bytes(hashlib.sha256(compiled).digest())
        os.utime(index, (0, 0))
        assert must_compile(Project(tmp_path, {})) is expected
