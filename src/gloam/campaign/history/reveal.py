"""`reveal`. It gives a secret entry a telling that is the same but for being public, and runs no rule."""

from msgspec import structs

from gloam.campaign.actor import AUDIENCE
from gloam.campaign.names import summary_of
from gloam.campaign.play import commands
from gloam.campaign.recording import reply_to
from gloam.campaign.replies import Reply
from gloam.campaign.request import Request
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.log import told_to
from gloam.engine.refusal import Refusal, WayOut
from gloam.ledger.records import Line, Telling


def reveal(tx: Transaction, request: Request, number: int) -> Reply:
    entry = tx.entry(number)
    if entry.status != "live" or not (entry.telling.is_secret or entry.telling.note_hidden):
        why = "is no secret" if entry.status == "live" else "is not part of the story"
        raise Refusal("not-allowed", f"Entry {number} {why}. ", WayOut("log"), " marks the secrets.")
    public = structs.replace(entry.telling, revealed=True, note_hidden=False)
    lines = [Line(None, "gm", f"Reveals entry {number}: {summary_of(tx.visibility, public)}")]
    if not told_to(tx.visibility.of_actor(AUDIENCE), structs.replace(entry, telling=public)):
        lines.append(
            Line(None, "gm", "It is about an NPC or hidden numbers, which players still do not see.")
        )
    telling = Telling(
        command=commands.stored(commands.Reveal(number)),
        session=tx.world.clock.session,
        note=request.note or "",
        lines=tuple(lines),
    )
    if not request.dry_run:
        tx.record(structs.replace(telling, shifts=tx.ledger.story.retell([(entry, public)])), "meta")
    return reply_to(tx, request, telling)
