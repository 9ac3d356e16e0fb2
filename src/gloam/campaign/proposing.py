"""Keeping a player's proposal, or what the GM prepares, beside the story until it is answered."""

from msgspec import UNSET, structs

from gloam.campaign.dispatch import check_move
from gloam.campaign.play import commands
from gloam.campaign.play.summaries import summary
from gloam.campaign.replies import Reply, Said
from gloam.campaign.request import Request
from gloam.campaign.secrecy import cannot_be_shown, npcs_named, secrecy_of
from gloam.campaign.transaction import Transaction
from gloam.campaign.visibility import Visibility
from gloam.engine import limits
from gloam.engine.kinds import Other
from gloam.engine.refusal import Misuse, TooMuch, refused_within
from gloam.ledger.side_tables import Proposed

MOST_WAITING = 20  # from one player


def _check_arguments(visibility: Visibility, command: commands.Do) -> None:
    """Refuses a move to be made later if it lacks an argument now."""
    check_move(visibility, command, proposing=True)
    others = {key: Other(other, None) for key, other in command.others.items()}
    move = visibility.world.rules.moves[command.move]
    arguments = move.bind(command.arguments | others)
    with refused_within(move.label):
        move.check_complete(arguments)


def offer_of(visibility: Visibility, command: commands.Played, *, secret: bool = False) -> commands.Offer:
    if not (isinstance(command, commands.Do) and len(command.ids) == 1):
        raise Misuse("An offer is one character's move. Name one, and offer it to each in turn.")
    _check_arguments(visibility, command)
    return commands.Offer(command, secret)


def propose(
    tx: Transaction, request: Request, command: commands.Do | commands.Note, replaces: int | None = None
) -> Reply:
    store, own = tx.ledger.proposals, tuple(sorted(tx.actor.characters))
    if request.roll is not None:
        raise Misuse("That move waits as a proposal, and takes its dice when it is played. Leave them out.")
    if isinstance(command, commands.Do):
        _check_arguments(tx.visibility, command)
    most = limits.ITEMS if tx.actor.is_gm else MOST_WAITING
    if not replaces and sum(one.characters == own for one in store.open().values()) >= most:
        way_out = "Play or drop some first." if tx.actor.is_gm else "Let the GM answer those first."
        raise TooMuch(f"You have {most} proposals waiting. {way_out}")
    secrecy = secrecy_of(tx, request, command, store.get(replaces) if replaces else None, edited=True)
    if (hidden := npcs_named(tx, command)) and secrecy.shown_to:
        raise cannot_be_shown()
    stored = commands.stored(command)
    proposed = Proposed(stored, tx.actor.name, characters=own, hidden=hidden, **structs.asdict(secrecy))
    number = replaces or store.next_number()
    if not request.dry_run:
        store.put(number, "open", proposed)
    waits = "is prepared, where only the GM sees it" if proposed.prepared else "waits for the GM"
    text = f"Proposal {number} {waits}: {summary(command, tx.world.rules, tx.visibility.name)}"
    return Reply(
        revision=tx.revision,
        lines=[text],
        facts=[Said(None, "event", text)],
        proposal=number,
        prepared=proposed.prepared,
        dry_run=request.dry_run or UNSET,
    )
