"""Marking what is secret from players in entries stored by Gloam 1.0.0, which did not record that.

It runs on a file of format 1 and an export of version 1, and leaves alone an entry that is marked already.
"""

import re
from collections import defaultdict
from contextlib import suppress
from sqlite3 import Connection

from msgspec import DecodeError, Struct, json, structs

from gloam.ledger.records import Change, Line, Shift, Telling

# The two announcements of 1.0.0 that hold a character's numbers: a price in pips, and the rays of a blast.
# The group is what the other players may read.
_REVEALING = re.compile(r"\d+ light and \d+ dark, costing .*|\d+d\d+ \(.*\) = (\d+ (?:un)?holy damage.*)")


class _State(Struct):
    npc: bool = False


class _Character(Struct):
    state: _State


_tellings = json.Decoder(Telling)
_characters = json.Decoder(_Character | None)


def mark_hidden(db: Connection) -> None:
    """Follows the ledger in the order written, so that undone and replaced tellings are marked too."""
    marking = _Marking(db)
    query = """SELECT number, status, (SELECT min(id) FROM tellings WHERE tellings.entry = number)
        FROM entries JOIN story ON story.entry = number ORDER BY number"""
    for number, status, first_id in db.execute(query):
        telling = marking.read(first_id)
        if telling and status == "meta":
            marking.follow(telling.shifts)
        elif telling and telling.corrected_by is None:  # an inserted entry comes in with its correction
            marking.note_switches(number, telling)
            marking.mark(number, first_id, telling)
    if marking.corrected:
        # A correction can put an entry into an NPC's time without giving it a new telling.
        for number, telling_id in db.execute("SELECT entry, telling FROM story WHERE status = 'live'"):
            if telling := marking.read(telling_id):
                marking.mark(number, telling_id, telling)


class _Marking:
    """Knows who is an NPC at each place of the story, as it stood after the entries followed so far."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._switches: dict[int, dict[int, bool]] = defaultdict(dict)  # by character, then by place
        self._latest = 0  # the newest telling that was marked, since an undo brings back only older ones
        self.corrected = False

    def read(self, telling_id: int) -> Telling | None:
        """A damaged entry is for `verify` to report, and must not keep the campaign from opening."""
        row = self._db.execute(
            "SELECT CAST(body AS BLOB) FROM tellings WHERE id = ?", (telling_id,)
        ).fetchone()
        with suppress(DecodeError, UnicodeError):
            return _tellings.decode(row[0]) if row else None
        return None

    def _place(self, number: int) -> int:
        (place,) = self._db.execute("SELECT place FROM story WHERE entry = ?", (number,)).fetchone() or (0,)
        return int(place)

    def note_switches(self, number: int, telling: Telling, *, live: bool = True) -> None:
        """Notes whom a telling makes an NPC or a player's character, or with `live` false forgets that."""
        for change in telling.changes:
            if isinstance(change.key, int) and (npc := _switched(change)) is not None:
                if live:
                    self._switches[change.key][self._place(number)] = npc
                else:
                    self._switches[change.key].pop(self._place(number), None)

    def follow(self, shifts: tuple[Shift, ...]) -> None:
        """Applies an undo, a redo or a correction, and then marks the tellings that it wrote."""
        written = []
        for shift in shifts:
            old, (status, new_id) = self.read(shift.before[1]), shift.after
            if old:
                self.note_switches(shift.entry, old, live=False)
            if status == "live" and (new := self.read(new_id)):
                self.note_switches(shift.entry, new)
                if new_id > self._latest:
                    written.append((shift.entry, new_id, old.hidden if old else ()))
        self.corrected = True
        for number, telling_id, hidden in written:
            if telling := self.read(telling_id):
                self.mark(number, telling_id, telling, hidden)

    def _is_npc(self, character: int, number: int) -> bool:
        if not (switches := self._switches.get(character)):
            return False
        place = self._place(number)
        return switches.get(max((at for at in switches if at <= place), default=0), False)

    def mark(self, number: int, telling_id: int, telling: Telling, earlier: tuple[int, ...] = ()) -> None:
        self._latest = max(self._latest, telling_id)
        kept = {*telling.hidden, *earlier}
        hidden = tuple(one for one in telling.characters() if one in kept or self._is_npc(one, number))
        lines = tuple(map(_reworded, telling.lines))
        if (hidden, lines) != (telling.hidden, telling.lines):
            body = json.encode(structs.replace(telling, hidden=hidden, lines=lines)).decode()
            self._db.execute("UPDATE tellings SET body = ? WHERE id = ?", (body, telling_id))


def _switched(change: Change) -> bool | None:
    with suppress(DecodeError):
        before, after = (
            bool(one and one.state.npc) for one in map(_characters.decode, (change.before, change.after))
        )
        return None if before == after else after
    return None


def _reworded(line: Line) -> Line:
    if line.tone == "event" and line.for_others is None and (found := _REVEALING.fullmatch(line.text)):
        return structs.replace(line, for_others=found[1] or "")
    return line
