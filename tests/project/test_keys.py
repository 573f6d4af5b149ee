"""One declaration gives a key its default, its schema, its messages and its looser direction."""

from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from jsonschema import Draft202012Validator
from msgspec import Meta

from stepseal.errors import UsageError
from stepseal.policy.json_schema import misfit, schema_of
from stepseal.policy.keys import (
    Count,
    Key,
    Positive,
    Requirement,
    Section,
    Shorthand,
    Text,
    closed,
    section_from,
)
from stepseal.policy.looser import loosenings_in, lost, raised, rules_of
from stepseal.policy.typed_yaml import read_typed


class Probe(Requirement, frozen=True):
    retries: Annotated[Count, Key("How often it is repeated.", raised)] = 2
    seconds: Positive | None = None


@closed
class Hashed(TypedDict, total=False):
    error: Annotated[float, Key("The most error.", raised, default=0.5)]


class Lab(Section, frozen=True):
    """A made-up section."""

    tags: Annotated[
        tuple[Text, ...], Key("Its tags.", lost, shorthand=Shorthand(Text, lambda tag: [tag]))
    ] = ()
    probe: Probe | None = None
    hashed: Hashed = Hashed()


class Stored(TypedDict):
    format: Literal[1]
    author: Annotated[str | None, Meta(description="Who made it.")]
    pair: NotRequired[tuple[Positive, Positive]]


def read(text):
    return section_from(Lab, read_typed(text, schema_of(Lab), "lab.yaml"))


def test_a_section_has_its_defaults_and_keeps_values_as_typed():
    lab = read("tags: no\nprobe: {seconds: 1}\nhashed:")
    assert lab == Lab(tags=("no",), probe=Probe(retries=2, seconds=1), hashed={})
    assert type(lab.probe.seconds) is int


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tags: a\nprobe: {retries: -1}", "lab.yaml:2: probe.retries: expected at least 0"),
        ("probe: {seconds: null}", "lab.yaml:1: probe.seconds: expected a number"),
        ("hashed: {eror: 1}", "unknown key eror; did you mean error"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


def test_the_help_gives_the_default():
    retries = schema_of(Probe)["properties"]["retries"]
    assert (retries["default"], retries["description"]) == (
        2,
        "How often it is repeated. By default 2.",
    )


@pytest.mark.parametrize(
    ("before", "after", "places"),
    [
        ({"probe": {}}, {"probe": {"retries": 3}}, ["probe.retries"]),
        ({"probe": {"retries": 1}}, {"probe": {}}, ["probe.retries"]),
        ({"probe": {"retries": 2}}, {"probe": {}}, []),
        ({}, {"probe": {"retries": 9}}, []),
        ({"probe": {}}, {}, ["probe"]),
        ({}, {"hashed": {"error": 0.6}}, ["hashed.error"]),
        ({}, {"hashed": {"error": 0.4}}, []),
        ({"tags": "ab"}, {"tags": ["ab"]}, []),
        ({"tags": ["a", "b"]}, {"tags": "ab"}, ["tags"]),
        # It declares no direction, so both count.
        ({"probe": {"seconds": 1}}, {"probe": {"seconds": 2}}, ["probe.seconds"]),
        ({"probe": {"seconds": 2}}, {"probe": {"seconds": 1}}, ["probe.seconds"]),
    ],
)
def test_loosenings_follow_from_the_declaration(before, after, places):
    assert [each.where for each in loosenings_in("", before, after, rules_of(Lab))] == places


@pytest.mark.parametrize(
    ("change", "fits"),
    [
        ({}, True),
        ({"author": None, "pair": [1, 2.5], "from_a_later_release": 1}, True),
        ({"format": 2}, False),
        ({"format": True}, False),
        ({"author": 1}, False),
        ({"pair": [1]}, False),
        ({"pair": [1, 0]}, False),
    ],
)
def test_the_check_and_the_published_schema_agree(change, fits):
    value = {"format": 1, "author": "WHO"} | change
    assert Draft202012Validator(schema_of(Stored)).is_valid(value) is fits
    assert (misfit(value, Stored) is None) is fits


def test_a_broken_character_in_a_key_is_a_misfit():
    assert misfit({"\ud800": 1}, Lab)
