import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stepseal.storage.digests import canonical_json, digest_json, json_has_digest

_ROUNDED = st.floats(-1e3, 1e3).map(lambda value: round(value, 6))
_LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | _ROUNDED | st.text()
_VALUES = st.recursive(
    _LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=5
)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(_VALUES)
@example([-0.0, 1.0, 0.5, 1e-6, 0.0001, "\x7f\x1f\n/"])
@example([-0.0, 1.0, 0.5, 0.0001, "\x7f\x1f\n/"])
@example([2**53 - 1, 2.0**53, 123456789012345.0])
@example(2**53)
@example({1: 2})
@example({"a": [None, float("nan")], "b": -(2**53), "c": 1e-5, "d": 1e15, "e": 1e16})
@example([1e-5, 1.5e-5, 1e15, "1234567890123456"])
def test_it_is_what_the_reference_writes(value):
    try:
        expected = rfc8785.dumps(value)
    except ValueError:
        with pytest.raises(ValueError):
            canonical_json(value)
    else:
        assert canonical_json(value) == expected
        assert json_has_digest(value, digest_json(value))
        assert not json_has_digest([value], digest_json(value))


@pytest.mark.parametrize("number", ["nan", "inf"])
def test_no_number_passes_for_a_null(number):
    assert not json_has_digest({"cap": float(number)}, digest_json({"cap": None}))
