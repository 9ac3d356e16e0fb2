"""A character's story together with the path of their score, as their page shows them."""

from collections import deque
from contextlib import suppress

from msgspec import DecodeError, Struct

from gloam.campaign.actor import player_of
from gloam.campaign.names import find_member
from gloam.campaign.play.world import Member
from gloam.campaign.request import Query
from gloam.campaign.story_replies import Story
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.story import stories_of
from gloam.campaign.view.timeline import Timeline
from gloam.engine.display import Meter
from gloam.engine.refusal import Refusal
from gloam.ledger.records import Telling

MOST_ENTRIES = 1_500  # that a chart of one character's score reads, from the latest back


class Path(Struct, frozen=True):
    meter: Meter
    steps: list[tuple[int, int, str]]  # the game session or month, score and stage after each change
    cut: bool  # earlier entries were left out
    period: str = "game session"
    latest: int = 0  # the number of the present period


class Arc(Struct, frozen=True):
    story: Story
    path: Path | None  # None if they have no score, or none that the actor may see


class ReadArcs(Query[list[Arc]], frozen=True):
    """The actor's view of a character. A GM also gets their player's, unless they are an NPC."""

    least = "viewer"
    name: str

    def run(self, tx: Transaction) -> list[Arc]:
        member = find_member(tx.visibility, self.name)
        views = [tx, tx.seen_by(player_of(member.id))] if tx.actor.is_gm and not member.state.npc else [tx]
        latest = deque[tuple[int, Telling]](maxlen=MOST_ENTRIES + 1)
        stories = stories_of(views, member, latest.append)
        return [
            Arc(story, _path(view, member, [*latest])) for view, story in zip(views, stories, strict=True)
        ]


def _path(tx: Transaction, member: Member, latest: list[tuple[int, Telling]]) -> Path | None:
    visibility, timeline = tx.visibility, Timeline(tx)
    if not (meter := visibility.sees_numbers(member.id) and tx.world.rules.meter(member.state)):
        return None
    seen = [
        (period, one)
        for period, one in latest[-MOST_ENTRIES:]
        if not one.hidden or visibility.of_entry(one).sees(member.id)
    ]
    results = [
        ((period, result.score, result.stage), not telling.secret or visibility.knows_of(telling))
        for period, telling in seen
        for result in telling.results
        if result.id == member.id and result.score is not None and result.stage
    ]
    # A secret has no point of its own. It shows in the next one, or where its game session ends.
    last = {step[0]: at for at, (step, _) in enumerate(results)}
    steps = [step for at, (step, is_known) in enumerate(results) if is_known or last[step[0]] == at]
    moved = [step for at, step in enumerate(steps) if not at or steps[at - 1][1:] != step[1:]]
    if moved and moved[0][2] not in {band.stage for band in meter.bands}:
        # The scale of one who has fallen no longer shows where they fell from.
        changes = (change for _, telling in seen for change in telling.changes)
        first = next((change for change in changes if change.key == member.id), None)
        with suppress(Refusal, DecodeError):
            then = first and tx.world.decode(member.id, bytes(first.after))
            meter = (then and tx.world.rules.meter(then.state)) or meter
    return Path(meter, moved, len(latest) > MOST_ENTRIES, timeline.period, timeline.latest) if moved else None
