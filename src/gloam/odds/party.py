"""A forecast of the whole party. The chance that anyone falls is always estimated with seeded dice."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from gloam.engine.refusal import Message
from gloam.engine.words import counted, listing
from gloam.odds import limits
from gloam.odds.method import Sample
from gloam.odds.report import Report, Sampled
from gloam.odds.simulation import arrivals, check_moves
from gloam.odds.subject import Subject
from gloam.odds.wording import figure, method, percent, shown_sessions


class PartyReport(Struct, frozen=True, kw_only=True):
    """The JSON of `gloam odds --party`."""

    ok: bool = True
    stage: str  # the stage that counts as a fall
    characters: list[Report]
    anyone: list[float]  # as `ever`, for any of those who are not in the stage now
    anyone_reached: list[float]  # likewise, as `reached`
    simulated: Sampled  # how those two were estimated
    left_out: list[str]  # who have played too little
    assumed: list[str]

    def line(self, report: Report) -> list[float]:
        return [one.reached.get(self.stage, 0.0) for one in report.sessions]

    def standing(self) -> list[Report]:
        return [one for one in self.characters if one.now.stage != self.stage]


def with_habits(party: Sequence[Subject]) -> list[Subject]:
    """The subjects whose habits use the commonest clock. If none has habits, returns the first to refuse."""
    known = [one for one in party if one.has_habits] or [party[0]]
    ((clock, _),) = Counter(one.habits.each for one in known).most_common(1)
    return [one for one in known if one.habits.each == clock]


def party_report(
    party: Sequence[Subject], reports: list[Report], sample: Sample, progress: limits.Progress
) -> PartyReport:
    """Adds the chance that anyone falls to `reports`, the forecasts of those who were not left out."""
    stages, sessions = reports[0].stages, len(reports[0].sessions)
    stage = reports[0].until or next((one for one in stages if one.shade == "dark"), stages[-1]).name
    standing = {one.name: one for one in reports if one.now.stage != stage}
    # Each plays the plan of their own forecast, and so has the same chances here.
    plans = [one.plan() for one in party if one.name in standing]
    moves = sessions * max(1, sum(plan.moves for plan in plans))
    sampled = sample(moves)
    check_moves(sampled.runs * moves)
    ended, reached = arrivals(plans, stage, sessions, sampled, progress)

    def anyone(estimates: list[float], field: str) -> list[float]:
        lines = [[getattr(at, field).get(stage, 0.0) for at in one.sessions] for one in standing.values()]
        return _raised(estimates, lines)

    estimated = [f"{one.name}: {method(one.simulated)}" for one in reports if one.simulated]
    exact = "Each other character's line" if estimated else "Each character's line"
    shared = [line for line in reports[0].assumed if all(line in one.assumed for one in reports)]
    assumed = [
        *(f"{one.name} follows {one.habits.source}." for one in reports),
        *estimated,
        *[f"{exact} is exact, as in their own forecast."] * (len(estimated) < len(reports)),
        f"“Anyone” is an estimate: {counted(sampled.runs, 'run')} of the whole table from seed "
        f"{sampled.seed}, within {figure(100 * sampled.error)} percentage points, 19 times in 20.",
        *shared,
        *(Message(f"{one.name}: ", line) for one in reports for line in one.assumed if line not in shared),
    ]
    if fallen := [str(one.name) for one in reports if one.name not in standing]:
        assumed.append(f"Already {stage}, and so not counted: {listing(fallen)}.")
    if left_out := [str(one.name) for one in party if all(one.name != other.name for other in reports)]:
        assumed.append(f"Left out, with too little play to learn from: {listing(left_out)}.")
    return PartyReport(
        stage=stage,
        characters=reports,
        anyone=anyone(ended, "ever"),
        anyone_reached=anyone(reached, "reached"),
        simulated=sampled,
        left_out=left_out,
        assumed=assumed,
    )


def _raised(estimates: list[float], lines: list[list[float]]) -> list[float]:
    """Raises the estimate that anyone falls to at least each character's own chance."""
    return [max(chances) for chances in zip(estimates, *lines, strict=True)]


def summary(party: PartyReport) -> list[str]:
    """The forecast in a few plain lines, for a chat message. They hold users' text."""
    headings, *_, last = numbers(party)
    within = counted(len(party.anyone), party.characters[0].habits.period)
    lines = [f"{name}: {chance}" for name, chance in zip(headings[1:], last[1:], strict=True)]
    return [f"The chance of having been {party.stage} within {within}.", *lines, " ".join(party.assumed)]


def numbers(party: PartyReport) -> list[list[str]]:
    """A table with a row for some of the game sessions, under a row of headings."""
    first, standing = party.characters[0], party.standing()
    rows = [[(first.habits.each or "session").capitalize(), *(str(one.name) for one in standing), "Anyone"]]
    for one in shown_sessions(first.sessions):
        at = one.session - 1
        chances = [(_about if one.simulated else percent)(party.line(one)[at]) for one in standing]
        rows.append([str(first.number(one.session)), *chances, _about(party.anyone_reached[at])])
    return rows


def _about(chance: float) -> str:
    return f"about {chance:.0%}"
