"""The entries, and the order and tellings that make up the corrected story."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from msgspec import json

from gloam.ledger.database import Part
from gloam.ledger.records import Entry, Head, Shift, Stamp, Status, Telling
from gloam.ledger.schema import MAY_TURN_MONTH

_PAGE = 200
_MONTH = r'"month":(\d+)'
_COLUMNS = "SELECT place, number, at, author, link, status, telling, CAST(body AS BLOB)"
_SELECT = f"""{_COLUMNS} FROM story
    CROSS JOIN tellings ON tellings.id = telling CROSS JOIN entries ON number = story.entry"""
_UNSTAMPED = """SELECT place, story.entry, CAST(body AS BLOB), who FROM story
    CROSS JOIN tellings ON tellings.id = telling"""
_STARTS = f"""{_COLUMNS} FROM tellings
    CROSS JOIN story ON story.entry = tellings.entry AND telling = tellings.id
    CROSS JOIN entries ON number = story.entry
    WHERE session = ? AND status = 'live' AND body GLOB '{{"command":{{"verb":"start"*' LIMIT 1"""
_ADD_ENTRY = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)"
_ADD_TELLING = "INSERT INTO tellings VALUES (NULL, ?, ?, ?, CAST(? AS TEXT))"
_ADD_TO_STORY = "INSERT INTO story VALUES (?, ?, ?, (SELECT max(id) FROM tellings WHERE entry = ?))"


def _entry(row: Any) -> Entry:
    place, number, at, author, link, status, telling_id, body = row
    return Entry(number, Stamp(at, author, link), place, status, telling_id, json.decode(body, type=Telling))


def who_column(telling: Telling) -> str:
    """The ids of a telling's characters, with commas at both ends so that SQL can search for one."""
    return f",{','.join(map(str, telling.characters()))},"


def _telling_row(number: int, telling: Telling) -> tuple[int, int, str, bytes]:
    return number, telling.session, who_column(telling), json.encode(telling)


