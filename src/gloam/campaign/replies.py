"""What commands give back. Each is also its own JSON, so every field here is a promise."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from gloam.engine.display import Distance, Meter, Pile, Shade, Stage
from gloam.engine.kinds import Shape
from gloam.engine.moves import Group
from gloam.engine.turn import Tone
from gloam.engine.words import counted
from gloam.ledger.records import Offer


class Said(Struct, frozen=True):
    """One of `lines`, taken apart for an interface that styles it."""

    who: str | None = field(name="for")
    tone: Tone
    text: str

    def __str__(self) -> str:
        return f"{self.who}: {self.text}" if self.who else self.text


class Rolled(Struct, frozen=True):
    who: str = field(name="for")  # a character's name, or "table"
    why: str
    sides: int
    face: int
    by: str  # "hand" or "gloam"
    shows: str | UnsetType = UNSET
    label: str = ""  # such as "Force die for the Destiny pool"


class Outcome(Struct, frozen=True):
    """What happened to one character. `changes` maps a field to its values before and after."""

    name: str
    stage: str | None
    score: int | None
    amount: int | None
    changes: dict[str, list[Any]]
    offer: Offer | None


class Problem(Struct, frozen=True):
    entry: int | None
    message: str


class Correction(Struct, frozen=True):
    replayed: int  # how many entries
    refused: list[Problem]
    set_aside: list[Rolled]
    upgrade: list[str]  # differences that come from a newer Gloam, not from the correction
    needs_dice: bool = False  # in a dry run: some are still to be rolled


class WaitingAnswer(Struct, frozen=True):
    """`command` may be sent as it is, or with `key=value` added for any of `arguments`."""

    id: str
    label: str
    command: str
    arguments: "list[Input]" = []
    price: str = ""
    prices: dict[str, list[str]] = {}  # for each argument, the price of 1, of 2 and so on


class Waiting(Struct, frozen=True):
    who: str = field(name="for")
    text: str
    answers: list[WaitingAnswer]
    entry: int | None = None  # the entry that asked it
    proposal: int | None = None


class Answer(Struct, frozen=True, kw_only=True):
    ok: bool = True
    revision: int


class Reply(Answer, frozen=True, kw_only=True):
    """The reply to a command that changes something. In a dry run, `entry` is the number it would get."""

    entry: int | None = None
    amount: int | None = None
    dice: list[Rolled] = []
    lines: list[str] = []
    facts: list[Said] = []
    results: list[Outcome] = []
    dry_run: bool | UnsetType = UNSET
    chances: dict[str, dict[str, float]] | UnsetType | None = UNSET
    tonight: dict[str, dict[str, float]] | UnsetType | None = UNSET  # if the game session then ended
    price: list[str] | UnsetType = UNSET  # of a dry run's move, in words
    correction: Correction | UnsetType = UNSET
    proposal: int | UnsetType = UNSET
    prepared: bool | UnsetType = UNSET  # that proposal is the GM's own
    previously: list[str] | UnsetType = UNSET  # to a `start`: where the last game session left things
    waiting: list[Waiting] | UnsetType = UNSET  # for those to whom it put a question


class Pending(Struct, frozen=True):
    """A question of `waiting` whose answers all set one `argument` of one `move`."""

    prompt: str
    move: str
    argument: str
    options: tuple[str, ...]


class Prompt(Struct, frozen=True):
    """A move that has come due."""

    text: str
    move: str
    label: str


class Card(Struct, frozen=True):
    """A character, ready to draw. What the viewer may not see is left empty."""

    name: str
    stage: str | None
    shade: Shade | None
    npc: bool
    absent: bool
    retired: bool
    mine: bool
    meter: Meter | None = None
    counters: dict[str, int] = {}
    metered: str | None = None  # the counter that the meter shows, if it shows one
    effects: list[str] = []
    distances: list[Distance] = []
    reminders: list[str] = []
    pending: Pending | None = None
    has_moves: bool = True
    id: int = 0  # it survives a rename
    groups: tuple[str, ...] = ()
    player: str = ""
    labels: dict[str, str] = {}  # of the fields that the rules have words for
    prompts: list[Prompt] = []
    particulars: dict[str, str] = {}  # in `show`: what the rest of the card leaves unsaid, under its labels

    def called(self, field: str) -> str:
        """A field's label, which is empty for bookkeeping that is not drawn."""
        return self.labels.get(field, field.replace("_", " "))

    def other_effects(self) -> list[str]:
        """The effects that no prompt repeats."""
        return [effect for effect in self.effects if all(effect != prompt.text for prompt in self.prompts)]

    def tags(self) -> list[str]:
        tags = {"NPC": self.npc, "absent": self.absent, "retired": self.retired}
        return [tag for tag, applies in tags.items() if applies]


class ChartRow(Struct, frozen=True):
    low: int
    high: int
    name: str
    kind: str


class PartyChart(Struct, frozen=True):
    """A chart such as Obligation. Its rows are only for those who see everyone's numbers."""

    title: str
    total: int
    remark: str
    rows: list[ChartRow]

    def lines(self) -> list[str]:
        rows = (f"{row.low}–{row.high} {row.name}: {row.kind}" for row in self.rows)
        return [f"{self.title} {self.total}. {self.remark}".strip(), *rows]


