"""What may be asked of a campaign, the verbs that spell it, and how a change can end."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from msgspec import Struct, convert, structs

from gloam.campaign.actor import Role
from gloam.campaign.replies import Reply
from gloam.campaign.transaction import Transaction
from gloam.engine.dice import ROLLED_MARK, Die, DieRefusal, Face, Hand, NeedsRoll, random_face
from gloam.engine.kinds import Who
from gloam.engine.lines import named_pairs
from gloam.engine.params import Params

T = TypeVar("T")
C = TypeVar("C", bound="type[Command]")

CHANGING = ("roll", "ask", "note", "date", "secret", "show-to", "dry-run", "if-revision")
WITHOUT_DICE = ("note", "date", "secret", "dry-run", "if-revision")
VERB_MODULES = [
    f"gloam.campaign.verbs.{name}" for name in ("play", "party", "questions", "look", "proposals", "mend")
]
ANY = 10**6
Words = tuple[str, ...]


class Command(Struct, frozen=True, omit_defaults=True):
    """Something asked of a campaign, with typed fields. Characters are given by name."""

    least: ClassVar[Role] = "gm"  # the least trusted role that may give it
    verb: ClassVar[str] = ""  # `@verb` sets this and the next five
    section: ClassVar[str]  # of the shell's help
    usage: ClassVar[str]
    summary: ClassVar[str]
    word_count: ClassVar[tuple[int, int]]  # the fewest and the most
    options: ClassVar[tuple[str, ...]]
    examples: ClassVar[tuple[str, ...]] = ()
    keys: ClassVar[Params] = {}  # its own `key=value` words

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Command":
        """By default the words are its fields in order, and then its `keys`. `options` are its own."""
        if not cls.keys:
            return cls(*words, **options)
        fields = cls.word_count[0]
        return cls(*words[:fields], **read_keys(words[fields:], cls.keys), **options)


def read_keys(words: Words, keys: Params) -> dict[str, Any]:
    """Reads a verb's own `key=value` words. Names stay as typed, since only the campaign can look them up."""
    return {
        name: value if isinstance(keys[name].kind, Who) else keys[name].kind.read(value, name)
        for name, value in named_pairs(keys, words, "argument").items()
    }


class Query(Command, Generic[T], frozen=True):
    """A read. What it returns is already filtered for the transaction's actor."""

    def run(self, tx: Transaction) -> T:
        raise NotImplementedError


class Action(Command, frozen=True):
    def run(self, tx: Transaction, request: "Request") -> Reply:
        raise NotImplementedError

    def needs_preview(self) -> bool:
        """Whether a request with `confirm` always stops to show its dry run first."""
        return False


class Thrown(Struct, frozen=True, omit_defaults=True):
    """A die that was asked for, and the face given. That face goes to no other die."""

    who: int | None
    die: Die
    label: str
    later: bool = False  # it is for a later entry of a correction
    face: str = ""

    def as_face(self) -> Face | None:
        """Returns None if no face is given yet, or one that the die cannot show."""
        try:
            return Hand([self.face])(self.who, self.die)
        except DieRefusal:
            return None


class Request(Struct, frozen=True, omit_defaults=True):
    """A command, with the options that any change takes and the answers given to it so far."""

    verb: str
    command: Any
    roll: Words | None = None  # None when no dice were given
    ask: bool = False
    note: str | None = None
    date: str | None = None  # year first
    secret: bool = False
    show_to: str | Words | None = None  # names as typed, or whole ones
    dry_run: bool = False
    if_revision: int | None = None
    confirm: Literal["risks", "preview"] | None = None  # what its sender wants to be shown first
    seen: int | None = None  # the revision at which they were shown it
    thrown: tuple[Thrown, ...] | None = None  # the last is the die being asked for
    roll_rest: bool = False  # Gloam rolls whatever is not given, even where dice are asked for
    typed: dict[str, Any] | None = None  # the verb, words and options from which it was read

    def __post_init__(self) -> None:
        if self.show_to is not None:
            structs.force_setattr(self, "secret", True)
        if isinstance(self.command, dict):  # as decoded from JSON
            structs.force_setattr(self, "command", convert(self.command, VERBS[self.verb]))

    @classmethod
    def of(cls, command: Command, **options: Any) -> Self:
        return cls(command.verb, command, **options)

    @property
    def changes_something(self) -> bool:
        return isinstance(self.command, Action)

    def with_face(self, face: str | None) -> Self:
        """Answers the die being asked for. With None, Gloam rolls it."""
        if not self.thrown:
            return self
        *earlier, asked = self.thrown
        if face is None:
            faces = asked.die.names or range(1, max(1, asked.die.sides) + 1)
            face = "" if asked.die.typed else f"{ROLLED_MARK}{faces[random_face(len(faces)) - 1]}"
        return structs.replace(self, thrown=(*earlier, structs.replace(asked, face=face)))

    def without_last_face(self) -> Self:
        return structs.replace(self, thrown=(self.thrown or ())[:-2])


