"""What players have proposed and the GM has prepared, as one actor may read it."""

from functools import partial

from msgspec import json

from gloam.campaign.names import spell_ids, summary_of
from gloam.campaign.play import commands
from gloam.campaign.play.summaries import summary
from gloam.campaign.replies import Proposal, Proposals, Waiting, WaitingAnswer
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.log import told_to
from gloam.engine.refusal import Message, Refusal, WayOut
from gloam.ledger.side_tables import Proposed

MOST_SEARCHED = 30  # proposals from the latest back, for each answered one that is listed


def proposed_move(proposed: Proposed) -> commands.Do | commands.Note:
    command: commands.Do | commands.Note = json.decode(proposed.command, type=commands.Do | commands.Note)
    return command


def open_proposal(tx: Transaction, number: int) -> Proposed:
    if proposed := tx.ledger.proposals.open().get(number):
        return proposed
    message = Message(f"Proposal {number} is not waiting. ", WayOut("proposals"), " lists those that are.")
    raise Refusal("unknown-proposal", message)


def as_proposal(tx: Transaction, number: int, status: str, proposed: Proposed) -> Proposal:
    command = proposed_move(proposed)
    words = command.words(tx.visibility.name, partial(spell_ids, tx.visibility))[1:]
    said = summary(command, tx.world.rules, tx.visibility.name)
    outcome = _outcome(tx, status, proposed)
    return Proposal(
        number,
        status,
        tx.visibility.author(proposed.author, proposed.characters),
        words,
        said,
        command.text if isinstance(command, commands.Note) else proposed.note,
        outcome,
        proposed.prepared,
        proposed.secret,
        can_be_offered=proposed.prepared and _is_for_one_player(tx, command),
    )


def _is_for_one_player(tx: Transaction, command: commands.Played) -> bool:
    member = isinstance(command, commands.Do) and len(command.ids) == 1 and tx.world.member(command.ids[0])
    return bool(member and not member.state.npc)


def _outcome(tx: Transaction, status: str, proposed: Proposed) -> str:
    entry = tx.ledger.story.entry(proposed.entry) if proposed.entry else None
    if entry is None or status != "approved":
        return "" if status == "open" else status
    if entry.status != "live":
        return "approved, then taken back"
    if commands.loaded(entry.telling.command) == proposed_move(proposed):
        return "approved"
    told = told_to(tx.visibility, entry)
    if told and told.command:
        return f"changed to {summary_of(tx.visibility, entry.telling)}"
    return "changed by the GM"


def proposals(tx: Transaction, most_settled: int = 200) -> Proposals:
    """The GM sees all, and a player their own. Those that are settled come in the order answered."""
    store, actor = tx.ledger.proposals, tx.actor

    def sees(proposed: Proposed) -> bool:
        return actor.is_gm or bool(actor.characters & {*proposed.characters})

    settled = sorted(
        (row for row in store.settled(MOST_SEARCHED * most_settled) if sees(row[2])),
        key=lambda row: row[2].answered,
    )
    return Proposals(
        revision=tx.revision,
        proposals=[as_proposal(tx, number, "open", one) for number, one in store.open().items() if sees(one)],
        settled=[as_proposal(tx, *row) for row in settled[-most_settled:]],
    )


def proposed(tx: Transaction) -> list[Waiting]:
    """Players' proposals, as questions for the GM."""
    waiting = []
    for number, stored in tx.ledger.proposals.open().items() if tx.actor.is_gm else ():
        if not stored.prepared:
            one = as_proposal(tx, number, "open", stored)
            answers = [WaitingAnswer(to, to.capitalize(), f"{to} {number}") for to in ("approve", "decline")]
            text = f"{one.author} proposes {one.with_note()}"
            waiting.append(Waiting(one.words[0], text, answers, proposal=number))
    return waiting
