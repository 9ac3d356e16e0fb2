"""Every export behind one call, for the shell and the web table alike."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import IO

from msgspec import Struct

from gloam.campaign.actor import AUDIENCE, HOST
from gloam.campaign.request import Query
from gloam.campaign.service import CampaignService
from gloam.campaign.transaction import Progress, Transaction
from gloam.campaign.view.span import WHOLE_STORY, Span
from gloam.engine.kinds import spelled
from gloam.engine.refusal import Message, Misuse, WayOut, printable
from gloam.engine.words import listing
from gloam.exchange.markup import MARKUPS
from gloam.exchange.reading.cells import harmless_text
from gloam.exchange.reading.contents import Upload

SUFFIXES = {name: markup.suffix for name, markup in MARKUPS.items()}
SUFFIXES |= {"csv": ".csv", "json": ".json", "foundry": ".json"}
KEEP_IT = "This is the GM's copy, with NPCs, secrets and everyone's numbers. Keep it from your players."
LOG_COLUMNS = (
    "entry",
    "at",
    "session",
    "author",
    "characters",
    "command",
    "note",
    "secret",
    "dice",
    "outcome",
)


class Export(Struct, frozen=True):
    """What to export. An option that means nothing to the format is refused, not ignored."""

    format: str
    span: Span = WHOLE_STORY
    party: bool = False
    for_players: bool = False
    for_gm: bool = False
    actor: Upload | None = None
    name: str | None = None  # the character behind `actor`
    standings: bool = False
    group: str = ""

    def __post_init__(self) -> None:
        filtered, foundry = self.format in ("csv", *MARKUPS), WayOut(option="format", argument="foundry")
        if self.format not in SUFFIXES:
            raise Misuse(f"The formats are {', '.join(SUFFIXES)}. Choose one.")
        if self.party and self.format != "csv":
            raise Misuse("--party goes with --format csv.")
        if (self.standings or self.group) and self.format not in MARKUPS:
            raise Misuse(f"Standings come in {listing(MARKUPS, 'or')}. For a spreadsheet, export the party.")
        if self.for_players and not filtered:
            raise Misuse("--for-players goes with a report or csv. The other formats hide nothing.")
        if self.for_players and self.for_gm:
            raise Misuse("Give --for-players or --for-gm, and not both.")
        if self.span != WHOLE_STORY and (self.party or not filtered):
            raise Misuse("--session, --month, --from and --to go with a report or the log. Leave them out.")
        if self.format == "foundry" and not self.actor:
            example = WayOut("export", option="format", argument="foundry kira.json")
            raise Misuse(foundry, " needs a fresh export of the actor: ", example, ".")
        if self.format != "foundry" and (self.actor or self.name):
            misplaced = Message("An actor's file and ", WayOut(option="name"), " go with ", foundry)
            raise Misuse(misplaced, ". To name the output, use -o FILE.")

    @property
    def has_secrets(self) -> bool:
        """By default a report or an actor has no secrets, and a CSV or JSON file has them all."""
        return self.for_gm or not (self.for_players or self.format in (*MARKUPS, "foundry"))


class Written(Struct, frozen=True):
    revision: int
    remarks: list[str]


class _Write(Query[Written], frozen=True):
    least = "viewer"
    wanted: Export
    title: str
    out: IO[bytes]

    def run(self, tx: Transaction) -> Written:
        pieces, said = _pieces(tx, self.wanted, self.title)
        for piece in pieces:
            self.out.write(piece.encode() if isinstance(piece, str) else piece)
        return Written(tx.revision, [*said, *[KEEP_IT] * self.wanted.has_secrets])


def write_export(
    service: CampaignService,
    wanted: Export,
    out: IO[bytes],
    *,
    as_file: bool,
    progress: Progress | None = None,
) -> Written:
    """The file is locked meanwhile, so `out` must be a local file, and never a pipe or a socket."""
    if as_file and wanted.format == "csv":
        out.write("\ufeff".encode())  # without this mark, Excel misreads UTF-8
    return service.ask(
        _Write(wanted, service.name, out),
        HOST if wanted.has_secrets or wanted.actor else AUDIENCE,
        progress,
    )


def _pieces(tx: Transaction, wanted: Export, title: str) -> tuple[Iterable[str | bytes], list[str]]:
    if wanted.actor:
        from gloam.exchange.writeback import updated_actor

        text, said = updated_actor(tx, wanted.actor, wanted.name)
        return [text], said
    if wanted.format == "json":
        from gloam.campaign.storage.archive import archive

        return archive(tx), []
    if wanted.format == "csv":
        return party_table(tx) if wanted.party else log_table(tx, wanted.span), []
    from gloam.exchange.recap import remarks, report_of

    report = report_of(tx, title, wanted.span, group=wanted.group, only_standings=wanted.standings)
    return MARKUPS[wanted.format].write(report), remarks(tx)


def log_table(tx: Transaction, span: Span) -> Iterator[str]:
    yield _line(LOG_COLUMNS)
    for _, told in span.entries(tx):
        names = dict.fromkeys(fact.who for fact in told.facts if fact.who)
        dice = (f"{die.who}: {die.why} d{die.sides} {die.shows or die.face}" for die in told.dice)
        who, command = ", ".join(names), told.command or told.verb
        details = (told.note, told.secret, " | ".join(dice), " | ".join(told.lines))
        yield _line((told.entry, told.at, told.session, told.author, who, command, *details))


def party_table(tx: Transaction) -> Iterator[str]:
    from gloam.campaign.view.standing import visible_fields

    fields = tx.world.rules.fields
    yield _line(("name", "stage", *fields))
    for member in (one for one in tx.visibility.everyone() if not one.retired):
        sheet = visible_fields(tx.visibility.character(member))
        cells = [member.name, sheet["stage"]]
        for field, param in fields.items():
            # An empty cell means the default, so a field that was cleared must say so.
            cleared = field in sheet and sheet[field] is None and param.default is not None
            cells.append("none" if cleared else sheet.get(field))
        yield _line(cells)


def _cell(value: object) -> object:
    if value is None or type(value) is int:
        return value
    if isinstance(value, dict):
        value = [f"{key}={count}" for key, count in value.items()]
    if not isinstance(value, str):
        value = ", ".join(value) if isinstance(value, list) else spelled(value)
    return harmless_text(printable(value))


def _line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue()
