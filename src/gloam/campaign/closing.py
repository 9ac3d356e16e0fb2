"""Closing rolls that wait for their players.

Each is played into the `end` that left it, so the story, corrections and forecasts see an ordinary `end`.
"""

from collections.abc import Sequence
from itertools import islice

from msgspec import structs

from gloam.campaign.play import commands
from gloam.campaign.play.differences import compare
from gloam.campaign.play.replay import Retelling, played
from gloam.campaign.play.world import Member, World
from gloam.campaign.transaction import Transaction
from gloam.engine.dice import Source
from gloam.engine.refusal import Refusal
from gloam.ledger.records import Line, Telling


def roll_closing(
    tx: Transaction, members: Sequence[Member], dice: Sequence[Source], *, record: bool, why: str = ""
) -> tuple[Telling, World]:
    """Returns the roll's own entry and the state after it. `why` explains a roll that no one asked for."""
    story, ids = tx.ledger.story, tuple(member.id for member in members)
    end = tx.entry(members[0].closing or 0)
    ending = played(end.telling.command)
    assert isinstance(ending, commands.End)
    ending = structs.replace(ending, waiting=tuple(one for one in ending.waiting if one not in ids))
    retelling = Retelling(tx.before(end), (), dice, full=False)
    rewritten = structs.replace(end.telling, command=commands.stored(ending))
    ended = retelling.follow(structs.replace(end, telling=rewritten), ending, later=False)
    retold = [(end, ended)]
    for entry in islice(story.entries(start=end.place), 1, None):
        retold.append((entry, retelling.follow(entry, played(entry.telling.command))))
    if retelling.refused or not ended:
        number, cause = retelling.refused[0]
        raise Refusal("later-refused", f"Entry {number} would then be refused. ", cause, entry=number)
    after = retelling.world
    telling = Telling(
        command=commands.stored(commands.Roll(end.number, ids)),
        session=after.clock.session,
        dice=tuple(face for _, face in retelling.fresh),
        lines=(
            *(Line(one, "note", why) for one in ids if why),
            *(one for one in ended.lines if one.subject in ids),
        ),
        results=tuple(compare(tx.world, after, ids)[0]),
        changes=tx.changes_to(after, [member.id for member in after.everyone()]),
    )
    if record:
        shifts = story.retell((entry, new) for entry, new in retold if new != entry.telling)
        tx.record(structs.replace(telling, shifts=shifts), "meta")
        tx.adopt(World(tx.ledger.cells))
    return telling, after
