"""What stands at the top of every page, and the changes of stage that every page announces."""

from collections.abc import Iterator

from msgspec import Struct

from gloam.campaign.replies import Told
from gloam.campaign.request import Query
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.log import LogQuery, change_summary
from gloam.campaign.view.price import is_the_fall
from gloam.campaign.view.standing import card_of
from gloam.campaign.view.waiting import questions_of
from gloam.engine.display import Stage

LATEST = 6  # entries beside the party


class StageEvent(Struct, frozen=True):
    """A character has entered a dark stage, left one, or reached the lightest."""

    entry: int
    character: int
    headline: str
    stage: Stage
    effects: list[str]  # that they now have, as far as the actor sees them


class Header(Struct, frozen=True):
    """The fields after `undoes` are filled in only for the GM."""

    title: str
    scene: tuple[int, ...]  # the clocks, which identify the present scene
    events: list[StageEvent]
    since: int  # the oldest entry that `events` covers
    questions: int = 0  # that wait for a player
    undoes: str = ""
    redoes: str = ""
    revision: int | None = None
    proposals: int = 0


class ReadHeader(Query[Header], frozen=True):
    least = "viewer"

    def run(self, tx: Transaction) -> Header:
        return header(tx, LogQuery(last=LATEST).run(tx).entries[::-1])


def header(tx: Transaction, latest: list[Told]) -> Header:
    """Built from the `latest` entries that the actor sees, so that a secret one changes nothing in it."""

    def summary(number: int | None) -> str:
        return change_summary(tx, tx.entry(number)) if number else ""

    title, head, now = tx.world.rules.title, tx.head, tx.world.clock
    scene = now.session, now.ended, now.adventure, now.scene, now.day, now.month
    events, since = [*_events(tx, latest)], min((one.entry for one in latest), default=0)
    if not tx.actor.is_gm:
        is_own = latest and tx.actor.may_take_back(tx.entry(latest[0].entry).telling)
        own = filter(None, map(tx.world.member, tx.actor.characters))
        questions = sum(1 for member in own for _ in questions_of(tx, member))
        return Header(title, scene, events, since, questions, summary(latest[0].entry) if is_own else "")
    undone = head.undone and tx.ledger.story.head(head.undone - 1).done
    waiting = sum(not one.prepared for one in tx.ledger.proposals.open().values())
    return Header(title, scene, events, since, 0, summary(head.done), summary(undone), head.revision, waiting)


def _events(tx: Transaction, latest: list[Told]) -> Iterator[StageEvent]:
    """A player's closing roll is announced by its `end`, since the log has no entry for the roll itself."""
    rules, visibility = tx.world.rules, tx.visibility
    changes = [(one, result) for one in latest for result in one.results if "stage" in result.changes]
    members = {visibility.name(one.id): one for one in visibility.everyone()} if changes else {}
    stages = {stage.name: stage for stage in rules.stages}
    for told, result in changes:
        (old, new), member = map(stages.get, result.changes["stage"]), members.get(result.name)
        if not (old and new and member) or told.verb == "import":
            continue
        if new.shade == "dark":
            deed = "falls" if is_the_fall(rules, new.name) else f"becomes {new.name}"
        elif old.shade == "dark":
            deed = "comes back"
        elif new.shade == "light" and old.shade not in ("light", "dusk"):
            deed = f"becomes {new.name}"
        else:
            continue
        card = card_of(view := visibility.character(member))
        announced = rules.announced_effects(view.state) if card.stage == new.name else []
        effects = [effect for effect in card.effects if effect in announced]
        yield StageEvent(told.entry, member.id, f"{result.name} {deed}", new, effects)
