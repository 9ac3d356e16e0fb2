"""A forecast in words, and as a table for a spreadsheet."""

from collections.abc import Iterator, Sequence
from math import ceil

from msgspec import structs

from gloam.engine.refusal import Message
from gloam.engine.words import counted, listing
from gloam.odds.habits import Habits, acts_in_words
from gloam.odds.report import Course, Report, Sampled, Session, Spread, Wait

ALL_BUT_CERTAIN = 0.999
LONGEST_WAIT = 5_000  # game sessions; a century of weekly play


def percent(chance: float) -> str:
    """Never rounds a small chance to none, or a large one to certainty."""
    if chance <= 0 or chance >= 1 - 1e-12:
        return f"{chance:.0%}"
    if not 0.001 <= chance <= 0.999:
        return "<0.1%" if chance < 0.5 else ">99.9%"
    return f"{chance:.0%}" if 0.095 < chance < 0.99 else f"{chance:.1%}"


def figure(number: float) -> str:
    """Rounds to one decimal place, or to a whole number from 1,000 up. It never ends in ".0"."""
    text = f"{number:,.0f}" if abs(number) >= 1000 else f"{round(number, 1) + 0:.1f}".removesuffix(".0")
    return text.replace("-", "−")


def chance_in_words(chance: float, estimated: bool = False) -> str:
    """Words a chance for a sentence. An estimate never claims certainty, or no chance at all."""
    if chance > ALL_BUT_CERTAIN:
        return "certain" if chance >= 1 and not estimated else "all but certain"
    return "almost no chance" if (chance or estimated) and chance < 1 - ALL_BUT_CERTAIN else percent(chance)


def median_in_words(wait: Wait) -> str:
    return "—" if wait.median is None else f"{wait.median:,}" if wait.median else "now"


def mean_in_words(wait: Wait, chance: float) -> str:
    """`chance` is that of the stage within the forecast."""
    if wait.looked:
        return f"over {wait.looked:,}"
    if wait.mean is None:
        doubt = "—" if chance > ALL_BUT_CERTAIN else "may never come"
        return {"maybe": doubt, "never": "never"}.get(wait.comes, "not known")
    if wait.mean > LONGEST_WAIT:
        return f"over {LONGEST_WAIT:,}"
    error = f" ± {figure(wait.mean_error)}" if wait.mean_error else ""
    return figure(wait.mean) + error if wait.mean else "now"


def compares_habits(report: Report) -> bool:
    return any(course.habits.source != report.habits.source for course in report.versus)


def course_name(report: Report, course: Course) -> str:
    """What sets a forecast apart from those it is compared with: its rules, its habits, or both."""
    if not compares_habits(report):
        return course.rules
    if course.rules == report.rules:
        return course.habits.source
    own_habits = course.habits.source == report.habits.source
    return course.rules if own_habits else f"{course.habits.source}, {course.rules}"


def title(report: Report) -> str:
    now = f"{report.label} {figure(report.now.score)}, {report.now.stage}"
    return (
        f"{report.name or 'A character'} ({now}), over {counted(len(report.sessions), report.habits.period)}"
    )


def method(sampled: Sampled | None) -> str:
    if not sampled:
        return "Exact: every fall of the dice was counted."
    return (
        f"Simulated, not exact: {counted(sampled.runs, 'run')} from seed {sampled.seed}. "
        f"Each chance is within {figure(100 * sampled.error)} percentage points, 19 times in 20."
    ) + (sampled.why and f" {sampled.why}")


def habit_lines(habits: Habits, most: int = 12) -> Iterator[str]:
    for step in habits.steps[:most]:
        total = sum(option.weight for option in step)
        if len(step) == 1:
            yield acts_in_words(step[0].do)
        else:
            yield " · ".join(f"{percent(one.weight / total)} {acts_in_words(one.do)}" for one in step)
    if len(habits.steps) > most:
        yield f"and {counted(len(habits.steps) - most, 'more step')}"


def assumptions(report: Report) -> list[str]:
    """What was assumed beside the habits, in each forecast compared."""
    others = ((course_name(report, course), line) for course in report.versus for line in course.assumed)
    return report.assumed + [
        Message(f"Under {name}: ", line) for name, line in others if line not in report.assumed
    ]


def wait_in_words(wait: Wait, chance: float, period: str = "game session") -> str:
    """Returns "" if nothing is known. `chance` is that of the stage within the forecast."""
    if wait.looked:
        return f"not within {counted(wait.looked, period)}, which is as far as Gloam looked"
    parts = [f"even odds within {wait.median:,}"] if wait.median else []
    if wait.mean and wait.mean > LONGEST_WAIT:
        parts.append("on average it takes longer than any campaign")
    elif wait.mean:
        parts.append(f"on average it takes {mean_in_words(wait, chance)}")
    elif wait.comes == "maybe" and chance <= ALL_BUT_CERTAIN:
        parts.append("it may never come")
    return "; ".join(parts)


def stage_in_words(course: Course, stage: str) -> tuple[str, str, str]:
    """The chance of being in it at any point, within how long, and the wait for it, which may be empty."""
    last, wait, period = course.sessions[-1], course.waits[stage], course.habits.period
    reached, ever = last.reached.get(stage, 0), last.ever.get(stage, 0)
    chance, ending = (chance_in_words(one, last.mean_error is not None) for one in (reached, ever))
    within = f"within {counted(last.session, period)}"
    waiting = wait_in_words(wait, reached if wait.midway else ever, period)
    if wait.midway:
        within += ", but only for part of one"
    elif chance != ending:
        within += ", if only for part of one"
        waiting = "; ".join(filter(None, (f"to end one in it, {ending}", waiting)))
    return chance, within, waiting


