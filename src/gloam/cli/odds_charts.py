"""Drawing a forecast in a terminal."""

from collections.abc import Mapping, Sequence

import click

from gloam.cli.drawing import INDENT, LOOKS
from gloam.cli.terminal import echo, say, width
from gloam.engine.refusal import printable
from gloam.odds import party, wording
from gloam.odds.report import Report, Session, Spread
from gloam.odds.wording import figure, percent

SPARE_GLYPHS = "▚▄▀▌#"


def draw_report(report: Report) -> None:
    say(f"{wording.title(report)}, under {report.rules}", bold=True)
    say(
        wording.method(report.simulated),
        colour="yellow" if report.simulated else None,
        dim=not report.simulated,
    )
    echo()
    for line in wording.verdicts(report, report):
        say(line)
    shown = wording.shown_sessions(report.sessions)
    _heading(f"Chance of each stage after each {report.habits.period}")
    _stage_chart(report, shown)
    _heading(f"{report.label} after each {report.habits.period}")
    say("Expect about ●. Half of all futures fall on ━, and nine in ten on ─ or ━.", INDENT, dim=True)
    _score_chart(report, shown)
    if report.versus:
        _heading("Side by side")
        _comparison(report)
    _heading(f"Assumed, from {report.habits.source}")
    for line in wording.habit_lines(report.habits):
        say(f"• In each {report.habits.period}: {line}", INDENT)
    for line in wording.assumptions(report):
        say(f"• {line}", INDENT)


def draw_party(report: party.PartyReport) -> None:
    first = report.characters[0]
    say(f"The chance of having been {report.stage}, after each {first.habits.period}", bold=True)
    for line in columns(party.numbers(report)):
        echo(INDENT + line)
    _heading("Assumed")
    for line in report.assumed:
        say(f"• {line}", INDENT)


def _heading(text: str) -> None:
    echo()
    say(text, bold=True)


def columns(rows: Sequence[Sequence[str]], left: int = 0) -> list[str]:
    """The first `left` columns are aligned left, and the rest right."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(size) if at < left else cell.rjust(size)
            for at, (cell, size) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]


def _stage_chart(report: Report, shown: Sequence[Session]) -> None:
    stages = [stage for stage in report.stages if stage.name in report.sessions[-1].ever]
    looks: dict[str, tuple[str, str]] = {}
    for stage in stages:
        glyph, colour = LOOKS[stage.shade]
        taken = [look[0] for look in looks.values()]  # two stages may share a shade
        looks[stage.name] = next((free for free in glyph + SPARE_GLYPHS if free not in taken), glyph), colour
    head, *rows = columns(
        [[report.habits.each or "session", *(f"{glyph} {name}" for name, (glyph, _) in looks.items())]]
        + [
            [str(report.number(one.session)), *(percent(one.stage.get(name, 0)) for name in looks)]
            for one in shown
        ]
    )
    cells = min(40, width() - len(head) - 2 * len(INDENT))
    echo(INDENT + click.style(head, dim=True))
    for row, one in zip(rows, shown, strict=True):
        echo(f"{INDENT}{row}  {_bar(one.stage, looks, cells)}" if cells >= 8 else INDENT + row)


def _bar(chances: Mapping[str, float], looks: Mapping[str, tuple[str, str]], cells: int) -> str:
    bar, filled, total = "", 0, 0.0
    for name, (glyph, colour) in looks.items():
        total += chances.get(name, 0)
        end = round(total * cells)
        bar, filled = bar + click.style(glyph * (end - filled), fg=colour), end
    return bar


def _score_chart(report: Report, shown: Sequence[Session]) -> None:
    now = report.now.score
    spreads = [Spread(*[now] * 5), *(one.spread for one in shown)]
    head, *rows = columns(
        [
            [report.habits.each or "session", "average", "low", "middle", "high"],
            ["now", figure(now), "", "", ""],
        ]
        + [
            [str(report.number(one.session)), *map(figure, (*one.mean.values(), s.p5, s.p50, s.p95))]
            for one, s in zip(shown, spreads[1:], strict=True)
        ]
    )
    low, high = min(s.p5 for s in spreads), max(s.p95 for s in spreads)
    cells = min(50, width() - len(head) - 2 * len(INDENT))
    axis = figure(low) + figure(high).rjust(cells - len(figure(low))) if cells >= 12 and high > low else ""
    echo(INDENT + click.style(f"{head}  {axis}".rstrip(), dim=True))
    for row, spread in zip(rows, spreads, strict=True):
        echo(f"{INDENT}{row}  {_whiskers(spread, low, high, cells) if axis else ''}".rstrip())


def _whiskers(spread: Spread, low: int, high: int, cells: int) -> str:
    line = [" "] * cells
    for start, end, glyph in (
        (spread.p5, spread.p95, "─"),
        (spread.p25, spread.p75, "━"),
        (spread.p50, spread.p50, "●"),
    ):
        first, last = (round((value - low) * (cells - 1) / (high - low)) for value in (start, end))
        line[first : last + 1] = glyph * (last + 1 - first)
    return "".join(line)


def _comparison(report: Report) -> None:
    """Prints the compared forecasts in columns, as many at a time as fit the terminal."""
    labels, *courses = zip(*wording.comparison(report), strict=True)
    while courses:
        count = len(courses)
        while count > 1 and len(_side_by_side(labels, courses[:count])[0]) > width() - len(INDENT):
            count -= 1
        for line in _side_by_side(labels, courses[:count]):
            echo(INDENT + line)
        if courses := courses[count:]:
            echo()


def _side_by_side(labels: Sequence[str], courses: Sequence[Sequence[str]]) -> list[str]:
    return columns(list(zip(labels, *courses, strict=True)), left=1)
