"""How a key is declared, and how declarations are read back."""

from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    NamedTuple,
    NotRequired,
    Required,
    TypeGuard,
    TypeVar,
    Union,
    get_args,
    get_origin,
    is_typeddict,
)

import msgspec
from msgspec import Meta

T = TypeVar("T")

Text = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0)]
PositiveInt = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
NotNegative = Annotated[float, Meta(ge=0)]
Words = Annotated[list[str], Meta(min_length=1)]

# (before, after), which differ -> whether after is looser. An unset value is its default, or None.
Test = Callable[[Any, Any], bool]
# A test, or a table of rules by key.
Rule = Test | Mapping[str, Any]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A mapping with fixed keys. A default of None means "not set"; null can't be typed."""


class Requirement(Section, frozen=True):
    """A section that only asks for more: adding one is no loosening, and removing one is."""


def closed(typed_dict: T) -> T:
    """Marks a TypedDict whose schema refuses other keys."""
    setattr(typed_dict, "__closed__", True)  # noqa: B010
    return typed_dict


class Shorthand(NamedTuple):
    """A shorter form in which a value may be typed."""

    type: Any
    expand: Callable[[Any], Any]


class Key:
    """What a key means. With no `looser`, a section's own keys decide, or else any change is."""

    def __init__(
        self,
        help: str = "",
        looser: Rule | None = None,
        *,
        default: Any = None,  # for a TypedDict, which has no defaults of its own
        required: bool = False,  # in the file, although the class has a default
        shorthand: Shorthand | None = None,
    ) -> None:
        self.help, self.looser, self.default = help, looser, default
        self.required, self.shorthand = required, shorthand

    def expanded(self, value: Any) -> Any:
        if self.shorthand is None:
            return value
        short, _ = unwrap(self.shorthand.type)
        is_short = isinstance(value, get_origin(short) or short)
        return self.shorthand.expand(value) if is_short else value


class Field(NamedTuple):
    attribute: str
    type: Any  # with its annotations
    key: Key
    default: Any
    required: bool


_PLAIN = Key()


def unwrap(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    """The bare type and its annotations, innermost first."""
    notes: tuple[Any, ...] = ()
    while (origin := get_origin(kind)) in (Annotated, Required, NotRequired):
        if origin is Annotated:
            notes = kind.__metadata__ + notes
        kind = kind.__origin__ if origin is Annotated else kind.__args__[0]
    return kind, notes


def members(kind: Any) -> tuple[Any, ...]:
    """The members of a union, or the type alone."""
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def when_set(kind: Any) -> Any:
    """The bare type of a value that is not None."""
    kinds = [each for each in members(unwrap(kind)[0]) if each is not NoneType]
    return unwrap(kinds[0])[0] if len(kinds) == 1 else Any


def is_struct(kind: Any) -> TypeGuard[type[msgspec.Struct]]:
    return isinstance(kind, msgspec.StructMeta)


def has_fields(kind: Any) -> bool:
    return is_struct(kind) or is_typeddict(kind)


@cache
def fields_of(kind: Any) -> dict[str, Field]:
    """The keys of a Struct or a TypedDict, by their names in the file."""
    fields = {}
    if is_struct(kind):
        for each in msgspec.structs.fields(kind):
            key, make = _key_of(each.type), each.default_factory
            default = None if each.required else make() if callable(make) else each.default
            required = each.required or key.required
            fields[each.encode_name] = Field(each.name, each.type, key, default, required)
    else:
        for name, hint in kind.__annotations__.items():
            key = _key_of(hint)
            fields[name] = Field(name, hint, key, key.default, name in kind.__required_keys__)
    return fields


def _key_of(kind: Any) -> Key:
    return next((note for note in unwrap(kind)[1] if isinstance(note, Key)), _PLAIN)


def section_from(kind: type[T], typed: Mapping[str, Any]) -> T:
    """The section that checked values describe. Unlike msgspec.convert, this keeps 1 from
    becoming 1.0, which would change records."""
    return kind(**attributes_from(kind, typed))


def attributes_from(kind: Any, typed: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the typed values that `kind` declares, by attribute."""
    return {
        field.attribute: _converted(field.type, field.key.expanded(typed[name]))
        for name, field in fields_of(kind).items()
        if name in typed
    }


def _converted(kind: Any, value: Any) -> Any:
    kind = when_set(kind)
    origin = get_origin(kind)
    if is_struct(kind):
        return section_from(kind, value)
    if origin is dict:
        return {name: _converted(get_args(kind)[1], item) for name, item in value.items()}
    if origin in (list, tuple):
        return origin(_converted(get_args(kind)[0], item) for item in value)
    return value
