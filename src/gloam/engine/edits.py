"""Changes to fields, as `add` and `set` take them: `morality=40`, `conflict-=2`, `skills.languages=40`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, cast

from msgspec import Struct, structs

from gloam.engine import limits
from gloam.engine.kinds import Counts, Number, Texts, spelled
from gloam.engine.params import Param, Params
from gloam.engine.refusal import Misuse, Refusal, quoted
from gloam.engine.words import fold, fold_word, pick

Operator = Literal["=", "+=", "-="]
Shift = Callable[[Any, str, int], Mapping[str, Any]]


class Edit(Struct, frozen=True, array_like=True):
    """One change to a field. It is stored as typed, so `conflict-=2` stays relative after a correction."""

    field: str
    value: Any
    operator: Operator = "="
    key: str = ""  # which count of a map

    def __str__(self) -> str:
        return f"{self.field}{'.' if self.key else ''}{self.key}{self.operator}{spelled(self.value)}"


def parse_edits(words: Iterable[str]) -> tuple[Edit, ...]:
    edits = []
    for word in words:
        found = re.fullmatch(r"([^=.]+?)(?:\.([^=]+?))?([+-]?=)(.*)", word, re.DOTALL)
        if not found:
            raise Misuse(
                f"{quoted(word)} is not of the form field=value. Put quotes round words with spaces."
            )
        field, key, operator, value = found.groups("")
        edits.append(Edit(field, value, cast(Operator, operator), key))
    return tuple(edits)


def named_edits(params: Params, edits: Sequence[Edit], derived: Iterable[str] = ()) -> tuple[Edit, ...]:
    for field in (edit.field for edit in edits):
        if field not in params and fold_word(field) in map(fold_word, derived):
            raise Refusal("unknown-field", f"{field} is worked out from other fields. Set those instead.")
    return tuple(structs.replace(edit, field=pick(edit.field, params, "field").name) for edit in edits)


def _plain_shift(current: Any, field: str, by: int) -> dict[str, int]:
    return {field: getattr(current, field) + by}


def edited_values(
    params: Params, edits: Iterable[Edit], current: Any = None, shift: Shift = _plain_shift
) -> dict[str, Any]:
    """The checked new values. `current` is the struct being changed, or None for a new one."""
    values: dict[str, Any] = {}
    seen = set()
    for edit in edits:
        param = pick(edit.field, params, "field", prefix=False)
        name, kind = param.name, param.kind
        if (name, fold(edit.key)) in seen and not (isinstance(kind, Texts) and edit.operator != "="):
            raise Misuse(f"{name} is given twice. Keep one.")
        seen.add((name, fold(edit.key)))
        if edit.key and not isinstance(kind, Counts):
            raise Refusal(
                "bad-value", f"{name} has no parts. Write {name}=VALUE, which takes {kind.allowed()}."
            )
        held = values.get(name, getattr(current, name, None))
        if edit.operator == "=":
            given = {name: {edit.key: edit.value} if edit.key else edit.value}
        elif current is None:
            raise Misuse(f"A new character has no {name} to change yet. Write {name}=VALUE.")
        else:
            given = _adjusted(param, edit, held, current, shift)
        values |= {field: params[field].kind.read(value, field, held) for field, value in given.items()}
    return values


def _adjusted(param: Param, edit: Edit, held: Any, current: Any, shift: Shift) -> dict[str, Any]:
    name, kind, adding = param.name, param.kind, edit.operator == "+="
    if isinstance(kind, Texts):
        items = kind.read(edit.value, name)
        kept = [item for item in held if fold(item) not in map(fold, items)]
        return {name: [*kept, *items] if adding else kept}
    if not (isinstance(kind, Number) or edit.key):
        raise Refusal(
            "bad-value", f"{name} is not a number. Write {name}=VALUE, which takes {kind.allowed()}."
        )
    by = Number("", -limits.NUMBER).read(edit.value, name + edit.operator) * (1 if adding else -1)
    if isinstance(kind, Counts):
        return {name: {edit.key: dict(held).get(kind.key(edit.key, name), 0) + by}}
    return dict(shift(current, name, by))
