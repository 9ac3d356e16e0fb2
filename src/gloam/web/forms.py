"""Reading a form: its plain fields, and those drawn from declarations by `layout/fields.html`."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, BinaryIO, TypeVar

from msgspec import MsgspecError, json
from starlette.datastructures import FormData, QueryParams, UploadFile
from starlette.requests import Request

from gloam.campaign.replies import Input
from gloam.campaign.shown import Shown, shown_for
from gloam.campaign.verbs.parsing import ENTRY_NUMBER
from gloam.engine.edits import Edit
from gloam.engine.kinds import spelled
from gloam.engine.limits import FILE_BYTES
from gloam.engine.params import REMOVE
from gloam.engine.refusal import Misuse, quoted
from gloam.engine.words import fold_word, label
from gloam.web.network.guard import BODY_BYTES, limited

T = TypeVar("T")

MOST_FIELDS = 20_000
GARBLED = "That form was not one of Gloam's. Reload the page, and try again."


def as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(spelled, value))
    return "" if value is None else spelled(value)


def value_in_words(one: Input, value: object) -> str:
    if one.type == "flag":
        return "yes" if spelled(value) == "true" else "no"
    return label(str(value)).lower() if one.type == "choice" else spelled(value)


def _by_name(pairs: Iterable[tuple[str, object]]) -> dict[str, list[object]]:
    """Starlette's `getlist` reads every field for each name, and a track's form has thousands."""
    values: dict[str, list[object]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return values


class Form:
    """The fields of a request's body, or else of its query."""

    def __init__(self, body: FormData, query: QueryParams) -> None:
        self.body = body
        self._values = _by_name(query.multi_items()) | _by_name(body.multi_items())

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def text(self, name: str) -> str:
        """The last value of that name, so a ticked box wins over the hidden field that stands for no."""
        return next(reversed(self.texts(name)), "")

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(value for value in self._values.get(name, ()) if isinstance(value, str))

    def files(self, name: str) -> list[tuple[str, BinaryIO]]:
        """The name and content of each file that was chosen."""
        uploads = (one for one in self.body.getlist(name) if isinstance(one, UploadFile))
        return [(one.filename, one.file) for one in uploads if one.filename]

    def number(self, name: str) -> int | None:
        return ENTRY_NUMBER.read(self.text(name), f"The {name}") if self.text(name) else None

    def decoded(self, name: str, kind: type[T]) -> T:
        try:
            return json.decode(self.text(name), type=kind)
        except (MsgspecError, UnicodeError, RecursionError, KeyError):
            raise Misuse(GARBLED) from None

    def given(self, inputs: Sequence[Input]) -> dict[str, Any]:
        """The values that differ from the defaults. An entry stores no others."""
        return self._differing(inputs, {one.name: one.default for one in inputs if not one.required}, "field")

    def changed(self, inputs: Sequence[Input], *, or_none: bool = False) -> tuple[dict[str, Any], Shown]:
        """The values that were edited, and what the form showed for them."""
        shown = self.decoded("shown", dict[str, Any])
        if (changed := self._differing(inputs, shown, "field")) or or_none:
            beside = (one.beside for one in inputs if one.beside in shown and one.name in changed)
            changed |= {name: changed.get(name, as_text(shown[name])) for name in beside if name}
            return changed, shown_for(changed, shown)
        raise Misuse("Nothing differs from before, so there is nothing to save.")

    def _differing(self, inputs: Sequence[Input], shown: Any, path: str) -> dict[str, Any]:
        if not isinstance(shown, dict):
            raise Misuse(GARBLED)
        values: dict[str, Any] = {}
        for one in inputs:
            name, was = f"{path}.{one.name}", shown.get(one.name)
            if one.type in ("rows", "counts") or one.shape in ("amounts", "section"):
                held = was if isinstance(was, dict) else {}
                if one.shape == "section":
                    parts = self._differing(one.columns, held, name)
                else:
                    parts = (self._rows if one.type == "rows" else self._amounts)(one, held, name)
                if parts:
                    values[one.name] = parts
            elif name in self and one.type == "texts" and not one.options:
                if (lines := [*filter(None, map(str.strip, self.text(name).splitlines()))]) != (was or []):
                    values[one.name] = lines
            elif name in self:
                was = bool(was) if one.type == "flag" and one.name in shown else was
                if (text := self.text(name).strip()) != as_text(was):
                    values[one.name] = text
        return values

    def _rows(self, one: Input, held: dict[str, Any], path: str) -> dict[str, Any]:
        rows: dict[str, Any] = {
            name: values
            for name in held
            if (values := self._differing(one.columns, held[name], f"{path}.{name}"))
        }
        rows |= dict.fromkeys(self.texts(f"remove.{path}"), REMOVE)
        defaults = {column.name: column.default for column in one.columns}
        values = self._differing(one.columns, defaults, f"new.{path}")
        if name := self._new_name(one, (*held, *one.options), path, filled=bool(values)):
            for column in one.columns:
                if column.required and column.name not in values:
                    raise Misuse(
                        f"{quoted(name)} needs “{column.name.capitalize()}”: {column.help}. Fill it in."
                    )
            rows[name] = values
        return rows

    def _amounts(self, one: Input, held: dict[str, Any], path: str) -> dict[str, str]:
        """A count or a formula for each of some names. An emptied one is taken out."""
        blank, gone = ("0", "0") if one.type == "counts" else ("", "false")
        typed = {key: self.text(f"{path}.{key}").strip() or blank for key in self.texts(f"keys.{path}")}
        amounts = {key: text or gone for key, text in typed.items() if text != str(held.get(key, blank))}
        count = self.text(f"new.{path}.count").strip()
        if name := self._new_name(one, typed, path, filled=bool(count)):
            if not count.strip("0"):
                raise Misuse(f"{quoted(name)} has no count. Give it one above 0, or clear its name.")
            amounts[name] = count
        return amounts

    def _new_name(self, one: Input, held: Iterable[str], path: str, *, filled: bool) -> str:
        name = self.text(f"new.{path}").strip()
        if filled and not name:
            raise Misuse(f"What you added to {one.name} has no name. Give it one.")
        if name and fold_word(name) in map(fold_word, held):
            raise Misuse(
                f"{quoted(name)} is among the {one.name} already. Change that one, or pick another name."
            )
        return name


@asynccontextmanager
async def read_form(
    request: Request, most_bytes: int = BODY_BYTES, files: int = 1_000
) -> AsyncIterator[Form]:
    reading = limited(request, most_bytes)
    async with reading.form(
        max_files=files, max_fields=MOST_FIELDS, max_part_size=min(most_bytes, FILE_BYTES)
    ) as body:
        yield Form(body, request.query_params)


def as_edits(values: Mapping[str, Any]) -> tuple[Edit, ...]:
    parts = ((field, value if isinstance(value, dict) else {"": value}) for field, value in values.items())
    return tuple(Edit(field, value, key=key) for field, some in parts for key, value in some.items())
