"""`propose`, `proposals`, `approve` and `decline`. A proposal enters the ledger only once it is approved."""

from typing import Any

from msgspec import structs

from gloam.campaign.actor import Forbidden
from gloam.campaign.names import Resolver
from gloam.campaign.play import commands
from gloam.campaign.proposing import offer_of, propose
from gloam.campaign.recording import play_command, reply_to
from gloam.campaign.replies import Proposals, Reply
from gloam.campaign.request import ANY, CHANGING, WITHOUT_DICE, Action, Query, Request, Words, verb
from gloam.campaign.secrecy import check_unchanged, secrecy_of
from gloam.campaign.transaction import Transaction
from gloam.campaign.verbs.parsing import ENTRY_NUMBER
from gloam.campaign.verbs.play import Do, Note, dated
from gloam.campaign.view.proposals import as_proposal, open_proposal, proposals, proposed_move
from gloam.ledger.records import Line, Telling

SECTION = "Players' suggestions"
PROPOSING = (*WITHOUT_DICE, "show-to")


def _number(words: Words) -> int:
    return int(ENTRY_NUMBER.read(words[0], "The proposal's number"))


@verb(SECTION, "propose NAME MOVE [KEY=VALUE]...", words=(2, ANY), options=PROPOSING, least="player")
class Propose(Action, frozen=True):
    """Suggest a move for the GM to approve. The GM's own waits where no player sees it."""

    examples = ('propose Kira lie --note "To the dockmaster"',)
    move: Do | Note
    replaces: int | None = None  # the number of a prepared move that was edited
    version: str = ""  # its `version_of` when the form showed it

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Propose":
        return cls(Do.after_another_verb(words))

    def run(self, tx: Transaction, request: Request) -> Reply:
        command = self.move.resolve(Resolver(tx.visibility, tx.world.rules))
        if not tx.actor.is_gm and (self.replaces or isinstance(self.move, Note)):
            raise Forbidden("Only the GM keeps things for later.")
        if isinstance(self.move, Note):
            request = self.move.guarded(tx, request)
        if self.replaces:
            check_unchanged(open_proposal(tx, self.replaces), self.version, "That prepared move")
        if isinstance(command, commands.Do) and not tx.actor.is_gm:
            command = dated(tx, command, request.date or "")
        return propose(tx, request, command, self.replaces)


@verb(SECTION, "proposals", options=(), least="player")
class ListProposals(Query[Proposals], frozen=True):
    """List what players have proposed, and what the GM has prepared."""

    def run(self, tx: Transaction) -> Proposals:
        return proposals(tx)


@verb(SECTION, "approve N [NAME MOVE [KEY=VALUE]...]", words=(1, ANY), options=(*CHANGING, "offer"))
class Approve(Action, frozen=True):
    """Make proposal N's move, or another in its place."""

    examples = ("approve 1", "approve 1 Kira theft amount=3")
    number: int
    instead: Do | None = None
    version: str = ""  # the proposal's `version_of` when a form showed it
    offer: bool = False

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Approve":
        return cls(_number(words), Do.after_another_verb(words[1:]) if words[1:] else None, **options)

    def run(self, tx: Transaction, request: Request) -> Reply:
        proposed, resolver = open_proposal(tx, self.number), Resolver(tx.visibility, tx.world.rules)
        command: commands.Played = self.instead.resolve(resolver) if self.instead else proposed_move(proposed)
        if isinstance(command, commands.Do) and command.move in tx.world.rules.moves:
            command = dated(tx, command, request.date or proposed.date)
        if self.offer:
            command = offer_of(tx.visibility, command, secret=proposed.secret or request.secret)
        check_unchanged(proposed, self.version, f"Proposal {self.number}")
        secrecy = secrecy_of(tx, request, command, proposed, edited=bool(self.version))
        reply = play_command(tx, request, command, secrecy)
        if not request.dry_run:
            tx.ledger.proposals.close(self.number, "approved", proposed, reply.entry)
        return structs.replace(reply, proposal=self.number)


@verb(SECTION, "decline N", words=(1, 1), options=("dry-run", "if-revision"))
class Decline(Action, frozen=True):
    """Turn proposal N down."""

    examples = ("decline 1",)
    number: int

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Decline":
        return cls(_number(words))

    def run(self, tx: Transaction, request: Request) -> Reply:
        proposed = open_proposal(tx, self.number)
        summary = as_proposal(tx, self.number, "declined", proposed).with_note()
        telling = Telling(
            command=commands.stored(commands.Decline(self.number)),
            session=tx.world.clock.session,
            lines=(Line(None, "gm", f"{'Dropped' if proposed.prepared else 'Declined'}: {summary}"),),
        )
        if not request.dry_run:
            tx.record(telling, "meta")
            tx.ledger.proposals.close(self.number, "declined", proposed, tx.revision)
        return reply_to(tx, request, telling, proposal=self.number, prepared=proposed.prepared)
