"""The report that a table posts: what people did in some time, who turned, and where they then stood."""

from collections.abc import Iterator
from itertools import chain, groupby, takewhile

from msgspec import structs

from gloam.campaign.request import Query
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.positions import Position, group_called, positions
from gloam.campaign.view.recap import Line, recap_lines
from gloam.campaign.view.span import WHOLE_STORY, Span
from gloam.campaign.view.timeline import LAST_PLACE, Timeline
from gloam.engine.refusal import Message, WayOut
from gloam.engine.words import figure, signed
from gloam.exchange.markup import Markup, Report, Section


class ReadReport(Query[tuple[str, list[str]]], frozen=True):
    """A report, and its `remarks`. A recap with no span is of the latest game session or month."""

    least = "viewer"
    name: str  # the campaign's
    markup: Markup
    span: Span
    standings: bool = False
    group: str = ""

    def run(self, tx: Transaction) -> tuple[str, list[str]]:
        span, timeline = self.span, Timeline(tx)
        if span == WHOLE_STORY and not self.standings:
            span = Span(month=timeline.latest) if timeline.by_month else Span(timeline.latest)
        report = report_of(tx, self.name, span, group=self.group, only_standings=self.standings)
        return "".join(self.markup.write(report)), remarks(tx)


def remarks(tx: Transaction) -> list[str]:
    """What is said beside a report, and not in it."""
    rules = tx.world.rules
    if tx.actor.role != "viewer" or rules.settings.players_see == "all":
        return []
    why = "This table hides numbers from its players, so the report has only stages."
    how = f"To show them, set “{rules.called('players_see')}” to all, with "
    return [Message(f"{why} {how}", WayOut("rules", argument="players_see=all"), ".")]


def report_of(
    tx: Transaction, name: str, span: Span, *, group: str = "", only_standings: bool = False
) -> Report:
    """The report as the actor may see it. `group` narrows the standings."""
    group = group and group_called(tx, group, span.places(tx)[1])
    heading, table = f"Standings of {group}" if group else "Standings", _standings(tx, span, group)
    if only_standings:
        return Report(", ".join(filter(None, [f"{name}: {heading}", span.title()])), [table])
    sections = chain(_periods(tx, span), [structs.replace(table, heading=heading)], _afterwards(tx, span))
    return Report(f"{name}: {span.title() or 'the story so far'}", sections)


def _periods(tx: Transaction, span: Span) -> Iterator[Section]:
    timeline, empty = span.timeline(tx), True
    ending = span.ending(tx) or LAST_PLACE
    until_the_end = takewhile(lambda pair: pair[0].place <= ending, span.entries(tx))
    for period, entries in groupby(until_the_end, lambda pair: timeline.period_of(pair[0])):
        if lines := [line for entry, told in entries for line in recap_lines(tx, entry, told)]:
            empty = False
            yield Section(str(timeline.heading(period)), lines)
    if empty:
        yield Section("", [[("text", "There is nothing to tell of that time.")]])


def _afterwards(tx: Transaction, span: Span) -> Iterator[Section]:
    """What followed a game session's end is not in its standings, so it is told below them."""
    if ending := span.ending(tx):
        later = (pair for pair in span.entries(tx) if pair[0].place > ending)
        if lines := [line for entry, told in later for line in recap_lines(tx, entry, told)]:
            yield Section("After the game session", lines)


def _standings(tx: Transaction, span: Span, group: str) -> Section:
    first, last = span.places(tx)
    in_play = positions(tx, first, min(last, span.ending(tx) or last), group)
    if not (everyone := [_cells(one) for one in in_play if one.stage]):
        return Section("", [[("text", "No one in play has a stage." if in_play else "No one is in play.")]])
    used = dict.fromkeys(column for cells in everyone for column in cells)
    header = sorted(used, key=lambda column: (column == "Groups", column == "Player"))
    lines: list[Line] = []
    for cells in everyone:
        about = (cell if column == "Stage" else f"{column} {cell}" for column, cell in [*cells.items()][1:])
        lines.append([("bold", cells["Name"]), *(("text", f"· {one}") for one in about)])
    return Section("", lines, [header, *([cells.get(one, "") for one in header] for cells in everyone)])


def _cells(one: Position) -> dict[str, str]:
    was = f", was {one.first_stage}" if one.first_stage not in (None, one.stage) else ""
    numbers = [(called, figure(number)) for called, number in one.numbers.items()]
    cells = [
        ("Name", one.name + " (NPC)" * one.npc),
        ("Stage", one.stage + was if one.stage else ""),
        *numbers[:1],
        ("Change", "" if one.moved is None else signed(one.moved)),
        *numbers[1:],
        ("Player", one.player),
        ("Groups", ", ".join(one.groups)),
    ]
    return {column: cell for column, cell in cells if cell}
