"""A table's old log once it has been read: game sessions of typed rows, oldest first."""

from datetime import date
from typing import Literal

from msgspec import Struct

from gloam.engine import limits
from gloam.engine.refusal import Refusal
from gloam.engine.words import sentence

Overlap = Literal["skip", "append"]
"""What becomes of rows that differ from an earlier import: they are left out, or are another log."""
SessionKey = int | date | str
"""A game session's number, or else its day, or else its folded title."""
ANY_COUNTER = "amount"  # the key of an amount whose column does not say what it counts


class Place(Struct, frozen=True, gc=False):
    row: int
    tab: str = ""  # where a log has several

    def __str__(self) -> str:
        return f'row {self.row} of "{self.tab}"' if self.tab else f"row {self.row}"

    def blame(self, refusal: Refusal) -> Refusal:
        """Makes a refusal name this row, unless it names one already."""
        return refusal if "row" in refusal.details else refusal.within(sentence(str(self)), row=self.row)


class LogRow(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    place: Place
    session: SessionKey = 0
    title: str = ""  # of its game session
    who: str = ""  # the cell's text: one name, several, or none for the table
    day: date | None = None
    deed: str = ""  # the sheet's words for it
    move: str = ""  # the move that those words name, if any
    arguments: dict[str, str] = {}
    aside: str = ""  # what the words say besides the move
    amounts: dict[str, int] = {}  # how far each field moved
    is_total: bool = False  # the amounts are the game session's so far
    dice: tuple[str, ...] = ()
    before: int | None = None  # the score
    score: int | None = None
    standing: dict[str, int] = {}  # other counters, as they then stood
    flags: tuple[str, ...] = ()  # such as `triggered`
    note: str = ""
    gm_note: str = ""
    secret: bool = False

    def ambiguous(self, cause: str) -> Refusal:
        return self.place.blame(Refusal("ambiguous", cause))

    @property
    def is_deed(self) -> bool:
        return bool(self.deed or (self.amounts and not self.is_total))

    @property
    def has_outcome(self) -> bool:
        return bool(self.dice) or self.score is not None

    def words(self) -> str:
        return ": ".join(filter(None, [self.deed, self.note]))[: limits.NOTE]


class LogSession(Struct, frozen=True):
    number: int | None  # the sheet's own; 0 is for how things stood before the first
    title: str
    day: date | None
    rows: list[LogRow]
    secret: bool = False  # its title stands only in secret rows


class Log(Struct, frozen=True, kw_only=True):
    sessions: list[LogSession]
    names: dict[str, str]  # the character that each folded name in the sheet stands for
    add: bool = False  # whether to add the characters that the campaign lacks
    overlap: Overlap | None = None


def question(message: str, option: str, answers: list[str], **about: str) -> Refusal:
    """A refusal that the GM can settle by giving `option` one of `answers`."""
    return Refusal("ambiguous", message, option=option, answers=answers, **about)
