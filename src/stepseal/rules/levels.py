"""A class's `rules`: which findings fail, which warn and which are dropped."""

from collections.abc import Iterable, Mapping

from stepseal.rules import Finding
from stepseal.rules.catalogue import RULES

Chosen = Mapping[str, str]  # a rule's id -> its level


def level_of(rule: str, chosen: Chosen) -> str:
    return chosen.get(rule, RULES[rule].level)


def chosen_for(step: str, chosen: Chosen) -> dict[str, str]:
    """The choices that change this step's result. Only these are hashed into its entry."""
    return {
        rule: level
        for rule, level in sorted(chosen.items())
        if RULES[rule].step == step and level != RULES[rule].level
    }


def at_level(level: str, findings: Iterable[Finding], chosen: Chosen) -> list[Finding]:
    return [finding for finding in findings if level_of(finding.rule, chosen) == level]
