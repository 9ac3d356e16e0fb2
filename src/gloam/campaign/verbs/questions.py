"""`offer` and `answer`."""

from typing import Any

from msgspec import field, structs

from gloam.campaign.actor import Forbidden
from gloam.campaign.dispatch import check_move
from gloam.campaign.names import Resolver, find_member
from gloam.campaign.play import commands
from gloam.campaign.play.world import Member
from gloam.campaign.proposing import offer_of
from gloam.campaign.recording import Playable, play_closing, play_command
from gloam.campaign.replies import Reply
from gloam.campaign.request import ANY, CHANGING, WITHOUT_DICE, Action, Request, Words, verb
from gloam.campaign.secrecy import Secrecy, secrecy_of
from gloam.campaign.transaction import Transaction
from gloam.campaign.verbs.play import SECTION, Do
from gloam.engine.lines import read_pairs
from gloam.engine.questions import AnswerMove
from gloam.engine.refusal import Misuse, Refusal, WayOut
from gloam.engine.words import listing, pick


@verb(SECTION, "offer NAME MOVE [KEY=VALUE]...", words=(2, ANY), options=WITHOUT_DICE)
class Offer(Playable, frozen=True):
    """Tempt a player with a deed. The note says what it would gain, and no other player sees it wait."""

    examples = ('offer Kira assault --note "The cell door would open, if you let your anger in"',)
    move: Do

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Offer":
        return cls(Do.after_another_verb(words))

    def resolve(self, resolver: Resolver) -> commands.Offer:
        return offer_of(resolver.visibility, self.move.resolve(resolver))

    def run(self, tx: Transaction, request: Request) -> Reply:
        offer = self.resolve(Resolver(tx.visibility, tx.world.rules))
        return play_command(tx, request, structs.replace(offer, secret=request.secret))


@verb(
    SECTION, "answer NAME ANSWER [KEY=VALUE]...", words=(2, ANY), options=(*CHANGING, "entry"), least="player"
)
class AnswerQuestion(Action, frozen=True):
    """Answer a question that waits for a character. `show` lists them."""

    examples = ("answer Kira use-force dark=1", "answer Kira none")
    who: str | int  # a name, or an id
    answer: str
    arguments: dict[str, Any] = field(default_factory=dict)
    entry: int | None = None  # the entry that asked the question

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "AnswerQuestion":
        return cls(words[0], words[1], read_pairs(words[2:]), **options)

    def run(self, tx: Transaction, request: Request) -> Reply:
        member = (
            tx.world.member(self.who) if isinstance(self.who, int) else find_member(tx.visibility, self.who)
        )
        if not (member and tx.visibility.owns(member.id)):
            raise Forbidden("Only the character's own player, or the GM, may answer for them.")
        entry, answer = self._find(tx, member)
        if self.arguments and not answer.most:
            raise Misuse(f"{answer.id} takes no arguments. Leave them out.")
        if entry and entry == member.closing:
            if request.note or request.secret or request.show_to or request.date:
                raise Misuse(
                    f"A closing roll becomes part of entry {entry}, "
                    "so it has no note, day or secrecy of its own. Leave that out."
                )
            return play_closing(tx, request, member)
        command: commands.Played = commands.Dismiss(member.id, entry or 0, answer.id)
        asking = tx.entry(entry).telling if entry else None
        if asking and isinstance(offer := commands.loaded(asking.command), commands.Offer):
            # The table sees what was done, but not what was promised.
            secrecy = Secrecy(
                note=request.note or asking.note,
                secret=request.secret or (asking.is_secret and offer.secret) or answer.id == "withdraw",
                shown_to=asking.shown_to,
                date=request.date or "",
                note_hidden=asking.is_secret and bool(asking.note) and not request.note,
            )
            accepted = structs.replace(offer.move, answers=entry)
            return play_command(tx, request, accepted if answer.id == "accept" else command, secrecy)
        if answer.move:
            move = Do((member.name,), answer.move, self.arguments | answer.arguments)
            command = structs.replace(move.resolve(Resolver(tx.visibility, tx.world.rules)), answers=entry)
            check_move(tx.visibility, command, proposing=True)
            if any(command.arguments.get(name, 0) > most for name, most in answer.most.items()):
                raise Refusal("bad-value", "That is more than was rolled. Use less.")
        secrecy = secrecy_of(tx, request, command)
        if asking and asking.is_secret and not secrecy.secret:
            secrecy = structs.replace(secrecy, secret=True, shown_to=asking.shown_to)
        return play_command(tx, request, command, secrecy)

    def _find(self, tx: Transaction, member: Member) -> tuple[int | None, AnswerMove]:
        from gloam.campaign.view.waiting import questions_of

        found: dict[str, list[tuple[int | None, AnswerMove]]] = {}
        for entry, question in questions_of(tx, member):
            for answer in question.answers if self.entry in (None, entry) else ():
                found.setdefault(answer.id, []).append((entry, answer))
        if not found and self.entry:
            raise Refusal("stale", "That has been answered already, or its moment has passed.")
        if not found:
            raise Refusal("not-allowed", f"Nothing waits for {member.name}'s answer.")
        first, *others = pick(self.answer, found, "answer")
        if others:
            entries = listing(entry for entry, _ in (first, *others))
            which = WayOut(option="entry")
            raise Refusal("ambiguous", f"Entries {entries} each ask that. Say which with ", which, ".")
        return first
