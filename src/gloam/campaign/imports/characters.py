"""Finding the characters that a log names, and adding those that the campaign lacks."""

import re
import unicodedata

from gloam.campaign.imports.party import IN_PLAY
from gloam.campaign.imports.rehearsal import Rehearsal
from gloam.campaign.imports.repeats import Ids
from gloam.campaign.imports.rows import Log, LogRow
from gloam.campaign.names import checked_name
from gloam.campaign.play import commands
from gloam.campaign.play.world import World
from gloam.engine import limits
from gloam.engine.edits import Edit
from gloam.engine.refusal import Message, Refusal, TooMuch, WayOut
from gloam.engine.words import fold, unknown

TABLE_WORDS = ("", "table", "party", "the party", "group", "all", "everyone")


def find_characters(rehearsal: Rehearsal, log: Log, next_id: int) -> tuple[Ids, list[str]]:
    """Returns the ids behind each cell of names, and who was added. A prefix matches no name."""
    world, added = rehearsal.world, list[str]()
    rows = [row for session in log.sessions for row in session.rows]
    names: dict[str, list[str]] = {}
    missing: dict[str, tuple[str, LogRow]] = {}
    known = {_loosely(one.name): one.name for one in world.everyone()}
    first_rows = {row.who: row for row in reversed(rows)}
    for who, row in sorted(first_rows.items(), key=lambda pair: _loosely(pair[0]) != fold(pair[0])):
        whole = world.named(who) or fold(who) in (*TABLE_WORDS, *log.names)
        pieces = [who] if whole else re.split(r"\s*(?:[,;&+/]|\band\b)\s*", who)[: limits.ITEMS]
        given = [log.names.get(fold(piece), piece) for piece in pieces]
        given = [name if world.named(name) else known.setdefault(_loosely(name), name) for name in given]
        names[who] = [name for name in given if world.named(name) or fold(name) not in TABLE_WORDS]
        missing |= {fold(name): (name, row) for name in names[who] if not world.named(name)}
    if len(missing) > limits.CHARACTERS:
        raise TooMuch(f"It names over {limits.CHARACTERS:,} characters. Check its column of names.")
    public = {fold(name) for who in {row.who for row in rows if not row.secret} for name in names[who]}
    for name, row in sorted(missing.values(), key=lambda pair: pair[1].place.row):
        try:
            if not log.add:
                raise _unknown(world, name)
            # Whoever appears only in secret rows must not be announced.
            fields = [IN_PLAY, *(["npc"] if fold(name) not in public else [])]
            edits = tuple(Edit(field, True) for field in fields if field in world.rules.add_fields)
            rehearsal.play(commands.Add(next_id + len(added), checked_name(name), edits))
        except Refusal as refusal:
            raise row.place.blame(refusal) from None
        added.append(name)
    members = {who: filter(None, map(world.named, some)) for who, some in names.items()}
    return {who: tuple(dict.fromkeys(one.id for one in some)) for who, some in members.items()}, added


def _loosely(name: str) -> str:
    """Folds a name, and also ignores a closing full stop and the width of its letters."""
    return fold(unicodedata.normalize("NFKC", name)).rstrip(".:")


def _unknown(world: World, name: str) -> Refusal:
    refusal = unknown("name", name, (one.name for one in world.everyone()))
    add, read = WayOut(option="add"), WayOut(option="read", argument=f'"{name[:60]}=NAME"')
    refusal.message = Message(refusal.text, " Bring them in with ", add, ", or say who with ", read, ".")
    return refusal
