"""The columns and rows of a log that can be read in two ways, about which the GM is asked."""

import re
from itertools import pairwise

from msgspec import structs

from gloam.campaign.imports.log import ask_about_column
from gloam.campaign.imports.rows import LogRow, LogSession
from gloam.engine.refusal import Refusal, quoted
from gloam.exchange.reading import secrets
from gloam.exchange.reading.log_columns import QUALIFIER, number_roles
from gloam.exchange.reading.log_layout import Record, Tab
from gloam.exchange.reading.tables import Column


def is_guessed(tab: Tab, column: Column) -> bool:
    return not (tab.roles.chosen(column) or QUALIFIER.search(column.heading))


def check_columns(tab: Tab, records: list[Record]) -> None:
    roles, seen = tab.roles, dict[tuple[str, str], Column]()
    guessed = number_roles({one.field for one in tab.columns if not roles.chosen(one)})
    has_numbers = guessed.difference(roles.standing)
    rises_or_falls = roles.start > 0 and not roles.raised_by_deeds
    for column in tab.columns:
        first = seen.setdefault((column.field, column.key), column)
        joins = column.field in ("", "deed", "note", "gm-note", "secret", "visible")
        if first is not column and not (joins or secrets.GM_WORDS.search(f"{first} {column}")):
            cause = f"Columns {first} and {column} both hold {roles.meanings[column.field]}."
            raise ask_about_column(str(column), cause, "ignore", "KIND")
        if not is_guessed(tab, column):
            continue
        cells = (record.cells[column.field] for record in records if column.field in record.cells)
        if not (column.field or has_numbers) and (field := roles.field(column.heading)):
            after = f"{field}-after"
            raise _either(tab, column, field, after if after in roles.standing else "ignore")
        if column.field == "amount" and rises_or_falls and all(map(str.isdigit, cells)):
            raise _either(tab, column, "loss", "change")
        if column.field == "score" and roles.lowest >= 0 and any(cell[0] in "+-−" for cell in cells):
            raise _either(tab, column, "change", "score")


def check_titles(records: list[Record]) -> None:
    """Among numbered or dated game sessions, `about 1` or `?` is no title, and must not add one more."""
    sessions = [one for one in {record.session for record in records} if one]
    if not any(one.number or one.day for one in sessions):
        return
    unclear = {one for one in sessions if one.number is None and re.fullmatch(r".*\d.*|\W+", one.title)}
    for record in records if unclear else ():
        if record.session and record.session in unclear:
            cause = f"Its Session, {quoted(record.session.title)}, is no plain number or date, as others are."
            way_out = 'Write one alone, or put a title after its number, as in "3: The docks".'
            raise record.place.blame(Refusal("ambiguous", f"{cause} {way_out}"))


def check_scores(tab: Tab, sessions: list[LogSession]) -> None:
    """Asks if a column of scores looks more like what each row gained or lost."""
    roles, column = tab.roles, next((one for one in tab.columns if one.field == "score"), None)
    others = number_roles(tab.found) - {"score", "roll", *roles.flags, *roles.standing}
    if others or not (column and is_guessed(tab, column)):
        return
    scores: dict[str, list[int]] = {}
    for row in (row for session in sessions for row in session.rows):
        if row.score is not None and ((row.deed and not roles.settled) or (roles.start and tab.is_wide)):
            scores.setdefault(row.who, []).append(row.score)
    if roles.start and scores and max(map(max, scores.values())) < roles.start / 3:
        raise _either(tab, column, next(iter(roles.settled), "loss"), "score")
    # Most deeds raise a score that starts at 0.
    rises = [before < after for own in scores.values() for before, after in pairwise(own)]
    if not roles.start and rises and sum(rises) <= len(rises) / 2:
        raise _either(tab, column, "change", "score")


def _either(tab: Tab, column: Column, one: str, other: str) -> Refusal:
    cause = f"Column {column} could be {tab.roles.meanings[one]}, or {tab.roles.meanings[other]}."
    return ask_about_column(str(column), cause, one, other)


def check_copies(rows: list[LogRow]) -> None:
    """Refuses a deed that two tabs both have in one game session."""
    tabs: dict[object, str] = {}
    for row in rows:
        tab = tabs.setdefault((row.who, row.deed, *row.amounts.items()), row.place.tab)
        if (row.move or row.amounts) and tab != row.place.tab:
            cause = f"The sheet {quoted(tab)} has the same row. If one is a copy, hide or delete it."
            raise row.ambiguous(cause)


def check_wordless_totals(sessions: list[LogSession]) -> None:
    """In a sheet with no deeds, every closing row that has rows above it may be their total."""
    fitting = []
    for session in sessions:
        above: dict[str, list[int]] = {}
        for row in sorted(session.rows, key=lambda row: bool(row.dice)):
            if not row.dice:
                above.setdefault(row.who, []).append(sum(row.amounts.values()))
            elif row.who in above:
                if row.is_total or not 0 < sum(row.amounts.values()) == sum(above[row.who]):
                    return
                fitting += [row] if above[row.who][1:] else []
    if fitting:
        cause = "Its amount could be one more deed, or the total of the others. Add a Deed column to say."
        raise fitting[0].ambiguous(cause)


def mark_totals(rows: list[LogRow], score_name: str) -> None:
    """In one game session, a closing row with an amount and no words may repeat the sum of the deeds."""
    sums: dict[str, int] = {}
    for index, row in sorted(enumerate(rows), key=lambda pair: not pair[1].deed):
        amount = sum(row.amounts.values()) - row.amounts.get(score_name, 0)
        if row.deed:
            sums[row.who] = sums.get(row.who, 0) + amount
        elif row.amounts and row.has_outcome and row.who in sums and not row.is_total:
            if 0 < sums[row.who] < amount:
                cause = f"Its {amount} could be one more deed, or a total of deeds that give {sums[row.who]}."
                raise row.ambiguous(f"{cause} Write the deed beside it, or Total.")
            rows[index] = structs.replace(row, is_total=amount >= sums[row.who])
