"""What comes in from Discord and what goes back: posts, their buttons, and the rules for their text."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from typing import Literal

from msgspec import Struct

from gloam.campaign.access.chat_binding import Caller
from gloam.campaign.replies import Input, Standing
from gloam.engine.dice import Die
from gloam.engine.display import Pile
from gloam.engine.refusal import printable
from gloam.engine.words import counted
from gloam.exchange.markup import discord_text, length

# Discord's documented limits.
DESCRIPTION = 4096  # characters in an embed's text
BUTTONS = 25  # on a message: five rows of five
LABEL = 80  # characters on a button
CUSTOM_ID = 100
CHOICES = 25  # in a completion
CHOICE = 100  # characters in a choice, and in the description of a command or an option

MOST_PAGES = 4  # messages in one reply

TYPE_IT = "type"
MOST_FACES = 20  # a larger die's face is typed


class Call(Caller, frozen=True, kw_only=True):
    id: int
    message: int | None = None  # the public message whose button was pressed
    direct: bool = False  # pressed in a direct message, so the announcer tells the channel

    @property
    def link(self) -> str | None:
        if self.direct:
            return None
        # Ids are ordered by time, so an interaction's id stands for that moment in the channel.
        return f"https://discord.com/channels/{self.server}/{self.channel}/{self.message or self.id}"


class Button(Struct, frozen=True):
    """`id` is `TAG:GROUP:ACTION`. Once one of a group has acted, the whole group is taken away."""

    id: str
    label: str
    style: Literal["primary", "secondary", "success", "danger"] = "secondary"


class Post(Struct, frozen=True):
    """`lines` are markdown. Pass any text from a user or the campaign through `plain` first."""

    lines: list[str]
    buttons: list[Button] = []
    footer: str = ""  # Discord formats nothing there
    colour: int | None = None
    notify: int | None = None  # a user, mentioned above the embed, since inside one that reaches nobody


class Response(Struct, frozen=True):
    """`private` goes to the one who asked, and `public` to the channel."""

    private: Post | None = None
    public: Post | None = None
    spent: bool = False  # the button that was pressed has no more use


def plain(text: object) -> str:
    """Escapes text, so that Discord shows it letter for letter."""
    return discord_text(printable(str(text)).strip())


def bold(text: object) -> str:
    return f"**{plain(text)}**"


def notice(text: str, *, spent: bool = False) -> Response:
    return Response(Post([plain(text)]), spent=spent)


def clipped(text: str, most: int) -> str:
    if length(text) <= most:
        return text
    kept = text.encode("utf-16-le")[: 2 * (most - 1)].decode("utf-16-le", errors="ignore")
    return kept.rstrip("\\") + "…"


def pages(lines: Iterable[str]) -> list[str]:
    """Groups lines into the texts of embeds. If there are too many, the last says how many are left out."""
    room = DESCRIPTION - 100  # for that last remark
    filled: list[list[str]] = [[]]
    used = 0
    for line in (clipped(line, room) for line in lines):
        if used + length(line) > room:
            filled.append([])
            used = 0
        filled[-1].append(line)
        used += length(line) + 1
    if left_out := sum(map(len, filled[MOST_PAGES:])):
        filled[MOST_PAGES - 1].append(f"*…and {counted(left_out, 'more line')}. Ask for less to see them.*")
    return ["\n".join(page).strip() or "…" for page in filled[:MOST_PAGES]]


def _counts(arguments: list[Input]) -> Iterator[dict[str, int]]:
    """Every combination of counts for the arguments, except all zeros."""
    counts = product(*(range((one.high or 0) + 1) for one in arguments))
    for chosen in islice(counts, bool(arguments), BUTTONS + 2):
        yield {one.name: count for one, count in zip(arguments, chosen, strict=True) if count}


class Buttons:
    """Makes the buttons of one campaign. `revision` lets each row of moves be used once.

    A button's id holds its whole meaning, so it works after a restart. An id grants nothing: a press
    becomes a command of whoever pressed, and is checked like any other.
    """

    def __init__(self, tag: str, revision: int = 0) -> None:
        self.tag = tag
        self.revision = revision

    def _with_arguments(self, group: str, action: str, arguments: Mapping[str, object], label: str) -> Button:
        pairs = "|".join(f"{key}={value}" for key, value in arguments.items())
        return Button(f"{self.tag}:{group}:{action}|{pairs}", label, "primary")

    def answers(self, standing: Standing) -> list[Button]:
        ids, row = {card.name: card.id for card in standing.cards}, []
        for question in standing.waiting:
            if question.proposal:
                row += self.verdicts(question.proposal)
                continue
            group = (
                f"answer.{ids[question.who]}.{question.entry or 0}.{0 if question.entry else self.revision}"
            )
            whose = f"{question.who[:20]}: " if standing.waiting[1:] else ""
            for answer in question.answers:
                for used in _counts(answer.arguments):
                    counts = ", ".join(f"{count} {name}" for name, count in used.items())
                    label = whose + ": ".join(filter(None, [answer.label, counts]))
                    row.append(self._with_arguments(group, answer.id, used, label))
        return row

    def pool(self, piles: list[Pile]) -> list[Button]:
        group = f"pool.{self.revision}"
        return [
            self._with_arguments(group, p.move, p.arguments, f"Spend {p.label}") for p in piles if p.count
        ]

    def own_view(self, entry: int) -> Button:
        return Button(f"{self.tag}:entry.{entry}:", "My view")

    def read(self, proposal: int) -> Button:
        return Button(f"{self.tag}:proposal.{proposal}:read", "Read it")

    def verdicts(self, proposal: int, *, offer: bool = False) -> list[Button]:
        return [
            Button(f"{self.tag}:proposal.{proposal}:approve", f"Approve {proposal}", "success"),
            *[Button(f"{self.tag}:proposal.{proposal}:offer", f"Offer {proposal}", "primary")] * offer,
            Button(f"{self.tag}:proposal.{proposal}:decline", f"Decline {proposal}", "danger"),
        ]

    def confirmation(self, held: int) -> Button:
        return Button(f"{self.tag}:held.{held}:go", "Record it", "success")

    def yes_or_no(self, held: int, flag: str) -> list[Button]:
        ways = {"Yes": "true", "No": "false"}.items()
        return [
            Button(f"{self.tag}:held.{held}:flag={flag}={value}", word, "primary") for word, value in ways
        ]

    def faces(self, held: int, die: Die, *, may_roll: bool) -> list[Button]:
        numbers = range(1, die.sides + 1) if die.sides <= MOST_FACES and not die.typed else ()
        group = f"{self.tag}:held.{held}"
        return [
            *(Button(f"{group}:face={face}", str(face)) for face in dict.fromkeys(die.names or numbers)),
            Button(f"{group}:{TYPE_IT}", "Type it", "primary"),
            *([Button(f"{group}:roll", "Roll it for me", "primary")] if may_roll and not die.typed else []),
            Button(f"{group}:cancel", "Cancel", "danger"),
        ]
