"""Telling which rows of a log were imported before, so that a sheet can be brought in again as it grows.

A row has up to three parts, since a table fills in the deed first and the roll later. Each part that is
played leaves a checksum in the ledger, under its game session and its character.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import get_args
from zlib import crc32

from msgspec import json, structs

from gloam.campaign.imports.rows import LogRow, LogSession, Overlap, question
from gloam.campaign.play import commands
from gloam.campaign.transaction import Transaction
from gloam.ledger.records import ImportedSession, RowPart

_DIFFERS = "Its game session was imported before, without this row or with other numbers in it."
_UNKNOWN = "Its game session is in the campaign already, with no record of which rows were imported."
_PASSED = "Its game session was not imported before, and the campaign has gone past it."
Ids = Mapping[str, tuple[int, ...]]
"""The characters that each row's `who` stands for."""


def names_of(session: LogSession) -> tuple[str, ...]:
    """The number, day and title by which an earlier import of it is found, the most reliable first."""
    known_by = (session.number, session.day, session.title.casefold() or None)
    return tuple(str(name) for name in known_by if name is not None)


def parts_of(row: LogRow, ids: Ids) -> Iterator[RowPart]:
    """The wording of a deed is left out, so that mending it does not make the deed count again."""
    who = ids[row.who]
    counts = row.move or row.amounts or row.before is not None
    parts = {
        "deed": counts and (row.move, row.arguments, row.amounts, row.before),
        "outcome": row.has_outcome and (row.dice, row.score),
        "standing": row.standing,
        "note": not counts and row.words(),
        "gm-note": row.gm_note,
    }
    for kind, part in parts.items():
        if part:
            yield who[0] if who else 0, kind, crc32(json.encode((who, part), order="sorted"))


class EarlierImports:
    def __init__(self, tx: Transaction, overlap: Overlap | None, *, has_closing_roll: bool) -> None:
        self.overlap = overlap
        self.has_closing_roll = has_closing_roll
        self.sessions: list[ImportedSession] = []
        self.left: list[str] = []
        for telling in tx.ledger.story.imports():
            self.sessions += telling.imported
            if not telling.imported and isinstance(start := commands.loaded(telling.command), commands.Start):
                # Release 1.1.0 kept no checksums, so only the game session is known.
                names = tuple(filter(None, [str(telling.session), start.date]))
                self.sessions.append(ImportedSession(names, telling.session, None))
        self._named: dict[str, list[ImportedSession]] = {}
        self._latest_of: dict[int, int] = {}  # the game session of each character's last imported numbers
        for one in self.sessions:
            for name in one.names:
                self._named.setdefault(name, []).append(one)
            self._latest_of |= {part[0]: one.session for part in one.parts or () if _has_numbers(part)}
        self._last = max((one.session for one in self.sessions), default=0)
        self._played_since = range(self._last + 1, tx.world.clock.session + 1)

    def _matching(self, session: LogSession) -> list[ImportedSession]:
        first, *others = names_of(session)
        by_others = [one for name in others for one in self._named.get(name, ()) if one.names[0] == name]
        return self._named.get(first) or by_others

    def new_in(self, sessions: list[LogSession], ids: Ids) -> Iterator[tuple[LogSession, int | None]]:
        """The sessions cut down to their new rows, each with the game session that it adds to, if any."""
        matches = [self._matching(session) for session in sessions]
        last_match = max((index for index, found in enumerate(matches) if found), default=-1)
        for index, (session, found) in enumerate(zip(sessions, matches, strict=True)):
            if found:
                yield from self._added_to(session, found, ids)
                continue
            doubtful = index < last_match or (last_match >= 0 and session.number in self._played_since)
            if not (doubtful and session.rows and self._leaves_out(session.rows[0], _PASSED)):
                yield session, None

    def _added_to(
        self, session: LogSession, found: list[ImportedSession], ids: Ids
    ) -> Iterator[tuple[LogSession, int | None]]:
        unmatched = Counter(part for one in found for part in one.parts or ())
        closed = {who for who, kind, _ in unmatched if kind == "outcome" and self.has_closing_roll}
        fresh: list[tuple[LogRow, list[RowPart]]] = []
        for row in session.rows:
            parts = list(parts_of(row, ids))
            fresh.append((row, [part for part in parts if unmatched[part] < 1]))
            unmatched.subtract(parts)
        mended = {part[0] for part in +unmatched if _has_numbers(part)}
        played_as = found[-1].session

        def clashes(part: RowPart) -> bool:
            who, kind, _ = part
            is_past = self._played_since or self._latest_of.get(who, 0) > played_as
            changes_past = is_past or who in mended or (kind == "deed" and who in closed)
            return found[-1].parts is None or bool(_has_numbers(part) and changes_past)

        clashing = {part[0]: row for row, parts in reversed(fresh) for part in parts if clashes(part)}
        cause = _UNKNOWN if found[-1].parts is None else _DIFFERS
        skipped = [row for row in clashing.values() if self._leaves_out(row, cause)]
        if clashing and not skipped:
            yield session, None
            return
        rolling = {row.who for row, parts in fresh if any(kind == "outcome" for _, kind, _ in parts)}
        rows = [
            _with_only(row, {kind for _, kind, _ in parts}, flags=row.who in rolling)
            for row, parts in fresh
            if (parts or (row.flags and row.who in rolling)) and (ids[row.who] or (0,))[0] not in clashing
        ]
        if rows:
            yield structs.replace(session, rows=rows), played_as

    def _leaves_out(self, row: LogRow, cause: str) -> bool:
        if self.overlap is None:
            ways = "Leave out such rows, or play them after the last game session as another log."
            raise row.place.blame(question(f"{cause} {ways}", "overlap", [*get_args(Overlap)]))
        if self.overlap == "skip":
            self.left.append(f"{row.place} and those that go with it, which overlap an earlier import")
        return self.overlap == "skip"


def _has_numbers(part: RowPart) -> bool:
    return part[1] in ("deed", "outcome", "standing")


def _with_only(row: LogRow, kinds: set[str], *, flags: bool) -> LogRow:
    if not kinds & {"deed", "note"}:
        row = structs.replace(row, deed="", move="", arguments={}, amounts={}, before=None, note="")
    if "outcome" not in kinds:
        row = structs.replace(row, dice=(), score=None, flags=row.flags if flags else ())
    if "standing" not in kinds:
        row = structs.replace(row, standing={})
    return row if "gm-note" in kinds else structs.replace(row, gm_note="")
