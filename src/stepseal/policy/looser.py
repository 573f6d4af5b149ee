"""Which way is looser: the tests that keys declare, and the comparison that applies them."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, get_args, get_origin

import msgspec

from stepseal.policy.keys import (
    Field,
    Requirement,
    Rule,
    Test,
    fields_of,
    has_fields,
    when_set,
)
from stepseal.storage.paths import as_posix

ANY = "*"  # in a table of rules: any name that the user chooses


class Loosening(NamedTuple):
    """The values are as they were typed, since allowances sign them. An unset one is None."""

    where: str
    before: Any
    after: Any


class RequirementRules(dict[str, Any]):
    """The rules of a `Requirement`."""


def loosenings_in(where: str, before: Any, after: Any, rule: Rule) -> Iterator[Loosening]:
    """A change to a key that has no rule counts as a loosening."""
    if before == after or (isinstance(rule, RequirementRules) and before is None):
        return
    if callable(rule):
        if rule(before, after):
            yield Loosening(where, before, after)
    elif isinstance(rule, RequirementRules) and after is None:
        yield Loosening(where, before, None)
    else:
        before, after = before or {}, after or {}
        for key in before | after:
            inner = rule.get(key, rule.get(ANY, changed))
            place = f"{where}.{key}".removeprefix(".")
            yield from loosenings_in(place, before.get(key), after.get(key), inner)


def is_looser(before: Any, after: Any, rule: Rule) -> bool:
    return any(loosenings_in("", before, after, rule))


def rules_of(kind: Any, defaults: Mapping[str, Any] | None = None) -> Rule:
    """The rules that a type declares. `defaults` take the place of its own."""
    kind = when_set(kind)
    if has_fields(kind):
        table = RequirementRules if issubclass(kind, Requirement) else dict
        return table(
            (name, _rule_of(field, (defaults or {}).get(name, field.default)))
            for name, field in fields_of(kind).items()
        )
    if get_origin(kind) is dict and has_fields(get_args(kind)[1]):
        return {ANY: rules_of(get_args(kind)[1])}
    return changed


def _rule_of(field: Field, default: Any) -> Rule:
    rule = field.key.looser or rules_of(field.type, default if isinstance(default, dict) else None)
    if not callable(rule):
        return rule
    if isinstance(default, msgspec.Struct):
        default = {}
    elif isinstance(default, tuple):
        default = list(default)

    def test(before: Any, after: Any) -> bool:
        old, new = (default if v is None else field.key.expanded(v) for v in (before, after))
        return bool(old != new) and rule(old, new)

    return test


def path_of(typed: str) -> str:
    return as_posix(typed.strip())


def harmless(before: Any, after: Any) -> bool:
    return False


def compared_by_audit(before: Any, after: Any) -> bool:
    """For a key that takes more than its two values to judge: the audit does that."""
    return False


def changed(before: Any, after: Any) -> bool:
    return True


def changed_once_set(before: Any, after: Any) -> bool:
    return before is not None


def raised(before: float | None, after: float | None) -> bool:
    """An unset limit is no limit."""
    return (math.inf if after is None else after) > (math.inf if before is None else before)


def lowered(before: float | None, after: float | None) -> bool:
    return (-math.inf if after is None else after) < (-math.inf if before is None else before)


def each(test: Test) -> Test:
    """For vectors."""
    return lambda before, after: (
        before is not None and (after is None or any(map(test, before, after)))
    )


def switched_off(before: Any, after: Any) -> bool:
    return bool(before) and not after


def switched_on(before: Any, after: Any) -> bool:
    return switched_off(after, before)


def weaker(*order: Any) -> Test:
    """`order` goes from the weakest value to the strongest."""
    return lambda before, after: order.index(after) < order.index(before)


def lost(before: Any, after: Any, normal: Callable[[Any], Any] = lambda item: item) -> bool:
    left = [normal(item) for item in after or ()]
    return any(normal(item) not in left for item in before or ())


def lost_path(before: Any, after: Any) -> bool:
    return lost(before, after, path_of)


def gained(before: Any, after: Any) -> bool:
    return lost(after, before)


def narrowed(before: Any, after: Any) -> bool:
    """For a list that stands for everything when it is not set."""
    return after is not None and (not before or lost(before, after))


def widened(before: Any, after: Any) -> bool:
    """For a list that allows everything when it is not set."""
    return bool(before) and (not after or gained(before, after))


def unpinned(before: str | None, after: str | None) -> bool:
    """4.3.1 is within the pin 4.3, and 4.2 or 4 is not."""
    return before is not None and not f"{after}.".startswith(before.rstrip(".") + ".")


def forbids_less(before: str | None, after: str | None) -> bool:
    """For a regular expression, which is only sure to match more if it gains an alternative."""
    return before is not None and not f"{after}".startswith(f"{before}|")


def accepts_more(before: Any, after: Any) -> bool:
    """For a user's own JSON Schema."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return before not in (None, True, {}) and after is not False
    # Under these, naming one more property lets it in, or frees it from a rule.
    is_closed = bool({"additionalProperties", "unevaluatedProperties"} & before.keys())
    properties = {ANY: lambda old, new: is_closed if old is None else accepts_more(old, new)}
    try:
        return is_looser(before, after, _JSON_SCHEMA | {"properties": properties})
    except (TypeError, AttributeError):
        return True  # it is no valid schema, which the build will say


_JSON_SCHEMA: dict[str, Rule] = {
    **dict.fromkeys(("title", "description", "examples", "default", "$comment"), harmless),
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), lowered),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), raised),
    **dict.fromkeys(("type", "pattern", "const"), changed_once_set),
    **dict.fromkeys(("items", "additionalProperties"), accepts_more),
    "required": lost,
    "enum": lambda before, after: before is not None and (after is None or gained(before, after)),
}