class Standing(Answer, frozen=True, kw_only=True):
    """The reply to `show`. `characters` has each one's fields, and `cards` has them ready to draw."""

    rules: str
    title: str
    stages: list[Stage]
    table: dict[str, Any]
    piles: list[Pile]
    characters: dict[str, dict[str, Any]]
    cards: list[Card]
    retired: list[str]
    charts: list[PartyChart] = []
    waiting: list[Waiting] = []
    clocks: list[str] = []  # those in use
    by_post: bool = False

    def when(self) -> str:
        """Such as "game session 3 is under way · scene 2"."""
        session = f"game session {self.table['session']}"
        between = f"after {session}" if self.table["session"] else "before play"
        now = f"{session} is under way" if self.table["in_session"] else between
        clocks = [f"{name} {self.table[name]}" for name in reversed(self.clocks)]
        return " · ".join(clocks if self.by_post and not self.table["in_session"] else [now, *clocks])

    def so_far(self) -> str:
        return f"month {self.table['month']}" if self.by_post else counted(self.table["session"], "session")


class Input(Struct, frozen=True, omit_defaults=True):
    """An argument, a field or a setting, described for a form."""

    name: str
    type: Literal["number", "flag", "choice", "text", "texts", "counts", "character", "formula", "rows"]
    help: str
    allowed: str
    required: bool
    default: Any
    low: int | None = None
    high: int | None = None
    options: tuple[str, ...] = ()  # a choice's values, a map's keys, suggestions, or other names of rows
    columns: "list[Input]" = []  # of each row
    beside: str | None = None  # a field that a form must send whenever it sends this one
    shape: Shape | None = None
    label: str = ""  # what it is called, if not by its name
    rare: bool = False  # a form folds it away while it has its default


class Option(Struct, frozen=True):
    """A move. `may` says whether the asker makes it or proposes it; `why_not` is null if it is allowed."""

    name: str
    label: str
    group: Group
    on_table: bool
    may: Literal["do", "propose"]
    allowed: bool
    why_not: str | None
    worth: str
    guide: tuple[str, ...]
    asks: bool
    actor: str  # the argument that names who acts, if not the character moved
    settings: tuple[str, ...]
    arguments: list[Input]
    adds_up_to: int | None = None  # what the arguments must come to, when they share out a cost
    offered: bool = True  # false for a part of the game that is not in use
    rare: bool = False  # while it is not offered, a page still has it, folded away
    usual: tuple[tuple[str, dict[str, Any]], ...] = ()  # buttons, each with the arguments that it gives
    price: str = ""  # of a player's own move, with its default arguments


class Moves(Answer, frozen=True, kw_only=True):
    character: str | None
    moves: list[Option]


class Told(Struct, frozen=True):
    """An entry of the log. `command` is null for a viewer who may not see all that it holds."""

    entry: int
    at: str
    author: str
    link: str | None
    session: int
    status: str
    verb: str
    command: str | None
    note: str | None
    secret: bool
    corrected_by: int | None
    dice: list[Rolled]
    lines: list[str]
    facts: list[Said]
    results: list[Outcome]
    hidden: list[str] | UnsetType = UNSET  # for the GM: who is no NPC now, but is hidden here as one
    shown_to: list[str] | UnsetType = UNSET  # for the GM: whose players are in on the secret
    note_hidden: bool | UnsetType = UNSET  # for the GM: players see the entry without its note
    date: str | None = None  # the day on which it happened, if one was given
    month: int | UnsetType = UNSET  # in a log

    def tags(self) -> list[str]:
        tags = {
            self.status: self.status not in ("live", "meta"),
            str(self.date): self.date,
            "secret": self.secret,
            f"shown to {', '.join(self.shown_to or ())}": self.shown_to,
            f"{', '.join(self.hidden or ())} hidden from players": self.hidden,
            "note hidden from players": self.note_hidden and not self.secret,
            f"corrected by entry {self.corrected_by}": self.corrected_by,
        }
        return [tag for tag, applies in tags.items() if applies]


class Heading(Struct, frozen=True):
    """A game session's number, title and day. A day that was never given is the one when it was recorded.

    At a table that plays by post it is a month's, and `month` is its number.
    """

    session: int
    title: str | None = None
    date: str | None = None
    month: int | None = None

    def __str__(self) -> str:
        name = f"Game session {self.session}" if self.session else "Before play"
        name = f"Month {self.month}" if self.month else name
        return name + (f": {self.title}" if self.title else "") + (f", {self.date}" if self.date else "")


class Log(Answer, frozen=True, kw_only=True):
    entries: list[Told]
    more: bool  # there are earlier entries than these
    sessions: list[Heading] = []  # of these entries
    months: list[Heading] = []  # in their place, at a table that plays by post

    def heading(self, told: Told) -> Heading:
        by_month = (one for one in self.months if one.month == told.month)
        by_session = (one for one in self.sessions if one.session == told.session)
        return next(by_month, None) or next(by_session, Heading(told.session))


class RulesInForce(Answer, frozen=True, kw_only=True):
    """The reply to `rules`: each setting's value, and descriptions of the settings and the fields."""

    rules: str
    base: str
    settings: dict[str, Any]
    inputs: list[Input]
    fields: list[Input]
    add_fields: list[Input]
    table_fields: list[Input]
    template: str | UnsetType = UNSET
    warnings: list[str] = []


class Proposal(Struct, frozen=True):
    number: int
    status: str
    author: str
    words: list[str]  # what follows `do`
    summary: str
    note: str
    outcome: str = ""  # what became of one that was answered, as things stand now
    prepared: bool = False  # it is the GM's own, which no player sees
    secret: bool = False
    can_be_offered: bool = False

    def with_note(self) -> str:
        return f"{self.summary}: “{self.note}”" if self.note else self.summary


class Proposals(Answer, frozen=True, kw_only=True):
    proposals: list[Proposal]  # those that wait
    settled: list[Proposal]  # the latest that were answered


class Verdict(Answer, frozen=True, kw_only=True):
    entries: int
    lines: list[str]
