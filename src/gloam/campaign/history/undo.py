"""`undo` and `redo`. Each reverses a stored change and runs no rule: a redo is the undo of an undo."""

from collections.abc import Iterable

from gloam.campaign.actor import HOST, Forbidden
from gloam.campaign.play import commands
from gloam.campaign.play.differences import compare
from gloam.campaign.play.world import RULES
from gloam.campaign.recording import reply_to
from gloam.campaign.replies import Reply
from gloam.campaign.request import Request
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.log import change_summary
from gloam.engine.dice import Hand
from gloam.engine.refusal import Message, Refusal, WayOut
from gloam.engine.turn import Tone
from gloam.engine.words import fold
from gloam.ledger.records import Change, Entry, Head, Key, Line, Shift, Telling
from gloam.ledger.side_tables import ProposalStatus


def reverse(tx: Transaction, request: Request) -> Reply:
    undoing, head = request.verb == "undo", tx.head
    Hand(request.roll or ()).check_used_up()
    number = head.done if undoing else head.undone
    if not (tx.actor.is_gm or (number and tx.actor.may_take_back(tx.entry(number).telling))):
        # One message for every cause, since the latest change may be a secret.
        raise Forbidden(
            "You can take back only your own move, while it is the latest change and if it rolled no die."
        )
    if number is None:
        hint = "" if undoing else " It follows an undo, before any other change."
        raise Refusal(f"nothing-to-{request.verb}", f"There is nothing to {request.verb}.{hint}")
    entry = tx.entry(number)
    first = entry.telling.made_with or number
    earlier = tx.ledger.story.head(first - 1)
    subject = entry if undoing else tx.entry(earlier.done or 0)
    summary = change_summary(tx, subject)
    _check_whose(tx, request, entry, summary)
    changes, shifts = _reversed([entry, *map(tx.entry, range(number - 1, first - 1, -1))])
    before, after = tx.world, tx.world.with_cells({change.key: bytes(change.after) for change in changes})
    ids = [change.key for change in changes if isinstance(change.key, int)]
    if any(change.key == RULES for change in changes):
        before.everyone()  # in one query, since each will be compared
        ids = list(dict.fromkeys([*(member.id for member in after.party()), *ids]))
    results, lines = compare(before, after, ids)
    began = subject.telling.made_with
    numbers = f"entries {began} to {subject.number}" if began else f"entry {subject.number}"
    tone: Tone = "gm" if tx.actor.is_gm else "event"
    telling = Telling(
        command=commands.stored((commands.Undo if undoing else commands.Redo)(subject.number)),
        session=after.clock.session,
        note=request.note or "",
        secret=request.secret,
        lines=(Line(None, tone, f"{request.verb.capitalize()}es {numbers}: {summary}"), *lines),
        results=tuple(results),
        changes=changes,
        shifts=shifts,
    )
    if request.dry_run:
        with tx.supposing(after):
            return reply_to(tx, request, telling)
    revision = head.revision + 1
    tx.record(telling, "meta", Head(revision, earlier.done, revision if undoing else earlier.undone))
    answer: ProposalStatus = "declined" if subject.status == "meta" else "approved"
    tx.ledger.proposals.follow(subject.number, "open" if undoing else answer)
    tx.adopt(after)
    return reply_to(tx, request, telling)


def _check_whose(tx: Transaction, request: Request, entry: Entry, summary: str) -> None:
    """Stops a GM who is about to reverse another GM's change, or someone else's undo."""
    author, undoing = entry.stamp.author, request.verb == "undo"
    is_own = fold(author) == fold(tx.actor.name) or (undoing and entry.telling.by_player)
    if tx.actor.by_link and not (is_own or request.command.anyone):
        who = "Another GM" if author == HOST.name else author
        did, aim = ("made the latest change", "take it back") if undoing else ("took this back", "restore it")
        way_out = WayOut(request.verb, option="anyone")
        raise Refusal("not-yours", Message(f"{who} {did}: {summary}. To {aim}, use ", way_out, "."))


def _reversed(newest_first: Iterable[Entry]) -> tuple[tuple[Change, ...], tuple[Shift, ...]]:
    """The changes and shifts that take these entries back."""
    changes: dict[Key, Change] = {}
    shifts: list[Shift] = []
    for entry in newest_first:
        for change in entry.telling.changes:
            latest = changes[change.key].before if change.key in changes else change.after
            changes[change.key] = Change(change.key, latest, change.before)
        if entry.status == "meta":
            shifts += (Shift(shift.entry, shift.after, shift.before) for shift in entry.telling.shifts)
        else:
            shifts.append(Shift(entry.number, ("live", entry.telling_id), ("undone", entry.telling_id)))
    return tuple(changes.values()), tuple(shifts)
