"""The templates, and the few helpers that they share. Everything that they print is escaped."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from msgspec import json

from gloam.campaign.replies import Card
from gloam.campaign.request import VERBS, Action, Request
from gloam.engine import limits
from gloam.engine.dates import day_in_words
from gloam.engine.edits import Edit
from gloam.engine.kinds import spelled
from gloam.engine.words import counted, figure, fold, in_plain_words, label, name_of, plainly, sentence
from gloam.ledger.backups import Backup
from gloam.web.charts import lay_out, shade_of
from gloam.web.forms import as_text, value_in_words

# Brackets belong to an address only in pairs, and a sentence's punctuation never ends one.
_ADDRESS = re.compile(r"""(?i)(\bhttps?://(?=\w)(?:[^\s<>"“”`()\[\]]|\([^\s<>"()]*\))+(?<![.,;:!?'’*]))""")
_LINK = Markup('<a href="{0}" target="_blank" rel="noreferrer">{0}</a>')


@lru_cache(maxsize=2048)
def anchor(name: str) -> str:
    """An HTML id for any name."""
    return "n" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]


def prose(text: str) -> Markup:
    """One of Gloam's messages, with its ways out named as controls, and any command set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(in_plain_words(text)))))


def linked(note: str) -> Markup:
    """Someone's own words, in which an http or https address is a link and nothing else is markup."""
    pieces = _ADDRESS.split(note)
    return Markup().join(_LINK.format(piece) if at % 2 else piece for at, piece in enumerate(pieces))


def told(fact: str) -> Markup:
    """Draws a line of an entry. From its first quotation mark on it may be a note, whose addresses link."""
    before, mark, note = fact.partition("“")
    return prose(before) + linked(mark + note) if mark else prose(fact)


def members_by_group(cards: Iterable[Card]) -> list[tuple[str, list[str]]]:
    groups: dict[str, tuple[str, list[str]]] = {}
    for card in cards:
        for group in card.groups:
            groups.setdefault(fold(group), (group, []))[1].append(card.name)
    return [groups[key] for key in sorted(groups)]


def encoded(value: object) -> str:
    """JSON for a form to carry. An action becomes a request with no options."""
    return json.encode(Request.of(value) if isinstance(value, Action) else value).decode()


def to(page: str, **query: object) -> str:
    """A relative link. Each page lies directly under its link's path, so these work from all of them."""
    given = {key: value for key, value in query.items() if value not in (None, "")}
    return f"{page}?{urlencode(given, doseq=True)}" if given else page


def local_time(stamp: str | float) -> str:
    moment = (
        datetime.fromisoformat(stamp) if isinstance(stamp, str) else datetime.fromtimestamp(stamp)
    ).astimezone()
    return f"{moment.day} {moment:%b %Y, %H:%M}"


def backup_title(backup: Backup) -> str:
    return {
        "session": f"After game session {backup.number}",
        "month": f"After month {backup.number}",
        "day": "During play",
        "before-import": "Before an import",
        "set-aside": "Before you went back",
    }.get(backup.kind, "Saved by hand")


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    helper.__name__: helper
    for helper in (
        anchor,
        as_text,
        encoded,
        day_in_words,
        backup_title,
        label,
        sentence,
        prose,
        linked,
        told,
        local_time,
        figure,
        plainly,
        spelled,
    )
}
TEMPLATES.globals |= {
    "verbs": {"Request": Request} | {verb.__name__: verb for verb in VERBS.values()},
    "name_of": name_of,
    "Edit": Edit,
    "to": to,
    "value_in_words": value_in_words,
    "counted": counted,
    "members_by_group": members_by_group,
    "lay_out": lay_out,
    "shade_of": shade_of,
    "limits": limits,
}


def render(template: str, /, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def part(file: str, macro: str, /, *values: Any) -> Markup:
    """Calls a macro of `FILE.html`."""
    return Markup(getattr(TEMPLATES.get_template(f"{file}.html").module, macro)(*values))