class _Verbs(Mapping[str, type[Command]]):
    """Each verb by its name. Its module is imported on first use, so that a move loads few of them."""

    declared: ClassVar[dict[str, type[Command]]] = {}

    def __getitem__(self, name: str) -> type[Command]:
        # `mend` is light, and comes early so that an undo does not load the views.
        for module in (*VERB_MODULES[:2], VERB_MODULES[-1], *VERB_MODULES):
            if name in self.declared:
                break
            import_module(module)
        return self.declared[name]

    def __iter__(self) -> Iterator[str]:
        for module in map(import_module, VERB_MODULES):
            yield from [name for name, one in [*self.declared.items()] if one.__module__ == module.__name__]

    def __len__(self) -> int:
        return sum(1 for _ in self)


VERBS = _Verbs()


def verb(
    section: str,
    usage: str,
    *,
    words: tuple[int, int] = (0, 0),
    options: tuple[str, ...] = CHANGING,
    least: Role = "gm",
) -> Callable[[C], C]:
    """Declares a command as the verb with which `usage` begins. Its docstring is the verb's help."""
    name, _, rest = usage.partition(" ")

    def declare(command: C) -> C:
        command.verb, command.least, command.section, command.usage = name, least, section, rest
        command.summary, command.word_count, command.options = command.__doc__ or "", words, options
        command.examples = vars(command).get("examples", (name,))
        VERBS.declared[name] = command
        return command

    return declare


class Done(Struct, frozen=True):
    reply: Reply
    repeated: bool = False  # it was done earlier under the same key, and this is the first reply


class DieNeeded(Struct, frozen=True):
    """Nothing was recorded. Ask for the die, and send `request.with_face(…)`."""

    request: Request
    asked: Thrown
    refusal: NeedsRoll  # for a caller that cannot ask for the die
    ran_out: bool  # dice were given in advance, and too few
    problem: str  # what was wrong with the face given last
    position: int
    total: int | None  # as far as can be told before the rest are rolled

    @classmethod
    def stopping(cls, request: Request, wanted: NeedsRoll) -> "DieNeeded":
        later, thrown = bool(wanted.details.get("later")), request.thrown or ()
        asked = Thrown(wanted.subject, wanted.die, f"{wanted.whose()}: {wanted.die.describe()}", later)
        fitting = [one for one in thrown if one.as_face()]
        misfit = any(one.face and one not in fitting for one in thrown)
        return cls(
            structs.replace(request, thrown=(*fitting, asked)),
            asked,
            wanted,
            (request.command.later_roll if later else request.roll) is not None and not request.ask,
            f"That die shows {wanted.die.allowed()}." if misfit else "",
            len(fitting) + 1,
            len(fitting) + wanted.remaining if wanted.remaining > 0 else None,
        )


class Risk(Struct, frozen=True):
    name: str
    stage: str
    shade: str
    meaning: str
    certain: bool
    chance: str


class Confirmation(Struct, frozen=True):
    """Nothing was recorded. Show the preview or the risks, and send `request` once they are accepted."""

    request: Request
    preview: Reply | None = None
    risks: list[Risk] | None = None  # None, with no preview, if the dice can fall in too many ways to count
    again: bool = False  # it was confirmed before, but the campaign has changed since
    warnings: tuple[str, ...] = ()  # the rules' own, such as of a large loss


class Unconfirmed(Exception):
    """Ends the transaction of a change that must be confirmed first."""

    def __init__(
        self, risks: list[Risk] | None = None, warnings: tuple[str, ...] = (), *, preview: bool = False
    ) -> None:
        self.preview = preview  # its dry run is to be shown
        self.risks = risks
        self.warnings = warnings


ChangeOutcome = Done | DieNeeded | Confirmation