class Story(Part):
    def head(self, after: int | None = None) -> Head:
        """The head now, or as it was after an earlier entry."""
        where, values = ("", ()) if after is None else ("WHERE number <= ?", (after,))
        query = f"SELECT number, done, undone FROM entries {where} ORDER BY number DESC LIMIT 1"
        return Head(*self._db.execute(query, values).fetchone() or ())

    def entry(self, number: int) -> Entry | None:
        row = self._db.execute(f"{_SELECT} WHERE story.entry = ?", (number,)).fetchone()
        return _entry(row) if row else None

    def entries(
        self,
        *,
        start: int | None = None,
        backwards: bool = False,
        live: bool = True,
        character: int | None = None,
        session: int | None = None,
        until: int | None = None,  # the last place, in whichever direction
        keep: Callable[[bytes, str], bool] | None = None,  # a test of body and `who_column` before decoding
        first_page: int = 32,  # the latest page of the log should not pay for more
    ) -> Iterator[Entry]:
        """Entries in story order from the place `start`, a page at a time so that no cursor stays open."""
        tests = [f"place {'<=' if backwards else '>='} :place"]
        tests += [f"place {'>=' if backwards else '<='} {until:d}"] if until is not None else []
        tests += ["status = 'live'"] if live else []
        tests += ["instr(who, :who)"] if character is not None else []
        tests += ["session = :session"] if session is not None else []
        order = "DESC" if backwards else "ASC"
        select = _UNSTAMPED if keep else _SELECT
        query = f"{select} WHERE {' AND '.join(tests)} ORDER BY place {order} LIMIT :size"
        place = start if start is not None else 2**62 if backwards else 0
        size = first_page
        while True:
            values = {"place": place, "who": f",{character},", "session": session, "size": size}
            rows = self._db.execute(query, values).fetchall()
            if keep:  # most are turned down, so the rest of an entry is read only if it passes
                yield from filter(None, (self.entry(row[1]) for row in rows if keep(row[2], row[3])))
            else:
                yield from map(_entry, rows)
            if len(rows) < size:
                return
            place, size = rows[-1][0] + (-1 if backwards else 1), _PAGE

    def about(self, character: int) -> Iterator[tuple[int, int, Telling]]:
        """The place, number and telling of each live entry of a character. Read it to its end."""
        query = f"{_UNSTAMPED} WHERE status = 'live' AND instr(who, ?) ORDER BY place"
        decode = json.Decoder(Telling).decode
        for place, number, body, _ in self._db.execute(query, (f",{character},",)):
            yield place, number, decode(body)

    def start_of(self, session: int) -> Entry | None:
        row = self._db.execute(_STARTS, (session,)).fetchone()
        return _entry(row) if row else None

    def imports(self) -> list[Telling]:
        """The first telling of each entry that has `imported`, or that opens a game session of the past."""
        query = """SELECT CAST(body AS BLOB), min(id) FROM tellings JOIN story USING (entry)
            WHERE (instr(body, '"imported":[[[') OR instr(body, '"opening":false'))
            AND status NOT IN ('undone', 'meta') GROUP BY entry ORDER BY entry"""
        return [json.decode(row[0], type=Telling) for row in self._db.execute(query)]

    def sessions(self, first: int, last: int) -> list[int]:
        query = "SELECT DISTINCT session FROM tellings WHERE session BETWEEN ? AND ? ORDER BY session"
        return [row[0] for row in self._db.execute(query, (first, last))]

    def months(self) -> list[tuple[int, int, int]]:
        """The place and number of each entry that began a month, and that month, in story order."""
        query = f"""SELECT place, story.entry, substr(body, instr(body, '["clock",{{'), 400)
            FROM tellings CROSS JOIN story ON story.entry = tellings.entry
            WHERE {MAY_TURN_MONTH} AND telling = tellings.id AND status = 'live'
                AND instr(body, '["clock",{{') ORDER BY place"""
        turns = (
            (place, entry, *re.findall(_MONTH, change)) for place, entry, change in self._db.execute(query)
        )
        return [(place, entry, int(after)) for place, entry, before, after, *_ in turns if before != after]

    def time_of(self, entry: Entry) -> str:
        """When an entry happened in the story. An inserted one takes the time of the entry after it."""
        query = "SELECT at FROM story JOIN entries ON number = entry WHERE place >= ? ORDER BY number LIMIT 1"
        return str(self._db.execute(query, (entry.place,)).fetchone()[0])

    def count_from(self, place: int) -> int:
        query = "SELECT count(*) FROM story WHERE place >= ? AND status = 'live'"
        return int(self._db.execute(query, (place,)).fetchone()[0])

    def other_tellings(self, entry: Entry) -> list[Telling]:
        query = "SELECT CAST(body AS BLOB) FROM tellings WHERE entry = ? AND id != ? ORDER BY id"
        return [
            json.decode(row[0], type=Telling)
            for row in self._db.execute(query, (entry.number, entry.telling_id))
        ]

    def retell(self, tellings: Iterable[tuple[Entry, Telling | None]]) -> tuple[Shift, ...]:
        """Stores a new telling for each entry, and returns the shifts to apply. None skips an entry."""
        (last_id,) = self._db.execute("SELECT coalesce(max(id), 0) FROM tellings").fetchone()
        shifts = []
        for entry, telling in tellings:
            after: tuple[Status, int] = ("skipped", entry.telling_id)
            if telling:
                self._db.queue({_ADD_TELLING: _telling_row(entry.number, telling)})
                after = ("live", last_id := last_id + 1)  # as SQLite numbers it
            shifts.append(Shift(entry.number, (entry.status, entry.telling_id), after))
        return tuple(shifts)

    def append(
        self, head: Head, stamp: Stamp, telling: Telling, status: Status, place: int | None = None
    ) -> None:
        """Adds entry `head.revision`, last in the story unless given a place."""
        db, number = self._db, head.revision
        if place is not None:
            # Each entry moves the last place on by one at most, so places never outrun entry numbers.
            db.execute("UPDATE story SET place = place + 1 WHERE place >= ?", (place,))
        db.queue(
            {
                _ADD_ENTRY: (number, stamp.at, stamp.author, stamp.link, head.done, head.undone),
                _ADD_TELLING: _telling_row(number, telling),
                _ADD_TO_STORY: (number, place or number, status, number),
            }
        )

    def apply(self, shifts: Iterable[Shift]) -> None:
        # One statement for many rows takes half the time. Every entry has its row, so none is inserted.
        query = """INSERT INTO story SELECT key, 0, ?, value FROM json_each(?) WHERE true
            ON CONFLICT (entry) DO UPDATE SET status = excluded.status, telling = excluded.telling"""
        for status, alike in groupby(shifts, key=lambda shift: shift.after[0]):
            tellings = {shift.entry: shift.after[1] for shift in alike}
            self._db.execute(query, (status, json.encode(tellings).decode()))
