"""Ways to tell whether a changed value is looser. A value that is not set is None."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

Test = Callable[[Any, Any], bool]  # (before, after), which differ -> whether after is looser
# A test, or a table of rules by key, in which ANY stands for a name that the user chooses.
Rule = Test | Mapping[str, Any]
ANY = "*"


class Loosening(NamedTuple):
    where: str
    before: Any
    after: Any


class Entity(dict[str, Any]):
    """The rules of something that only adds demands: a new one passes, and a lost one doesn't."""


def loosenings_in(where: str, before: Any, after: Any, rule: Rule) -> Iterator[Loosening]:
    """A change to a key that has no rule counts as a loosening."""
    if before == after or (isinstance(rule, Entity) and before is None):
        return
    if callable(rule):
        if rule(before, after):
            yield Loosening(where, before, after)
    elif isinstance(rule, Entity) and after is None:
        yield Loosening(where, before, None)
    else:
        before, after = before or {}, after or {}
        for key in before | after:
            inner = rule.get(key, rule.get(ANY, changed))
            place = f"{where}.{key}".removeprefix(".")
            yield from loosenings_in(place, before.get(key), after.get(key), inner)


def harmless(before: Any, after: Any) -> bool:
    return False


def changed(before: Any, after: Any) -> bool:
    return True


def changed_from(default: Any) -> Test:
    return lambda before, after: _or(before, default) != _or(after, default)


def changed_once_set(before: Any, after: Any) -> bool:
    return before is not None


def raised(default: float = float("inf")) -> Test:
    return lambda before, after: _or(after, default) > _or(before, default)


def lowered(default: float = float("-inf")) -> Test:
    return lambda before, after: _or(after, default) < _or(before, default)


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


def lost(normal: Callable[[Any], Any] = lambda item: item) -> Test:
    def test(before: Any, after: Any) -> bool:
        left = [normal(item) for item in after or ()]
        return any(normal(item) not in left for item in before or ())

    return test


def gained(before: Any, after: Any) -> bool:
    return lost()(after, before)


def narrowed(normal: Callable[[Any], Any] = lambda item: item) -> Test:
    """For a list that stands for everything when it is not set."""
    return lambda before, after: after is not None and (not before or lost(normal)(before, after))


def widened(before: Any, after: Any) -> bool:
    """For a list that allows everything when it is not set."""
    return before is not None and (after is None or gained(before, after))


def unpinned(before: Any, after: Any) -> bool:
    """4.3.1 is within the pin 4.3, and 4.2 or 4 is not."""
    return before is not None and not f"{after}.".startswith(before.rstrip(".") + ".")


def _or(value: Any, default: Any) -> Any:
    return default if value is None else value