def score_in_words(report: Report, course: Course) -> str:
    last = course.sessions[-1]
    (mean,) = last.mean.values()
    error = f" ± {figure(last.mean_error)}" if last.mean_error else ""
    return (
        f"{report.label} after {counted(last.session, report.habits.period)}: {figure(mean)}{error} "
        f"on average, and {figure(last.spread.p5)} to {figure(last.spread.p95)} nine times in ten."
    )


def verdicts(report: Report, course: Course) -> list[str]:
    """A sentence for each stage but the present one, from the darkest; then the score, and the break-even."""
    lines, never = [], []
    for stage, wait in reversed(course.waits.items()):
        if wait.comes == "never":
            never.append(stage)
        elif wait.median != 0:
            chance, within, waiting = stage_in_words(course, stage)
            parts = ("" if wait.looked else f"{chance} {within}", waiting)
            lines.append(f"{stage.capitalize()}: {'; '.join(filter(None, parts))}.")
    lines += [f"Never {listing(never, 'or')}, on these habits."] if never else []
    lines.append(score_in_words(report, course))
    if even := course.break_even:
        lines.append(f"Break-even: {figure(even.amount)} {even.of} in each game session.")
    return lines


def shown_sessions(sessions: Sequence[Session]) -> list[Session]:
    """The first game session, and about ten more at even steps up to the last."""
    stride = ceil(len(sessions) / 10)
    return [one for one in sessions if one.session in (1, len(sessions)) or one.session % stride == 0]


def numbers(report: Report) -> list[list[str]]:
    """A table with a row for some of the game sessions, under a row of headings."""
    stages = [stage.name for stage in report.stages if stage.name in report.sessions[-1].ever]
    rows = [
        [(report.habits.each or "session").capitalize(), *stages, f"Average {report.label}", "Nine in ten"]
    ]
    for one in shown_sessions(report.sessions):
        chances = [percent(one.stage.get(stage, 0)) for stage in stages]
        spread = f"{figure(one.spread.p5)} to {figure(one.spread.p95)}"
        rows.append([str(report.number(one.session)), *chances, *map(figure, one.mean.values()), spread])
    return rows


def comparison(report: Report) -> list[list[str]]:
    """A table with a column for each forecast compared, under a row of their names."""
    courses, count = report.courses(), f"{len(report.sessions):,}"
    lasts = [course.sessions[-1] for course in courses]
    rows = [["", *(course_name(report, course) for course in courses)]]
    for stage in dict.fromkeys(stage for course in courses for stage in reversed(course.waits)):
        waits = [course.waits.get(stage, Wait(None, None, "never")) for course in courses]
        if any(stage in last.ever for last in lasts):
            rows.append([f"{stage} after {count}", *(percent(last.stage.get(stage, 0)) for last in lasts)])
        if any(wait.median != 0 and wait.comes != "never" and not wait.looked for wait in waits):
            chances = [last.ever.get(stage, 0) for last in lasts]
            ever, reached = [*map(percent, chances)], [percent(last.reached.get(stage, 0)) for last in lasts]
            rows.append([f"{stage} within {count}", *reached])
            if ever != reached:
                rows.append([f"ends one {stage} within {count}", *ever])
            rows.append([f"even odds of {stage} within", *map(median_in_words, waits)])
            rows.append([f"average wait for {stage}", *map(mean_in_words, waits, chances)])
    rows.append([f"average {report.label}", *(figure(mean) for last in lasts for mean in last.mean.values())])
    evens = [course.break_even for course in courses]
    if first := next(filter(None, evens), None):
        rows.append([f"break-even {first.of}", *(figure(even.amount) if even else "none" for even in evens)])
    return [row for row in rows if set(row[1:]) != {"—"}]


def summary(report: Report) -> list[str]:
    """The whole forecast in a few plain lines, for a chat message. They hold users' text."""
    lines = [f"{title(report)}, from {report.habits.source}."]
    for course in report.courses():
        lines += [f"Under {course_name(report, course)}:"] if report.versus else []
        lines += verdicts(report, course)
    return [*lines, " ".join([*assumptions(report), method(report.simulated)])]


def as_csv(report: Report) -> str:
    """A row for each game session of each forecast compared."""
    import csv
    import io

    stages = list(dict.fromkeys(stage for course in report.courses() for stage in course.waits))
    out = io.StringIO()
    table = csv.writer(out, lineterminator="\n")
    kinds = [f"{kind}_{stage}" for kind in ("stage", "ever") for stage in stages]
    reached, habits = [f"reached_{stage}" for stage in stages], compares_habits(report)
    scores = "mean", *Spread.__struct_fields__
    table.writerow(["rules", "session", *kinds, *scores, "error", *reached, *["habits"] * habits])
    error = report.simulated.error if report.simulated else 0
    for course in report.courses():
        # A spreadsheet would take a name such as `=cmd` for a formula.
        name, source = (
            f"'{text}" if text.startswith(tuple("=+-@")) else text
            for text in (course.rules, course.habits.source)
        )
        for one in course.sessions:
            chances = [round(kind.get(stage, 0), 12) for kind in (one.stage, one.ever) for stage in stages]
            figures = [round(mean, 9) for mean in one.mean.values()] + list(structs.astuple(one.spread))
            passing = [round(one.reached.get(stage, 0), 12) for stage in stages]
            table.writerow([name, one.session, *chances, *figures, error, *passing, *[source] * habits])
    return out.getvalue()
