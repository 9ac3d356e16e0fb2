"""Named, typed values. Each is declared once, as `Annotated[type, Kind]` on a struct or a function."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from msgspec import NODEFAULT, Struct

from gloam.engine.kinds import TRUTHS, Kind, check_size
from gloam.engine.refusal import Message, Refusal, WayOut, quoted, refused_within
from gloam.engine.words import fold_word, pick

S = TypeVar("S", bound=Struct)

REMOVE = "remove"  # takes a row out, even one for which `false` is a value


class Param(Struct, frozen=True):
    name: str
    kind: Kind
    default: Any = msgspec.field(default_factory=lambda: NODEFAULT)

    @property
    def required(self) -> bool:
        return self.default is NODEFAULT

    def missing(self, within: str = "") -> Refusal:
        named, about = self.kind.named(within + self.name, "="), self.kind.help
        rest = f"{about and f' ({about})'}. It takes {self.kind.allowed()}."
        return Refusal("missing-value", "Give ", named, rest)


Params = Mapping[str, Param]


def by_name(params: Iterable[Param]) -> dict[str, Param]:
    return {param.name: param for param in params}


def _kind_in(annotation: object) -> Kind | None:
    return next((note for note in getattr(annotation, "__metadata__", ()) if isinstance(note, Kind)), None)


@lru_cache(maxsize=512)
def _struct_params(struct: Any) -> Params:
    fields = {field.name: field for field in msgspec.structs.fields(struct)}
    order = (name for owner in struct.__mro__ for name in getattr(owner, "__annotations__", ()))
    return by_name(
        Param(
            field.name, kind, field.default if field.default_factory is NODEFAULT else field.default_factory()
        )
        for field in (fields[name] for name in dict.fromkeys(order) if name in fields)
        if (kind := _kind_in(field.type))
    )


struct_params: Callable[[Any], Params] = _struct_params
"""A struct's declared fields, its own before those it inherits. One without a kind is private."""


def function_params(function: Callable[..., object]) -> Params:
    defaults = function.__kwdefaults__ or {}
    return by_name(
        Param(name, kind, defaults.get(name, NODEFAULT))
        for name, annotation in function.__annotations__.items()
        if (kind := _kind_in(annotation))
    )


def read_values(
    params: Params, given: Mapping[str, object], what: str, current: object = None, within: str = ""
) -> dict[str, Any]:
    values = {}
    for key, value in given.items():
        try:
            param = pick(key, params, what, prefix=False)
        except Refusal as refusal:
            raise refusal.within(within.rstrip(".")) if within else refusal from None
        if param.name in values:
            raise Refusal("bad-value", f"{within}{param.name} is given twice. Keep one.")
        values[param.name] = param.kind.read(value, within + param.name, getattr(current, param.name, None))
    return values


def with_parts_joined(params: Params, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """Turns `on_pass=1 on_fail=1d6` into `loss=1/1d6`."""
    for name, param in params.items():
        if not param.kind.parts:
            continue
        keys = {fold_word(key): key for key in given}
        if found := [keys[part] for part in map(fold_word, param.kind.parts) if part in keys]:
            if len(found) < len(param.kind.parts) or fold_word(name) in keys:
                either = Message.naming("Give either {}, or both {} and {}.", name, *param.kind.parts)
                raise Refusal("missing-value", either)
            rest = {key: value for key, value in given.items() if key not in found}
            given = {name: "/".join(str(given[key]) for key in found), **rest}
    return given


def with_defaults(params: Params, values: Mapping[str, Any], within: str = "") -> dict[str, Any]:
    filled = {}
    for name, param in params.items():
        filled[name] = value = values.get(name, param.default)
        if value is NODEFAULT:
            raise param.missing(within)
    return filled


def overlay(current: S, given: Mapping[str, object], within: str = "") -> S:
    values = read_values(struct_params(type(current)), given, "setting", current, within)
    return msgspec.structs.replace(current, **values)


def plain_values(struct: Struct) -> dict[str, Any]:
    return {
        name: plain(getattr(struct, name)) if plain else getattr(struct, name)
        for name, plain in _plain_forms(type(struct))
    }


@lru_cache(maxsize=512)
def _plain_forms(struct: Any) -> list[tuple[str, Callable[[Any], Any] | None]]:
    """Each field with its kind's `plain`, or None where that does nothing. Every move reads two sheets."""
    kinds = ((name, param.kind) for name, param in struct_params(struct).items())
    return [(name, None if type(kind).plain is Kind.plain else kind.plain) for name, kind in kinds]


class Rows(Kind, frozen=True):
    """Named rows, such as deeds. A new name adds a row, a known one changes it, `false` removes it.

    A bare value sets the row's `shorthand` field, so `deeds.lie=2` reprices a deed.
    """

    row: type[Struct]
    shorthand: str = ""

    def convert(self, given: object, path: str, current: Any) -> dict[str, Any]:
        if not isinstance(given, Mapping):
            raise self.misfit(given, path, f" Write {path}.NAME.KEY=VALUE.")
        check_size(len(given), path)
        rows = dict(current or {})
        known = {fold_word(name): name for name in rows}
        for key, value in given.items():
            word = str(value).casefold() if isinstance(value, str | bool) else ""
            if word == REMOVE or TRUTHS.get(word) is False:
                with refused_within(WayOut(field=path)):
                    rows.pop(pick(key, {name: name for name in rows}, "setting", prefix=False))
                continue
            name = known.get(fold_word(key)) or self.new_name(key, path)
            rows[name] = self._row(rows.get(name), value, f"{path}.{name}")
        check_size(len(rows), path)
        return rows

    def new_name(self, key: str, path: str) -> str:
        name = fold_word(key)
        if not re.fullmatch(r"[^\W\d][\w-]{0,39}", name):
            raise Refusal(
                "bad-value",
                f"{path} cannot hold {quoted(key)}: a name is up to 40 letters, digits and hyphens.",
            )
        return name

    def _row(self, row: Struct | None, given: object, path: str) -> Struct:
        if not isinstance(given, Mapping):
            if not self.shorthand:
                raise self.misfit(given, path)
            given = {self.shorthand: given}
        if row is not None:
            return overlay(row, given, f"{path}.")
        params = struct_params(self.row)
        values = read_values(params, given, "setting", None, f"{path}.")
        return self.row(**with_defaults(params, values, f"{path}."))

    def allowed(self) -> str:
        return f"named rows, each with {', '.join(struct_params(self.row))}"

    def plain(self, value: Any) -> dict[str, Any]:
        return {name: plain_values(row) for name, row in value.items()}
