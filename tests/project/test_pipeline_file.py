import codecs

import pytest

from stepseal.errors import UsageError
from stepseal.policy.load import load_project, parse_project

CLEAN = """\
format: 1
install_to: game/models
classes:
  prop:
    kind: scenery
    triangles: {target: 2000, cap: 10000}
models:
  barrel:
    class: prop
    source: art/barrel.glb
    brief: A barrel.
    author: Zoë
    licence: CC0-1.0
    replaces: {nothing: The first.}
"""


def read(root, text):
    return parse_project(root, text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode("utf-16-le"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "---\n" + CLEAN + "...\n",
        CLEAN.replace("art/barrel", "art\\barrel").replace("game/models", "game\\models\\"),
        CLEAN.replace("art/barrel", "./art//barrel"),
        CLEAN.replace("10000", "10,000").replace("2000", "2,000"),
        CLEAN.replace("10000", "10_000"),
        CLEAN.replace("10000", '"10 000"'),
        CLEAN.replace("10000", "1e4"),
        CLEAN.replace("{target: 2000, cap: 10000}", "\n      target: 2000\n      cap: 10,000"),
        CLEAN.replace("licence", "license"),
        CLEAN.replace("    class: prop\n", "    <<: {class: prop}\n"),
        CLEAN + "packs:\ntiers:\n",
    ],
    ids=range(17),
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    project, clean = read(tmp_path, saved), read(tmp_path, CLEAN)
    assert project.models == clean.models
    assert project.install_to == "game/models"
    assert (project.classes["prop"].cap, project.models["barrel"].author) == (10000, "Zoë")


@pytest.mark.parametrize("name", ["no", "007", "1.10", "null", "on", "old barrel", "樽", "a=b"])
def test_a_name_stays_as_typed(tmp_path, name):
    assert list(read(tmp_path, CLEAN.replace("  barrel:", f"  {name}:")).models) == [name]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("triangles:", "trianlges:", 6, "did you mean triangles?"),
        ("install_to", "instal_to", 2, "did you mean install_to?"),
        ("    brief:", "    class: prop\n    brief:", 11, "class is repeated (first on line 9)"),
        ("class: prop", "class: prob", 9, "did you mean prop?"),
        ("scenery", "scenary", 5, "did you mean scenery?"),
        ("10000", ".nan", 6, "expected a number"),
        ("10000", "10.000", 6, "could be read two ways"),
        ("10000", "010", 6, "expected a number"),
        ("10000", "-5", 6, "at least 1"),
        ("10000", "9" * 30, 6, "too large"),
        ("format: 1", "format: 2", 1, "newer stepseal"),
        ("art/barrel.glb", "../barrel.glb", 10, "outside the project"),
        ("art/barrel.glb", "C:\\art\\barrel.glb", 10, "outside the project"),
        ("art/barrel.glb", '"art\\barrel.glb"', 10, "single quotes"),
        ("art/barrel.glb", "models/barrel/a.glb", 8, "where its built files go"),
        ("  barrel:", "  ../barrel:", 8, "rename it"),
        ("  barrel:", "  nul:", 8, "reserved on Windows"),
        ("game/models", "models/game", 2, "overlap"),
        ("game/models", ".", 2, "a folder of its own"),
        ("    kind", "\tkind", 5, "indent with spaces"),
        ("format: 1", "format:\xa01", 2, "no-break space on line 1"),
        ("    brief: A barrel.\n", "", 8, "brief is missing"),
        ("The first.", "First, and last.", 14, "quote a value that holds a comma"),
        ("{nothing: The first.}", "{model: barrel}", 14, "can't replace itself"),
        ("A barrel.", "!!python/object:os.getcwd {}", 11, "is not read"),
        ("classes:", "<<<<<<< HEAD\nclasses:", 3, "merge conflict"),
        ("scenery", "held", 8, "checked on its wearer"),
        ("    kind: scenery", "    kind: scenery\n    skip: [13]", 6, "unknown key skip"),
    ],
)
def test_a_fault_is_one_line_with_its_place_and_fix(tmp_path, old, new, line, words):
    with pytest.raises(UsageError) as caught:
        read(tmp_path, CLEAN.replace(old, new))
    message = str(caught.value)
    assert message.startswith(f"pipeline.yaml:{line}: ") and words in message
    assert "\n" not in message


def alias_bomb():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        (b"[1, 2]", "expected keys and values"),
        (CLEAN.encode("cp1252"), "line 12 is not UTF-8"),
        (b"format: 1\n\0\1\2", "control characters"),
        (alias_bomb(), "with its aliases"),
        ("format: &a [*a]", "no anchor"),
        ("format: " + "[" * 70 + "]" * 70, "nested over 64"),
        (CLEAN + "---\nformat: 1\n", "second document"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_policy_is_refused(tmp_path, data, words):
    with pytest.raises(UsageError, match=words):
        read(tmp_path, data)


def test_the_project_is_found_from_a_folder_inside_it(tmp_path):
    deep = tmp_path / "game" / "scenes"
    deep.mkdir(parents=True)
    with pytest.raises(UsageError, match="stepseal init"):
        load_project(deep)
    (tmp_path / "pipeline.yaml").write_bytes(b"format: 1")
    assert load_project(deep).root == tmp_path.resolve()
