"""The request for a forecast, which the shell, the pages and Discord all build."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec import structs

from gloam.engine.kinds import Number
from gloam.engine.refusal import Message, TooMuch, WayOut, refused_within
from gloam.engine.words import pick
from gloam.odds import limits
from gloam.odds.chain import Chain
from gloam.odds.method import Method, Sample
from gloam.odds.report import Course, Past, Report, Session, Wait
from gloam.odds.session_plan import SessionPlan, acts_listed
from gloam.odds.stepping import forecast
from gloam.odds.subject import Subject, stage_named
from gloam.odds.waits import wait_for
from gloam.rules.house import HouseRules

DEFAULT_SESSIONS = 20
PARTY_RUNS = 1_000


class ForecastRequest(Method, frozen=True):
    """A forecast to make. It needs no campaign file, so it can run in any thread or in a `Worker`."""

    subjects: Sequence[Subject]  # the party, or one character under each of some habits; the last is charted
    party: bool = False
    versus: Sequence[HouseRules | str] = ()  # other rules for the last subject
    sessions: int = DEFAULT_SESSIONS
    until: str | None = None
    follow: str | None = None  # a number to chart in place of the score

    def run(self, progress: limits.Progress = limits.unwatched) -> Any:
        """A `Report`, or a `PartyReport`. `progress` is called often, and may raise to stop the work."""
        Number("", 1, limits.SESSIONS).read(self.sessions, "sessions")
        if not self.party:
            return self.answer(partial(self._report, self._compared(), progress))
        from gloam.odds.party import party_report, with_habits

        kept = with_habits(self.subjects)
        *parts, last = limits.parts_of(progress, len(kept) + 1)
        reports = [
            self.answer(partial(self._report, [one], part)) for one, part in zip(kept, parts, strict=True)
        ]
        return party_report(self.subjects, reports, partial(self.sampled, usual=PARTY_RUNS), last)

    def _compared(self) -> list[Subject]:
        *others, subject = self.subjects
        if len(self.versus) + len(others) > limits.VERSUS:
            raise TooMuch(f"That is over {limits.VERSUS} other rules and habits to compare. Give fewer.")
        subject.plan()  # so that a fault of its own is not blamed on what it is compared with
        for other in others:
            with refused_within(other.habits.source):
                subject.require_same_game(other.rules, "habits for that one")
        return [subject, *map(subject.under, self.versus), *others]

    def _report(
        self, subjects: Sequence[Subject], progress: limits.Progress, sample: Sample | None
    ) -> Report:
        """Counts every subject, or with `sample` estimates every one with the same dice."""
        plans, courses = [one.plan() for one in subjects], []
        rules, me, timeline = subjects[0].rules, subjects[0].me, subjects[0].timeline
        until = stage_named(rules, self.until) if self.until else None
        meter = rules.meter(me)
        label = meter.label if meter else rules.score_name
        if self.follow:
            from gloam.odds.numbers import numbers_of

            for plan in reversed(plans):
                number = pick(self.follow, numbers_of(plan.rules, plan.me), "field")
                plan.score_name, label, plan.score = number
        is_score = plans[0].score_name == rules.score_name
        sampled = sample(self.sessions * sum(plan.moves for plan in plans)) if sample else None
        for subject, plan, part in zip(subjects, plans, limits.parts_of(progress, len(plans)), strict=True):
            if sampled:
                from gloam.odds.simulation import simulate

                sessions, waits = simulate(
                    plan, self.sessions, sampled, until=until, progress=part, together=plans
                )
            else:
                with (chain := Chain(plan)).naming_fields():
                    sessions, waits = _count(chain, self.sessions, until, part)
            course = Course(
                rules=subject.rules_name,
                sessions=sessions,
                mean_sessions=waits[until].mean if until in waits else None,
                waits=waits,
                break_even=None if plan.habits.each else plan.outlook.break_even(plan.me),
                assumed=_assumed(subject, plan),
                habits=plan.spelled_out(),
                skipped=list(subject.skipped),
            )
            courses.append(course)
        return Report(
            **structs.asdict(courses[0]),
            name=subjects[0].name,
            label=label,
            stages=list(rules.stages),
            bands=list(meter.bands) if is_score and meter and meter.value == rules.score(me) else [],
            now=Past(timeline.latest, plans[0].score(me), str(rules.stage(me))),
            under_way=timeline.under_way,
            history=list(timeline.history) if is_score else [],
            until=until,
            simulated=sampled,
            versus=courses[1:],
        )


def _count(
    chain: Chain, count: int, until: str | None, progress: limits.Progress
) -> tuple[list[Session], dict[str, Wait]]:
    sessions = forecast(chain, count, progress)
    stages = [stage.name for stage in chain.plan.rules.stages]
    # The stage that was asked about goes first, since they all draw on one allowance of work.
    order = sorted(stages, key=lambda stage: stage != until)
    waits = {stage: wait_for(chain, stage, sessions, thorough=stage == until) for stage in order}
    if until in waits and waits[until].comes == "unknown" and not waits[until].looked:
        raise limits.TooManyStates(way_out=Message("Leave out ", WayOut(option="until")))
    return sessions, {stage: waits[stage] for stage in stages}


def _assumed(subject: Subject, plan: SessionPlan) -> list[str]:
    """Some lines are a `Message`, so that a page can call a move by its label."""
    timeline, lines = subject.timeline, [*subject.left_out, *plan.assumed()]
    if timeline.under_way:
        period = f"{plan.habits.period.capitalize()} {timeline.latest}"
        lines.insert(0, f"{period} is under way, and ends with no further moves.")
    if subject.skipped:
        lines.append(Message("Skipped, as no part of these rules: ", acts_listed(subject.skipped), "."))
    for act, why in plan.never_made().items():
        lines.append(Message("In this forecast the rules never allow ", WayOut(act=act), ": ", why))
    return lines
