"""Where the last game session or month left things."""

from collections.abc import Iterator
from itertools import chain, islice

from gloam.campaign.play.world import Member
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.timeline import Timeline
from gloam.campaign.view.waiting import questions_of
from gloam.engine.words import counted, figure, label, listing
from gloam.ledger.records import Result

NEAR = 0.1  # of the scale, within which a threshold is worth a mention
MOST_CHARACTERS = 8  # who get a line
MOST_READ = 100  # characters whose history is looked at


def previously(tx: Transaction, period: int, *, by_month: bool = False) -> list[str]:
    """What changed in that period and since, who is near a threshold, and what is still open."""
    timeline, start = Timeline(tx, by_month=by_month), tx.ledger.story.start_of(period)
    if not (by_month or start):
        return []
    place = start.place if start and not by_month else timeline.places(period)[0]
    party = [member for member in tx.visibility.everyone() if not (member.retired or member.state.npc)]
    remarks = ((one.name, "; ".join(_remarks(tx, one, place))) for one in party[:MOST_READ])
    news = (f"{name}: {said}." for name, said in remarks if said)
    lines = list(islice(news, MOST_CHARACTERS))
    if next(news, None) or party[MOST_READ:]:
        lines.append("The standings have the rest.")
    waiting = tx.ledger.proposals.open().values() if tx.actor.is_gm else ()
    for prepared, noun in ((False, "proposal"), (True, "prepared move")):
        if count := sum(one.prepared == prepared for one in waiting):
            lines.append(f"{counted(count, noun)} {'waits' if count == 1 else 'wait'} for you.")
    title = timeline.heading(period).title
    return [f"Last time: “{title}”", *lines] if title else lines


def _standing_before(tx: Transaction, character: int, place: int) -> Result | None:
    """The character's last result before a place, or their first if they joined after it."""
    entries = tx.ledger.story.entries(start=place - 1, backwards=True, character=character, first_page=1)
    if not (latest := next(entries, None)):
        entries = islice(tx.ledger.story.entries(character=character, first_page=1), 1)
    for entry in islice(chain(filter(None, [latest]), entries), 200):
        if not tx.visibility.of_entry(entry.telling).sees(character):
            break
        for result in entry.telling.results:
            if result.id == character:
                return result
    return None


def _remarks(tx: Transaction, member: Member, place: int) -> Iterator[str]:
    then = _standing_before(tx, member.id, place)
    rules, visibility, me = tx.world.rules, tx.visibility, member.state
    meter, stage = visibility.sees_numbers(member.id) and rules.meter(me), rules.stage(me)
    if meter and then and then.score not in (None, rules.score(me)):
        yield f"{meter.label} {figure(then.score)} → {figure(rules.score(me))}"
    if then and stage and then.stage != stage:
        yield f"became {stage}"
    if meter and meter.bands:
        reach = max(1, NEAR * (meter.bands[-1].high - meter.bands[0].low))
        yield from (distance.text for distance in rules.distances(me) if distance.amount <= reach)
        for counter in rules.unsettled(me):
            yield f"{label(counter)} {getattr(me, counter)} is still to settle"
    if visibility.sees_numbers(member.id):
        yield from (text[0].lower() + text[1:] for text in rules.prompts(me).values())
    if questions := [question.text.rstrip(".") for _, question in questions_of(tx, member)]:
        yield f"still to answer: {listing(questions)}"
