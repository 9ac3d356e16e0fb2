"""Putting a log's rows in the order of play, whichever way the sheet runs."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from itertools import chain, groupby, pairwise
from operator import attrgetter

from gloam.campaign.imports.rows import ANY_COUNTER, LogRow, LogSession, SessionKey
from gloam.engine.words import fold

LONGEST_CHAIN = 50  # rows of one character in one game session


def in_order(rows: list[LogRow], score_name: str) -> list[LogSession]:
    groups: dict[SessionKey, list[LogRow]] = {}
    histories: dict[tuple[str, str], list[LogRow]] = {}  # each character's rows in each tab
    folded = cache(fold)
    for row in rows:
        groups.setdefault(row.session, []).append(row)
        histories.setdefault((row.place.tab, folded(row.who)), []).append(row)
    days = {key: min((row.day for row in own if row.day), default=None) for key, own in groups.items()}
    backwards = _runs_backwards(histories.values() if len(histories) < len(rows) else [rows])
    keys = _sorted_keys([*reversed(groups)] if backwards else [*groups], days)
    _check_order(histories.values(), keys)
    for key, following in pairwise(keys):
        _check_days(groups[key], groups[following])
    reverse = backwards and not any(map(_closes_last, groups.values()))
    sessions = []
    for key in keys:
        titled = [(row.secret, row.title) for row in groups[key] if row.title]
        secret, title = min(titled, key=lambda pair: pair[0], default=(False, ""))
        own = [*filter(_has_content, groups[key])]
        own = _sorted_rows(own[::-1] if reverse else own, score_name)
        sessions.append(LogSession(key if isinstance(key, int) else None, title, days[key], own, secret))
    while sessions and not sessions[-1].rows:  # numbered ahead, and not played yet
        sessions.pop()
    return sessions


def _has_content(row: LogRow) -> bool:
    words = row.deed or row.note or row.gm_note
    return bool(
        words or row.amounts or row.flags or row.standing or row.has_outcome or row.before is not None
    )


def _runs_backwards(histories: Iterable[list[LogRow]]) -> bool:
    falls = 0
    for row, below in chain.from_iterable(map(pairwise, histories)):
        if isinstance(row.session, int) and isinstance(below.session, int) and row.session != below.session:
            falls += 1 if below.session < row.session else -1
        elif row.day and below.day and row.day != below.day:
            falls += 1 if below.day < row.day else -1
    return falls > 0


def _sorted_keys(keys: list[SessionKey], days: dict[SessionKey, date | None]) -> list[SessionKey]:
    """Sorts by number, or else by day. A game session with only a title stays after the one above it."""
    if all(days.values()) and not all(isinstance(key, int) for key in keys):
        return sorted(keys, key=lambda key: days[key] or date.min)
    ranks, rank = {}, 0
    for key in keys:
        ranks[key] = rank = key if isinstance(key, int) else rank
    return sorted(keys, key=ranks.__getitem__)


def _check_order(histories: Iterable[list[LogRow]], keys: list[SessionKey]) -> None:
    """Refuses titles whose order nothing tells, and numbers that begin again, as in a second season."""
    places = {key: place for place, key in enumerate(keys)}
    for history in histories:
        runs = [(key, [*run]) for key, run in groupby(history, attrgetter("session"))]
        titled = [places[key] for key, rows in runs if isinstance(key, str) and not rows[0].day]
        if history[0].who and titled not in (sorted(titled), sorted(titled, reverse=True)):
            cause = "Nothing tells in which order its game sessions were played. Number or date them."
            raise history[0].ambiguous(cause)
        closed: dict[SessionKey, LogRow] = {}
        for row in (rows[-1] for _, rows in runs if rows[-1].score is not None and not rows[-1].is_deed):
            if (earlier := closed.setdefault(row.session, row)).score != row.score:
                cause = f"{row.who} has another score for this game session in {earlier.place}."
                raise row.ambiguous(f"{cause} Keep one, or number them apart.")


def _check_days(rows: list[LogRow], following: list[LogRow]) -> None:
    """Refuses a game session with days both before and after the whole of the next."""
    days = {row.day: row for row in rows if row.day}
    later = [row.day for row in following if row.day] if len(days) > 1 else []
    if later and min(days) < min(later) and max(later) < max(days):
        cause = "It is dated after the next game session. Check its date, or number it apart."
        raise days[max(days)].ambiguous(cause)


def _closes_last(rows: list[LogRow]) -> bool:
    """Whether someone's closing roll stands below their deeds, although the newest game session is first."""
    firsts, lasts = {row.who: row for row in reversed(rows)}, {row.who: row for row in rows}
    return any(row.has_outcome and not row.is_deed and firsts[who].is_deed for who, row in lasts.items())


def _sorted_rows(rows: list[LogRow], score_name: str) -> list[LogRow]:
    """Sorts by day, and then so that each character's scores follow from one another."""
    rows = sorted(rows, key=lambda row: row.day or date.min)
    places: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        if row.score is not None:
            places.setdefault(row.who, []).append(place)
    for own in places.values():
        if 1 < len(own) <= LONGEST_CHAIN and (linked := _linked([rows[place] for place in own], score_name)):
            for place, row in zip(own, linked, strict=True):
                rows[place] = row
    return rows


def _linked(rows: list[LogRow], score_name: str) -> list[LogRow] | None:
    """Orders the rows so that each begins at the score that the last one left. None if no order does."""

    def start_of(row: LogRow) -> int:
        change = row.amounts.get(score_name, row.amounts.get(ANY_COUNTER, 0))
        return (row.score or 0) - change if row.before is None else row.before

    starts = [*map(start_of, rows)]
    ends = [row.score for row in rows]
    first = next((start for start in starts if starts.count(start) > ends.count(start)), starts[0])
    # Hierholzer's algorithm for an Eulerian path, with scores as nodes and rows as edges.
    waiting, path = list(zip(starts, rows, strict=True)), list[LogRow]()
    stack: list[LogRow | None] = [None]
    while stack:
        at = first if stack[-1] is None else stack[-1].score
        if onward := next((pair for pair in waiting if pair[0] == at), None):
            waiting.remove(onward)
            stack.append(onward[1])
        elif done := stack.pop():
            path.insert(0, done)
    fits = all(start_of(row) == last.score for last, row in pairwise(path))
    return path if fits and not waiting else None
