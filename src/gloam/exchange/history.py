"""A table's old log, in any usual layout, as the action that imports it."""

from functools import cache, partial

from msgspec import Struct, structs

from gloam.campaign.imports.log import ColumnRead, ImportLog
from gloam.campaign.imports.rows import ANY_COUNTER, Log, LogRow, LogSession, Overlap, Place
from gloam.campaign.service import CampaignService
from gloam.campaign.view.standing import ReadOverview
from gloam.engine import limits
from gloam.engine.dates import Order
from gloam.engine.kinds import clean_text
from gloam.engine.refusal import Refusal, printable, refused_within
from gloam.engine.words import fold
from gloam.exchange.reading import log_doubts, secrets
from gloam.exchange.reading.contents import Upload, bad_file
from gloam.exchange.reading.log_cells import Days, Moves, faces_of, whole_number
from gloam.exchange.reading.log_columns import Roles, number_roles
from gloam.exchange.reading.log_layout import Tab
from gloam.exchange.reading.log_order import in_order
from gloam.exchange.reading.recognise import load
from gloam.exchange.reading.tables import other_sheets, tables_in


class Choices(Struct, frozen=True, kw_only=True):
    """The GM's answers to whatever a log leaves open."""

    encoding: str | None = None
    dates: Order | None = None
    columns: dict[str, str] = {}  # the role of a column, under its letter or its heading
    words: dict[str, str] = {}  # the character or the move that some words of the sheet stand for
    add: bool = False
    overlap: Overlap | None = None


