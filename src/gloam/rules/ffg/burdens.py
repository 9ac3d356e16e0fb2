"""Obligation and Duty, which the game's other two books have in place of Morality."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from gloam.engine import Disallowed, Other, Turn, limits
from gloam.engine.display import Chart, Share
from gloam.engine.kinds import Tally, Text, check_size, clean_text
from gloam.engine.words import fold, listing
from gloam.rules.ffg.force import die_for
from gloam.rules.ffg.state import Hero, Pool

LEAST_OBLIGATION, HEAVY_OBLIGATION, DUTY_GOAL = 5, 100, 100
OWN, OTHERS = 2, 1  # how far a roll moves its owner's threshold, and everyone else's
EFFECTS = {"obligation": "obligation_strain", "duty": "duty_wounds"}
MOVES = ("take-on", "settle", "earn-duty")
RANK_IS_DUE = (
    "The party has enough Duty for a rank. An edit gives none, so it comes with the next “Earn Duty”."
)


class Held(Text, frozen=True):
    """A kind of Obligation or Duty, with those that the character has already."""

    suggestions: tuple[str, ...] = ()


def total(held: Tally) -> int:
    return sum(size for _, size in held)


def in_words(field: str, held: Tally) -> str:
    return f"{field.capitalize()} {total(held)}: {listing(f'{kind} {size}' for kind, size in held)}"


def changed(turn: Turn[Pool], me: Hero, field: str, kind: str, by: int) -> Hero:
    sizes, kind = dict(getattr(me, field)), fold(clean_text(kind, "The kind", limits.NAME))
    before = sizes.get(kind, 0)
    if not kind:
        raise Disallowed(f"say which kind of {field.capitalize()} it is, such as debt or support.")
    if not 0 <= before + by <= limits.NUMBER:
        held = in_words(field, getattr(me, field)) if sizes else f"no {field.capitalize()}"
        cause = f"that would take {kind} to {before + by}" if before or by > 0 else f"holds no {kind}"
        raise Disallowed(f"{cause}. They have {held}.")
    sizes[kind] = before + by
    if not sizes[kind]:
        del sizes[kind]
    check_size(len(sizes), field)
    if by < 0 and (left := sum(sizes.values())) < LEAST_OBLIGATION:
        raise Disallowed(f"that would leave Obligation {left}, and no one is ever under {LEAST_OBLIGATION}.")
    turn.say(
        "{by:+} → {what} ({kind}) {before} → {after}",
        by=by,
        what=field.capitalize(),
        kind=kind,
        before=before,
        after=before + by,
    )
    return replace(me, **{field: tuple(sorted(sizes.items()))})


def shares(field: str, heroes: Sequence[Other]) -> tuple[Share, ...]:
    """The chart's rows from 1 up, the largest first. Equal ones keep the order in which heroes were added."""
    held = [(size, hero.id, kind) for hero in heroes for kind, size in getattr(hero.state, field) if size]
    held.sort(key=lambda one: -one[0])
    ends = accumulate(size for size, _, _ in held)
    return tuple(
        Share(end - size + 1, end, who, kind) for (size, who, kind), end in zip(held, ends, strict=True)
    )


def party_total(field: str, party: Sequence[Other]) -> int:
    return sum(total(getattr(hero.state, field)) for hero in party if not hero.state.npc)


def _remark(field: str, size: int, table: Pool) -> str:
    if field == "duty":
        return f"Contribution rank {table.contribution_rank}.{f' {RANK_IS_DUE}' if size >= DUTY_GOAL else ''}"
    return f"At {HEAVY_OBLIGATION} or more, no one may spend experience." if size >= HEAVY_OBLIGATION else ""


def charts(table: Pool, party: Sequence[Other]) -> Iterator[Chart]:
    for field in EFFECTS:
        if holders := [hero for hero in party if getattr(hero.state, field) and not hero.state.npc]:
            size, present = party_total(field, holders), [hero for hero in holders if not hero.state.absent]
            away = " Those who are away are left off the chart." if present != holders else ""
            yield Chart(
                field.capitalize(), size, (_remark(field, size, table) + away).strip(), shares(field, present)
            )


def roll_charts(
    turn: Turn[Pool], party: Sequence[Other], present: Sequence[Other]
) -> dict[int, dict[str, int]]:
    effects: dict[int, dict[str, int]] = {}
    for field, effect in EFFECTS.items():
        if not (chart := shares(field, present)):
            continue
        for share in chart:
            turn.subject = share.character
            turn.tell_gm("{low}–{high} on the chart: {kind}", low=share.low, high=share.high, kind=share.kind)
        turn.subject, title, size = None, field.capitalize(), party_total(field, party)
        roll = turn.roll(die_for(field, 100))
        hit = next((share for share in chart if share.low <= roll <= share.high), None)
        factor = 2 if roll % 11 == 0 or roll == 100 else 1
        verdict = "is past the chart" if hit is None else "strikes, and doubles" if factor > 1 else "strikes"
        verdict = f"{verdict}. {_remark(field, size, turn.table)}".strip()
        # A second total would give away what an absent character holds.
        whose = size if chart[-1].high == size else "of those present"
        turn.announce(
            "{title} {whose}: d100 {roll} {verdict}", title=title, whose=whose, roll=roll, verdict=verdict
        )
        if hit is None:
            continue
        for hero in present:
            turn.subject, own = hero.id, hero.id == hit.character
            by = effects.setdefault(hero.id, {})[effect] = factor * (OWN if own else OTHERS)
            turn.announce(
                "{whose}{what} threshold {by:+} until the game session ends",
                whose=f"their {hit.kind} comes into play: " if own else "",
                what="wound" if field == "duty" else "strain",
                by=by if field == "duty" else -by,
            )
    return effects


def promote(turn: Turn[Pool], party: Sequence[Other]) -> dict[int, Hero]:
    if (size := party_total("duty", party)) < DUTY_GOAL:
        return {}
    turn.table = replace(turn.table, contribution_rank=turn.table.contribution_rank + 1)
    line = (
        "The party's Duty reaches {size}. Its Contribution rank is now {rank}, and every Duty returns to 0."
    )
    turn.announce(line, size=size, rank=turn.table.contribution_rank)
    return {
        hero.id: replace(hero.state, duty=tuple((kind, 0) for kind, _ in hero.state.duty))
        for hero in party
        if hero.state.duty and not hero.state.npc
    }
