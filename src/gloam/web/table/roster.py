"""The columns and rows of a large party's roster."""

from collections.abc import Sequence

from markupsafe import Markup

from gloam.campaign.view.table import Seen
from gloam.engine.words import label
from gloam.web.rendering import part

Columns = tuple[tuple[str, str], ...]
"""The key and heading of each column. A counter's key is its field after a dot."""


def columns_of(party: Sequence[Seen]) -> Columns:
    """The columns in which someone has a value that this screen may see."""
    cards = [one.card for one in party]
    counters = {
        f".{field}": card.labels.get(field) or label(field)
        for card in cards
        for field in card.counters
        if field != card.metered
    }
    columns = {
        "name": "Name",
        "player": "Player" * any(card.player for card in cards),
        "groups": "Groups" * any(card.groups for card in cards),
        "stage": "Stage",
        "score": next((card.meter.label for card in cards if card.meter), ""),
    }
    return tuple((key, title) for key, title in (columns | counters).items() if title)


def row_of(seen: Seen, html_id: str, columns: Columns) -> Markup:
    card, stages = seen.card, [stage.name for stage in seen.stages]
    values = {
        "player": card.player,
        "groups": ", ".join(card.groups),
        "stage": stages.index(card.stage) if card.stage in stages else "",
        "score": card.meter.value if card.meter else "",
    }
    cells = [(key, values.get(key, card.counters.get(key[1:], ""))) for key, _ in columns[1:]]
    return part("table/roster", "row", seen, html_id, cells)
