import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def corpus():
    folder = Path(os.environ.get("STEPSEAL_CORPUS", ROOT.parent / "shared" / "corpus"))
    assert (folder / "expected.json").is_file(), f"no corpus in {folder}; set STEPSEAL_CORPUS"
    return folder
