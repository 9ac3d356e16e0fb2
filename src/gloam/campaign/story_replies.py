"""The reply to `story`, and its parts. Like those in `replies`, each is also its own JSON."""

from msgspec import Struct, field

from gloam.campaign.replies import Answer, Heading

SECRET = " (secret)"


class Moment(Struct, frozen=True):
    """A deed and its note. Either may be empty."""

    entry: int
    deed: str
    note: str
    secret: bool = False  # the character's own player does not see it

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.deed, self.note and f"“{self.note}”"])) + SECRET * self.secret


class Chapter(Heading, frozen=True, kw_only=True):
    """One game session of a character's story. A score that the asker may not see is null."""

    before: int | None = field(name="from")
    after: int | None = field(name="to")
    stage: str | None
    moments: list[Moment]


class Total(Struct, frozen=True):
    label: str
    count: int


class Temptations(Struct, frozen=True):
    accepted: int = 0
    refused: int = 0


class Pull(Struct, frozen=True):
    """How often an emotion was named, and what those deeds added to the character's counters."""

    count: int = 0
    amount: int = 0


class TurningPoint(Struct, frozen=True):
    entry: int
    session: int
    stage: str
    note: str | None  # the entry's own
    led_by: list[Moment]  # the deeds that it settled, if it settled any
    secret: bool = False
    cause: str = ""  # what the entry was
    month: int | None = None  # at a table that plays by post

    def moments(self) -> list[Moment]:
        return [*self.led_by, Moment(self.entry, self.cause, self.note or "", self.secret)]


class Ending(Struct, frozen=True):
    entry: int
    session: int
    died: bool
    reason: str | None
    secret: bool = False
    month: int | None = None  # at a table that plays by post


class Story(Answer, frozen=True, kw_only=True):
    """The reply to `story`. `totals` has the moves made most often first."""

    name: str
    summary: str
    label: str | None  # what the score is called
    began: int | None
    score: int | None
    stage: str | None
    sessions: list[Chapter]
    totals: dict[str, Total]
    turning_points: list[TurningPoint]
    ending: Ending | None
    temptations: Temptations = Temptations()
    emotions: dict[str, Pull] = field(default_factory=dict)  # the one named most often first

    def sections(self) -> list[tuple[str, list[tuple[int, str]]]]:
        """The story for an interface that has only text: each heading, with its lines and their depths."""
        reason = [(1, f"“{end.reason}”" + SECRET * end.secret)] if (end := self.ending) and end.reason else []
        turns, chapters = [], []
        for turn in self.turning_points:
            when = Heading(turn.session, month=turn.month)
            turns.append((0, f"{when}, entry {turn.entry}: became {turn.stage}"))
            turns += [(1, str(moment)) for moment in turn.moments()]
        for one in self.sessions:
            change = "" if one.after is None else f" · {self.label} {one.before} → {one.after}"
            chapters += [(0, f"{one}{change}"), *((1, str(moment)) for moment in one.moments)]
        sections = {
            f"The story of {self.name}": [(0, self.summary), *reason],
            "Turning points": turns,
            "Most often": [(0, f"{one.label} × {one.count}") for one in self.most_often()],
            "Temptations": [(0, line) for line in self.pulls()],
            "Months" if any(one.month for one in self.sessions) else "Game sessions": chapters,
        }
        return [(title, lines) for title, lines in sections.items() if lines]

    def pulls(self) -> list[str]:
        accepted, refused = self.temptations.accepted, self.temptations.refused
        lines = [f"Offers: {accepted} accepted, {refused} refused"] if accepted or refused else []
        for place, (name, pull) in enumerate(self.emotions.items()):
            hardest = ", and pulled hardest" if not place and len(self.emotions) > 1 else ""
            lines.append(f"{name} came up {'once' if pull.count == 1 else f'{pull.count} times'}{hardest}")
        return lines

    def most_often(self) -> list[Total]:
        return list(self.totals.values())[:5]
