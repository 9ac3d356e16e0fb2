"""What a rule is handed besides the character: the dice, the table, and somewhere to show its working."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct, structs

from gloam.engine.dice import Dice, Die
from gloam.engine.words import figure, signed

T = TypeVar("T")

Tone = Literal["working", "note", "event", "stage", "gm"]
OTHER = "{other}"
WARNING = "warning: "


class Fact(Struct, frozen=True):
    """One thing that a rule did, about one character or (with `subject` None) the table.

    In the template, `{x:+}` is a signed number and `{other}` is the character whose id is passed as `other`.
    """

    subject: int | None
    tone: Tone
    template: str
    values: Mapping[str, Any]
    # What is read in its place by those who may not see the subject's numbers. None leaves it to the tone.
    for_player: str | None = None
    for_others: str | None = None

    def worded(self) -> str:
        # Names stay out of the text, so that a rename reaches history and a view can hide an NPC.
        values, has_signs = {**self.values}, ":+" in self.template
        for key, value in self.values.items():
            if type(value) is int and value < (1 if has_signs else 0):  # only −1 and +0 need rewording
                values[key] = _Figure(value)
        values["other"] = OTHER
        return self.template.format_map(values)


class _Figure(int):
    def __format__(self, spec: str) -> str:
        return signed(int(self)) if spec == "+" else figure(format(int(self), spec))


class Turn(Generic[T]):
    """Collects all that a rule gives back besides the character. With `facts` None, nothing is explained."""

    __slots__ = ("amount", "dice", "facts", "others", "picked", "rolled", "subject", "table", "warnings")

    def __init__(self, dice: Dice, table: T, facts: list[Fact] | None = None) -> None:
        self.dice = dice
        self.table = table
        self.facts = facts
        self.subject: int | None = None  # whose dice and facts these are
        self.amount: int | None = None  # the number that a move yields for use in play
        self.rolled: dict[str, int] | None = None  # what a roll leaves to be used; see `RuleSet.question`
        # During a `do`: rules for everyone else present, each with the character whose move called for it.
        self.others: list[tuple[int | None, Callable[[Turn[T], Any], Any]]] | None = None
        self.picked: int | None = None  # at a `start`, whom the GM has chosen to trigger
        self.warnings: list[Fact] | None = None  # gathered only where a preview may follow

    def roll(self, die: Die, count: int = 1) -> int:
        return self.dice.roll(self.subject, die, count)

    def check(self, die: Die, at_least: int) -> bool:
        return self.dice.check(self.subject, die, at_least)

    @property
    def face(self) -> int:
        """The face of the latest `check`. It is for the working alone: a forecast has none."""
        return self.dice.last[0]

    def say(self, template: str, /, **values: Any) -> None:
        """Shows working, to those who may see the character's numbers. Pass users' text as a value."""
        if self.facts is not None:
            self.facts.append(Fact(self.subject, "working", template, values))

    def warn(self, template: str, /, **values: Any) -> None:
        """Shows working that a preview stops for, because a move takes several times what it seems to."""
        if self.warnings is not None:
            self.warnings.append(Fact(self.subject, "working", template, values))
        if self.facts is not None:
            self.say(WARNING + template, **values)

    def note(self, template: str, /, **values: Any) -> None:
        """Explains or reminds. The character's player always sees it, so it holds none of their numbers."""
        if self.facts is not None:
            self.facts.append(Fact(self.subject, "note", template, values))

    def announce(self, template: str, /, **values: Any) -> None:
        """Says what everyone at the table sees happen."""
        if self.facts is not None:
            self.facts.append(Fact(self.subject, "event", template, values))

    def tell_player(self, template: str | None = None, /, **values: Any) -> None:
        """Gives the working just said to the character's player, even where their numbers are hidden.

        Working that holds a score needs a template without it, for the amount that the player must act on.
        """
        if self.facts is not None:
            fact = self.facts[-1]
            text = (fact if template is None else Fact(self.subject, "note", template, values)).worded()
            self.facts[-1] = structs.replace(fact, for_player=text)

    def tell_others(self, template: str, /, **values: Any) -> None:
        """Rewords what was just announced, for the other players where the character's numbers are hidden."""
        if self.facts is not None:
            text = Fact(self.subject, "event", template, values).worded()
            self.facts[-1] = structs.replace(self.facts[-1], for_others=text)

    def tell_gm(self, template: str, /, **values: Any) -> None:
        if self.facts is not None:
            self.facts.append(Fact(self.subject, "gm", template, values))
