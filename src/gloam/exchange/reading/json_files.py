"""Finding the characters in a JSON file, whichever program wrote it."""

from collections.abc import Iterator
from typing import Any

from gloam.campaign.storage import archive
from gloam.engine.refusal import WayOut
from gloam.engine.ruleset import AnyRules
from gloam.exchange.reading import foundry
from gloam.exchange.reading.actors import Actor, is_actor
from gloam.exchange.reading.contents import Contents, bad_file, game_of, unrecognised
from gloam.exchange.reading.documents import DEEPEST, dig, json_values, text_at
from gloam.exchange.reading.generators import read_generated
from gloam.exchange.reading.headings import Headings
from gloam.exchange.reading.json_rows import json_table
from gloam.exchange.reading.spreadsheets import read_sheet


def read_json(text: str, rules: AnyRules, playing: str) -> list[Contents]:
    documents = json_values(text)
    if dig(documents[0], "format") == archive.FORMAT:
        restore = WayOut("restore", host=True)
        raise bad_file("It is a whole campaign. ", restore, " makes a new one from it.")
    found = list(_characters(foundry.live_documents(documents), "", 0))
    parts = [one for one in found if isinstance(one, Contents)]
    if actors := [one for one in found if isinstance(one, Actor)]:
        parts.append(foundry.read_actors(actors, game_of(rules)))
    if parts:
        return parts
    if table := json_table(documents, Headings(rules.add_fields)):
        return [read_sheet(table, rules, playing)]
    raise unrecognised("JSON")


def _characters(value: Any, system_id: str, depth: int) -> Iterator[Contents | Actor]:
    """Finds characters at any depth. `system_id` is the Foundry system that a wrapper has named."""
    if depth > DEEPEST or not isinstance(value, dict | list):
        return
    if isinstance(value, list):
        for one in value:
            yield from _characters(one, system_id, depth + 1)
    elif generated := read_generated(value):
        yield generated
    elif is_actor(value) and text_at(value, "type") in foundry.TYPES:
        yield Actor(value, system_id)
    else:
        named = (
            text_at(value, "systemId") or text_at(value, "system.id") or text_at(value, "system") or system_id
        )
        actor = is_actor(value) and "items" in value
        inside = [] if actor else list(_characters(list(value.values()), named, depth))
        yield from inside
        # A wrapper may have a name and data too.
        if not inside and is_actor(value):
            alone = Actor(value, system_id)
            if actor or "type" in value or any(foundry.fits(alone, one) for one in foundry.SYSTEMS):
                yield alone
