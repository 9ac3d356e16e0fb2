"""What an entry stores. These shapes are part of the file format."""

from typing import Any, Literal

from msgspec import Raw, Struct, field

from gloam.engine.dice import Face
from gloam.engine.turn import Tone

Key = int | str
"""A cell of state: a character's id, or the name of something that the table holds."""

NOTHING = b"null"

Status = Literal["live", "undone", "voided", "skipped", "meta"]
"""`meta` is an undo, a redo, a reveal, a correction or a refused proposal: none is part of the story."""


class Change(Struct, frozen=True, array_like=True, gc=False):
    key: Key
    before: Raw
    after: Raw


class Shift(Struct, frozen=True, array_like=True, gc=False):
    """How an undo or a correction moved another entry: its status and telling, before and after."""

    entry: int
    before: tuple[Status, int]
    after: tuple[Status, int]


class Line(Struct, frozen=True, array_like=True, gc=False):
    """One line of an entry. `lead` names the deed, and `other` is the id that `{other}` in `text` means."""

    subject: int | None
    tone: Tone
    text: str
    lead: str = ""
    other: int | None = None
    # What is read in place of `text` by those who may not see the subject's numbers, as in `Fact`.
    for_player: str | None = None
    for_others: str | None = None


class Offer(Struct, frozen=True):
    """What a roll left to be used: any of `moves`, with each argument up to its count."""

    moves: tuple[str, ...]
    counts: dict[str, int]


class Result(Struct, frozen=True, array_like=True):
    """What an entry did to one character. `changes` maps a field to its values before and after."""

    id: int
    stage: str | None
    score: int | None
    changes: dict[str, list[Any]]
    amount: int | None = None
    offer: Offer | None = None


class OpeningRolls(Struct, frozen=True):
    """What the opening rolls of a `start` gave, and how many of the entry's faces and lines they took."""

    table: Raw
    fields: dict[int, dict[str, Any]]
    faces: int
    lines: int
    stands: bool = False  # a correction kept them, so a replay must not roll them again


RowPart = tuple[int, str, int]
"""Part of an imported row: its character's id or 0, which part it is, and its checksum."""


class ImportedSession(Struct, frozen=True, array_like=True):
    """One game session of an imported log, kept so that a later import can tell which rows are new."""

    names: tuple[str, ...]  # its number, day and title in the sheet
    session: int  # its number here
    parts: tuple[RowPart, ...] | None  # None where they are not known
    first_month: int | None = None  # the calendar month that is the campaign's first, as year * 12 + month


class Telling(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A command and its outcome. A correction gives an entry a new telling and keeps the old one."""

    command: Raw
    session: int
    named: tuple[int, ...] = ()  # the characters that the command names
    note: str = ""
    date: str = ""  # year first, if it was given the day on which it happened
    secret: bool = False  # as it was played, which a replay needs
    shown_to: tuple[int, ...] = ()  # the characters whose players are in on the secret
    revealed: bool = False
    note_hidden: bool = False  # the entry may be public, but its note is only for the GM and `shown_to`
    by_player: tuple[int, ...] = ()  # if a player made it, their characters
    hidden: tuple[int, ...] = ()  # its characters who were NPCs then, and so are never shown in it
    dice: tuple[Face, ...] = ()
    spare: tuple[Face, ...] = ()  # rolled once and no longer needed
    lines: tuple[Line, ...] = ()
    results: tuple[Result, ...] = ()
    changes: tuple[Change, ...] = ()
    shifts: tuple[Shift, ...] = ()
    opening: OpeningRolls | None = field(default=None, name="gift")
    corrected_by: int | None = None  # the correction that wrote this command
    made_with: int | None = None  # the first entry of the change that made this one, if that made several
    imported: tuple[ImportedSession, ...] = ()

    @property
    def is_secret(self) -> bool:
        return self.secret and not self.revealed

    def characters(self) -> list[int]:
        ids = {*self.named}
        for line in self.lines:
            if line.subject is not None:
                ids.add(line.subject)
        for result in self.results:
            ids.add(result.id)
        return sorted(ids)

    def cells_after(self) -> dict[Key, bytes]:
        return {change.key: bytes(change.after) for change in self.changes}


class Stamp(Struct, frozen=True, gc=False):
    at: str
    author: str
    link: str | None = None


class Head(Struct, frozen=True):
    """The ledger after some entry: its number, and what `undo` and `redo` would then reverse."""

    revision: int = 0
    done: int | None = None
    undone: int | None = None


class Entry(Struct, frozen=True):
    number: int
    stamp: Stamp
    place: int
    status: Status
    telling_id: int
    telling: Telling
