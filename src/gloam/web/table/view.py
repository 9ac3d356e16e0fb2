"""The table's HTML, in parts, so that only what changed is drawn and sent."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup
from msgspec import json

from gloam.campaign.replies import Told
from gloam.campaign.view.header import Header
from gloam.campaign.view.table import MOST_CARDS, Seen, Table
from gloam.web.rendering import anchor, part
from gloam.web.table.roster import Columns, columns_of, row_of

CACHE_BYTES = 4_000_000
# Fields of a `Table`, each with the template that has a macro of that name.
PARTS = {
    "status": "table/status",
    "retired": "table/party",
    "proposals": "table/rail",
    "waiting": "table/rail",
}


class _Cache:
    """HTML by the JSON of what it shows. Most screens show most cards and entries alike."""

    def __init__(self) -> None:
        self._drawn: dict[tuple[object, bytes], Markup] = {}
        self._size = 0

    def __call__(self, draw: Callable[..., Markup], *values: Any) -> Markup:
        if (html := self._drawn.get(key := (draw, json.encode(values)))) is None:
            if self._size > CACHE_BYTES:
                self._drawn, self._size = {}, 0
            self._drawn[key] = html = draw(*values)
            self._size += len(key[1]) + len(html)
        return html


_cached = _Cache()


def table_parts(table: Table, old: Table | None = None) -> dict[str, Markup]:
    """HTML under the id of its outermost element, for a screen that shows `old`."""
    parts = _party_parts(table, old)
    if old is None or table.latest != old.latest:
        parts["latest"] = _cached(_latest, table.latest)
    for name, file in PARTS.items():
        if old is None or getattr(table, name) != getattr(old, name) or table.real_dice != old.real_dice:
            parts[name] = _cached(part, file, name, getattr(table, name), table.role, table.real_dice)
    return parts


def corner(header: Header, trouble: str) -> Markup:
    return _cached(part, "table/status", "corner", header, trouble)


def _party_parts(table: Table, old: Table | None) -> dict[str, Markup]:
    if old and old.party == table.party:
        return {}
    columns = _columns(table)

    def drawn(one: Seen) -> tuple[str, Markup]:
        if columns and not one.card.mine:
            return (name := f"row-{anchor(one.card.name)}"), _cached(row_of, one, name, columns)
        return anchor(one.card.name), _cached(part, "table/party", "card", one)

    if old and (_places(old), _columns(old)) == (_places(table), columns):
        return dict(drawn(one) for one, was in zip(table.party, old.party, strict=True) if one != was)
    cards = [drawn(one)[1] for one in table.party if one.card.mine or not columns]
    if not columns:
        return {"party": part("table/party", "party", cards)}
    rows = (drawn(one) for one in table.party if not one.card.mine)
    body = "".join(f'<tbody id="of-{name}">{row}</tbody>' for name, row in rows)  # a template's loop is slow
    return {"party": part("table/roster", "roster", cards, columns, Markup(body))}


def _columns(table: Table) -> Columns:
    """The roster's columns. A party that is drawn as cards has none."""
    others = [one for one in table.party if not one.card.mine]
    return columns_of(others) if others and len(table.party) > MOST_CARDS else ()


def _places(table: Table) -> list[tuple[str, bool]]:
    return [(one.card.name, one.card.mine) for one in table.party]


def _latest(entries: list[Told]) -> Markup:
    return part("table/rail", "latest", [_cached(part, "table/rail", "brief", one) for one in entries])
