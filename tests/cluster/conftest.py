import pytest
from support.cluster import Farm


@pytest.fixture(scope="package")
def farm(tmp_path_factory):
    """The workers `east` and `west`. No test may leave it otherwise."""
    folder = tmp_path_factory.mktemp("farm")
    with Farm(folder, {"HOME": str(folder / "home"), "TOOL_VERSION": "1.0"}) as farm:
        yield farm.start("east", "west")
