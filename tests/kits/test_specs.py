"""Specs as people save them."""

import pytest
from support.kits import KitWorld, block

from stepseal.errors import StepsealError
from stepseal.sources.specs import digest_spec, parse_spec

SPEC = """\
{
  "format": 1,
  "generator": "block",
  "note": "Größe 😀",
  "values": {
    "size.0": 1.5,
    "size.1": 2
  }
}
"""


def digest(data):
    return digest_spec(parse_spec(data, "a.json"), "a.json")


@pytest.mark.parametrize(
    "data",
    [
        SPEC.encode("utf-8-sig"),
        SPEC.encode("utf-16"),
        b"\xfe\xff" + SPEC.encode("utf-16-be"),
        SPEC.replace("\n", "\r\n").encode(),
        SPEC.replace("  ", "\t").encode(),
        SPEC.replace(": 2\n", ": 2.0,\n").encode(),
        SPEC.replace("1.5", "15e-1").encode(),
        SPEC.replace('"note"', '"base": null, "schema": null, "date"').encode(),
        SPEC.replace('"note"', '"$schema"').encode(),
    ],
)
def test_how_it_is_saved_changes_nothing(data):
    assert digest(data) == digest(SPEC.encode())


def test_a_value_changes_the_digest():
    assert digest(SPEC.replace("1.5", "1.6").encode()) != digest(SPEC.encode())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SPEC.replace("generator", "genrator"), "a.json:3: .*did you mean generator?"),
        (SPEC.replace("size.1", "size.0"), "a.json:7: .*size.0 is repeated .first on line 6"),
        (SPEC.replace('"format": 1', '"format": 2'), "a.json:2: .*a newer stepseal"),
        (SPEC.replace('"block",', '"block"'), "a.json:[34]: "),
        (SPEC.replace('"generator": "block",', ""), "generator is missing"),
        (SPEC.replace('  "note"', '  // Wide.\n  "note"'), "a.json:4: is not JSON .*comments in"),
        (SPEC[:60], r"a.json:\d+: "),
        ("", "a.json: is empty"),
        ("[1]", "expected keys and values"),
    ],
)
def test_a_broken_spec_names_its_line(text, words):
    with pytest.raises(StepsealError, match=words):
        digest(text.encode())


def test_step_1_names_each_faulty_line(tmp_path):
    world = KitWorld(tmp_path).kit("block", block())
    specs = {
        "misspelt": (SPEC.replace("size.1", "sise.1"), ":7: the kit has no knob sise.1; did you"),
        "large": (SPEC.replace("1.5", "9"), ":6: size.0 is 9, and must be a number from 0.5 to 4"),
        "nested": (SPEC.replace('"size.0": 1.5', '"size": [\n0]'), ":7: size.0 is 0"),
        "nan": (SPEC.replace("1.5", "NaN"), ":6: "),
        "based": (SPEC.replace('"note"', '"base"'), ":4: the kit has no base"),
        "lost": (SPEC.replace("block", "blok"), ": there is no kit blok in kernels/kits; did you"),
    }
    for name, (text, _) in specs.items():
        world.generated(name, "block").write(f"specs/{name}.json", text.encode("utf-16"))
    failures = world.failures()
    assert failures.keys() == {(name, 1) for name in specs}
    for name, (_, words) in specs.items():
        assert f"specs/{name}.json{words}" in failures[name, 1]