class LogSheet:
    """The constructor reads the headings, so that they can be shown even if `action` refuses a row."""

    def __init__(self, service: CampaignService, upload: Upload, choices: Choices) -> None:
        self.file, self.rules, self.choices = upload.shown_name, service.ask(ReadOverview()).rules, choices
        self.words = {fold(words): meant for words, meant in choices.words.items()}
        self.moves, self.days = Moves(self.rules, self.words), Days(choices.dates)
        with refused_within(self.file, file=self.file):
            self.roles = Roles(self.rules, choices.columns)
            sheets = load(upload, choices.encoding)
            tables = tables_in(sheets, self.roles.header)
            tabs = [Tab(table, self.roles, is_alone=len(tables) == 1) for table in tables]
        self.tabs = _log_tabs(tabs)
        found = {role for tab in self.tabs for role in tab.found}
        self._number_roles = sorted(number_roles(found) - {"roll"})
        self._value_roles = ("character", "deed", "roll", *self._number_roles)
        # Where a sheet kept no deeds, its dice cannot be checked against its scores.
        self._has_deeds = bool(found & {"deed", "amount", "total", *self.roles.counters})
        self.left = other_sheets(sheets, [tab.table.name for tab in self.tabs])
        self.columns: list[ColumnRead] = []
        hidden = {one for tab in tabs for one in tab.columns if one.letter in tab.table.hidden_columns}
        for name, column in {str(one): one for tab in self.tabs or tabs for one in tab.columns}.items():
            meaning = self.roles.meanings[role := column.field or "ignore"]
            if column.heading or column.field:
                whose = f", for {column.key}" if column.key else ""
                if column in hidden and role in ("deed", "note", "title"):
                    whose += ", kept secret since the column is hidden"
                self.columns.append(ColumnRead(printable(name), role, printable(meaning + whose)))

    def is_log(self) -> bool:
        """A party sheet names each character once, and has no deeds, dice or numbered game sessions."""
        if len(self.tabs) != 1:
            return any(tab.has_sessions or tab.found & {"deed", "roll"} for tab in self.tabs)
        tab = self.tabs[0]
        cells = [(one.field, fold(cell)) for _, row in tab.rows[:1000] for one, cell in row.items()]
        names = [cell for role, cell in cells if role == "character"]
        numbered = any(role == "session" and cell[-1].isdigit() for role, cell in cells)
        has_fields = any(not one.field and self.roles.fields.field(one.heading) for one in tab.columns)
        has_events = bool(tab.found & {"deed", "roll", "before", "loss", "change"})
        return has_events or not names or len({*names}) < len(names) or (numbered and not has_fields)

    def action(self) -> ImportLog:
        with refused_within(self.file, file=self.file):
            sessions = self._sessions()
        tab = self.tabs[0]
        scores = [one for one in tab.columns if one.field in ("score", "before")]
        unsure = [one.field for one in scores] == ["score"] and log_doubts.is_guessed(tab, scores[0])
        ignored = [f"the column {one.column}" for one in self.columns if one.role == "ignore"]
        left = [*(remark for tab in self.tabs for remark in tab.left), *ignored, *self.left]
        return ImportLog(
            file=self.file,
            log=Log(sessions=sessions, names=self.words, add=self.choices.add, overlap=self.choices.overlap),
            columns=self.columns,
            left=[*map(printable, left)],
            unsure_column=str(scores[0]) if unsure else "",
            hidden_rows=sum(number in tab.table.hidden_rows for tab in self.tabs for number, _ in tab.rows),
        )

    def _sessions(self) -> list[LogSession]:
        if not self.tabs:
            example = f"Session, Character, Deed, Roll, {self.roles.score_label}"
            raise bad_file(
                "It is no history sheet, which says whose each row is, and in which game session or on which "
                f"date. Put a row above the others, such as: {example}."
            )
        sessions = in_order(self._rows(), self.rules.score_name)
        if not sessions:
            raise bad_file("It has no rows below its header. Check the file.")
        for session in sessions:
            if self.tabs[1:]:
                log_doubts.check_copies(session.rows)
            if self.roles.settled:
                log_doubts.mark_totals(session.rows, self.rules.score_name)
        log_doubts.check_scores(tab := self.tabs[0], sessions)
        if self.roles.settled and "deed" not in tab.found:
            log_doubts.check_wordless_totals(sessions)
        return sessions

    def _rows(self) -> list[LogRow]:
        records = []
        for tab in self.tabs:
            log_doubts.check_columns(tab, own := tab.records())
            records += [record for record in own if record.cells]
        log_doubts.check_titles(records)
        names = {*map(fold, {record.cells.get("character", "") for record in records})}
        sessions = {record.day: record.session for record in records if record.session and record.day}
        # A long log has the same few deeds and numbers again and again.
        read_values, rows = cache(partial(self._read_values, names)), []
        try:
            for record in records:
                if record.day:
                    self.days.add(record.day)
            for record in records:
                cells, day = record.cells, self.days.day(record.day) if record.day else None
                values = read_values(record.label, *map(cells.get, self._value_roles))
                number, title, _ = record.session or sessions.get(record.day) or (None, "", "")
                if (key := number if number is not None else fold(title) or day) is None:
                    raise bad_file("It says neither its game session nor its date. Fill one in.")
                row = structs.replace(
                    values,
                    place=record.place,
                    session=key,
                    title=clean_text(cells["title"], "The title", limits.NAME) if "title" in cells else "",
                    day=day,
                    note=cells.get("note", ""),
                    gm_note=cells.get("gm-note", ""),
                    secret=record.secret,
                )
                rows.append(row)
        except Refusal as refusal:
            raise record.place.blame(refusal) from None
        return rows

    def _read_values(self, names: set[str], label: str, *cells: str | None) -> LogRow:
        """A row with only its character, deed and numbers. `cells` are in the order of `_value_roles`."""
        words = {role: cell for role, cell in zip(self._value_roles, cells, strict=True) if cell is not None}
        flags = []
        amounts: dict[str, int] = {}
        for role in filter(words.__contains__, self._number_roles):
            if role not in self.roles.flags:
                comma = self.tabs[0].table.decimal_comma
                amounts[role] = whole_number(words[role], self.roles.meanings[role], decimal_comma=comma)
            # The cell may be a tick, an emotion, or the name of whoever it was.
            elif fold(words[role]) not in (*secrets.NO, *names - {fold(words.get("character", ""))}):
                flags.append(role)
        score, before = amounts.pop("score", None), amounts.pop("before", None)
        standing = {name: amounts.pop(role) for role, name in self.roles.standing.items() if role in amounts}
        if label == "start":
            score, before, amounts = None, score if before is None else before, {}
        is_total = "total" in amounts or label == "total" or bool(label and self.roles.settled)
        if "total" in amounts:
            amounts[ANY_COUNTER] = amounts.pop("total")
        if "change" in amounts or "loss" in amounts:
            amounts[self.rules.score_name] = amounts.pop("change", 0) - abs(amounts.pop("loss", 0))
        deed = words.get("deed", "")
        move, arguments, aside = self.moves.named_in(deed)
        if deed and not (move or amounts or standing) and (score is None or self.roles.settled):
            self.moves.check_spelling(deed)
        return LogRow(
            place=Place(0),
            who=secrets.unmarked(words.get("character", "")),
            deed=deed,
            move=move,
            arguments=arguments,
            aside=aside,
            amounts=amounts,
            is_total=is_total and bool(amounts),
            dice=faces_of(words["roll"]) if "roll" in words and (score is None or self._has_deeds) else (),
            before=before,
            score=score,
            standing=standing,
            flags=tuple(flags),
        )


def open_if_log(service: CampaignService, upload: Upload, choices: Choices) -> LogSheet | None:
    """None for a party sheet, and for a file that is no sheet or cannot be read."""
    try:
        sheet = LogSheet(service, upload, choices)
    except Refusal:
        return None
    return sheet if sheet.is_log() else None


def _log_tabs(tabs: list[Tab]) -> list[Tab]:
    """The tabs that are part of the log, and not a party sheet or the GM's plans."""
    usable = [tab for tab in tabs if tab.has_characters()]
    timed = [tab for tab in usable if tab.has_sessions]
    if not timed:  # each may be a game session, with its name for a title
        fullest = max((tab.found for tab in usable), key=len, default=set())
        titled = [tab for tab in usable if tab.found == fullest or tab.found & {"deed", "roll"}]
        return titled if titled[1:] and (number_roles(fullest) or "deed" in fullest) else []
    return [
        tab
        for tab in timed
        if number_roles(tab.found) or "deed" in tab.found or tab.is_secret or not tab.name
    ]
