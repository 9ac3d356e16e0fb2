"""The whole campaign as one JSON document, and a new campaign from it. Both go a record at a time."""

import hashlib
import io
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from msgspec import MsgspecError, convert, json, structs

from gloam.campaign.actor import HOST
from gloam.campaign.play import commands
from gloam.campaign.play.world import Snapshot, World, origin_cells
from gloam.campaign.storage.json_stream import JsonStream
from gloam.campaign.storage.key_order import key_order, reordered
from gloam.campaign.transaction import Progress, Transaction
from gloam.campaign.view.proposals import proposals
from gloam.campaign.view.standing import standing
from gloam.engine.refusal import Refusal, WayOut, printable
from gloam.ledger import dump, errors
from gloam.ledger.file import Ledger
from gloam.ledger.file_names import STEM_BYTES
from gloam.ledger.hiding import mark_hidden
from gloam.ledger.identity import read_identity, write_identity

FORMAT = "gloam-campaign"
VERSION = 3


def archive(tx: Transaction) -> Iterator[str]:
    db, digest, done = tx.ledger.db, hashlib.sha256(), 0
    if not dump.holds_together(db):
        raise errors.damaged(tx.ledger.path, "entries are missing")
    total = dump.count_rows(db)
    identity = read_identity(db)
    # A file of an earlier format stores no name until it is played.
    name = (identity if identity.since else identity.played_in(tx.ledger.path, "")).name
    yield f'{{"format":"{FORMAT}","version":{VERSION},"name":{json.encode(printable(name)).decode()}'
    for section in dump.SECTIONS:
        yield f',\n"{section}":['
        for index, row in enumerate(dump.rows(db, section)):
            record = json.encode(row)
            record = _with_order(record, key_order(json.decode(record)))
            digest.update(record)
            yield f"{',' * bool(index)}\n{record.decode()}"
            tx.progress(done := done + 1, total)
        yield "]"
    yield f',\n"sha256":"{digest.hexdigest()}"}}\n'


def restore_export(source: IO[bytes], name: str, path: Path, progress: Progress | None = None) -> None:
    """Makes the campaign at `path`, which must be free. If the export is refused, no file is left."""
    size = source.seek(0, io.SEEK_END)
    source.seek(0)
    text = io.TextIOWrapper(source, "utf-8-sig")
    stream = JsonStream(text)
    version = _version(stream, name)
    with Ledger.creating(path) as ledger:
        try:
            for _ in _fill(ledger.db, stream, version):
                if progress:
                    progress(source.tell(), size)
            check_playable(ledger)
            mark_hidden(ledger.db)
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


def _fill(db: sqlite3.Connection, stream: JsonStream, version: int) -> Iterator[None]:
    """Inserts the records, yielding after each. They are hashed compactly, so white space is no damage."""
    digest = hashlib.sha256()
    if version >= 3:
        stream.find("name")
        name = printable(convert(stream.value(), str))[:STEM_BYTES]
        write_identity(db, structs.replace(read_identity(db), name=name))
    for section, (kind, _) in dump.SECTIONS.items():
        if section == "proposals" and version < 3:
            continue
        stream.find(section)
        decoder = json.Decoder(kind)
        for value in stream.items():
            hashed, record = _as_written(value)
            digest.update(hashed)
            row = decoder.decode(record)
            if isinstance(row, dump.TellingRow):
                commands.loaded(row.telling().command)
            row.insert(db)
            yield
    stream.find("sha256")
    if stream.value() != digest.hexdigest():
        raise ValueError("its checksum does not match")
    stream.finish()


def _as_written(value: Any) -> tuple[bytes, bytes]:
    """A record as it was hashed, and as it is stored. One of version 1 does not say its keys' order."""
    if not isinstance(value, dict) or "key_order" not in value:
        return (record := json.encode(value)), record
    order = str(value.pop("key_order"))
    record = json.encode(reordered(value, iter(order.split(" "))))
    return _with_order(record, order), record


def _with_order(record: bytes, order: str) -> bytes:
    return b'%s,"key_order":%s}' % (record[:-1], json.encode(order))


def check_playable(ledger: Ledger) -> None:
    """Raises if the campaign cannot be shown. It replays nothing, since an upgrade may change a rule."""
    if not dump.holds_together(ledger.db):
        raise ValueError("entries are missing")
    World(Snapshot(origin_cells(ledger.cells)))
    tx = Transaction(ledger, HOST)
    standing(tx, waiting=True)
    proposals(tx)
