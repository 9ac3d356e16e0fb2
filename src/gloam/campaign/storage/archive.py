"""The whole campaign as one JSON document, and a new campaign from it. Both go a record at a time."""

import hashlib
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from msgspec import MsgspecError, convert, json, structs

from gloam.campaign.actor import HOST
from gloam.campaign.play import commands
from gloam.campaign.play.world import Snapshot, World, origin_cells
from gloam.campaign.storage.json_stream import JsonStream
from gloam.campaign.storage.key_order import key_order, reordered
from gloam.campaign.transaction import Progress, Transaction
from gloam.engine.refusal import Refusal, WayOut, printable
from gloam.ledger import dump, errors, schema
from gloam.ledger.database import Database
from gloam.ledger.file import Ledger
from gloam.ledger.file_names import STEM_BYTES
from gloam.ledger.identity import read_identity, write_identity

FORMAT = "gloam-campaign"
VERSION = 3


def archive(tx: Transaction) -> Iterator[bytes]:
    db, digest, done = tx.ledger.db, hashlib.sha256(), 0
    if not dump.is_complete(db):
        raise errors.damaged(tx.ledger.path, "entries are missing")
    total = dump.count_rows(db)
    identity = read_identity(db)
    # A file of an earlier format stores no name until it is played.
    name = (identity if identity.since else identity.played_in(tx.ledger.path, "")).name
    yield json.encode({"format": FORMAT, "version": VERSION, "name": printable(name)})[:-1]
    for section in dump.SECTIONS:
        yield f',\n"{section}":['.encode()
        for index, record in enumerate(dump.records(db, section)):
            line = json.encode(record)
            digest.update(line := b'%s,"key_order":"%s"}' % (line[:-1], key_order(record, line)))
            yield (b",\n" if index else b"\n") + line
            tx.progress(done := done + 1, total)
        yield b"]"
    yield f',\n"sha256":"{digest.hexdigest()}"}}\n'.encode()


def restore_export(source: IO[bytes], name: str, path: Path, progress: Progress | None = None) -> None:
    """Makes the campaign at `path`, which must be free. If the export is refused, no file is left."""
    size = source.seek(0, io.SEEK_END)
    stream = JsonStream(io.TextIOWrapper(source, "utf-8-sig"))
    version = _version(stream, name)

    def report() -> None:
        if progress:
            progress(source.tell(), size)

    with Ledger.creating(path) as ledger:
        try:
            if version >= 3:
                stream.find("name")
                called = printable(convert(stream.value(), str))[:STEM_BYTES]
                write_identity(ledger.db, structs.replace(read_identity(ledger.db), name=called))
            # Putting keys back in order is slow, so it is done only if the checksum does not match without.
            if not any(_fill(ledger.db, stream, version, report, reorder=one) for one in (False, True)):
                raise ValueError("its checksum does not match")
            stream.finish()
            check_playable(ledger)
            if version == 1:
                schema.mark_hidden(ledger.db)
        except (ValueError, MsgspecError, OverflowError, RecursionError) as error:
            sorting = ", since one from Gloam 1.0.0 needs its keys in their order" if version == 1 else ""
            raise Refusal(
                "bad-file",
                f"{name} is damaged or was edited ({str(error)[:200]}), so no campaign was made. "
                f"Use an export just as Gloam wrote it{sorting}.",
            ) from None


def _version(stream: JsonStream, name: str) -> int:
    try:
        stream.find("format")
        format = stream.value()
        stream.find("version")
        version = stream.value()
    except UnicodeError:
        raise Refusal(
            "bad-file",
            f"{name} is neither a backup nor UTF-8 text, as a JSON export is. PowerShell's > writes UTF-16 "
            "and garbles accented letters, so export it again straight to a file.",
        ) from None
    except ValueError:
        format = version = None
    if format != FORMAT or type(version) is not int or version < 1:
        raise Refusal(
            "bad-file",
            f"{name} is neither a backup nor a campaign's JSON export. ",
            "To bring in a character or a party sheet, open a campaign and use ",
            WayOut("import", host=True),
            ".",
        )
    if version > VERSION:
        raise errors.newer(Path(name), version, VERSION)
    return version


def _fill(
    db: Database, stream: JsonStream, version: int, report: Callable[[], None], *, reorder: bool
) -> bool:
    """Inserts or replaces every record, and returns whether they match the export's checksum."""
    digest = hashlib.sha256()
    for section, (kind, _) in dump.SECTIONS.items():
        if section == "proposals" and version < 3:
            continue
        stream.find(section)
        decoder = json.Decoder(kind)
        for record in stream.items():
            if reorder and isinstance(record, dict) and "key_order" in record:
                order = str(record.pop("key_order"))
                record = reordered(record, iter(order.split(" "))) | {"key_order": order}
            digest.update(line := json.encode(record))  # compactly, so that white space is no damage
            if telling := dump.insert(db, decoder.decode(line)):
                commands.loaded(telling.command)
            report()
    stream.find("sha256")
    return bool(stream.value() == digest.hexdigest())


def check_playable(ledger: Ledger) -> None:
    """Raises if the campaign cannot be shown. It replays nothing, since an upgrade may change a rule."""
    from gloam.campaign.view.proposals import proposals
    from gloam.campaign.view.standing import standing

    if not dump.is_complete(ledger.db):
        raise ValueError("entries are missing")
    World(Snapshot(origin_cells(ledger.cells)))
    tx = Transaction(ledger, HOST)
    standing(tx, waiting=True)
    proposals(tx)
