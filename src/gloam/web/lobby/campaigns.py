"""What the lobby's forms do to campaigns. Each returns the file that it dealt with."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from gloam.campaign.access.tokens import ListLinks, revoke_all_but
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.directory import delete, rename, set_name
from gloam.engine import limits
from gloam.engine.refusal import Misuse, Refusal, printable
from gloam.ledger.file_names import campaign_stem, safe_stem
from gloam.ledger.paths import free_path
from gloam.ledger.summary import summarize
from gloam.rules.files import decode, read_bytes
from gloam.rules.house import HouseRules, named_rules
from gloam.rules.mistakes import parse_naming_line
from gloam.web.files.routes import backup_called
from gloam.web.forms import Form
from gloam.web.rule_sets import create_campaign
from gloam.web.server import Server, host_name


def chosen(server: Server, form: Form) -> Path:
    for path in server.campaigns():
        if printable(path.name) == form.text("file"):
            return path
    raise Refusal("missing-campaign", "That campaign is no longer in the folder. Reload the page.")


def adopt_copy(server: Server, form: Form) -> Path:
    if server.directory.scan().is_copy(path := chosen(server, form)):
        with CampaignService(path) as service:
            person, ticked = host_name(service), form.texts("link")
            kept = (one.id for one in service.ask(ListLinks()) if str(one.id) in ticked)
            service.update(revoke_all_but, set(kept))
        server.gm_token(path, person)
    return path


def replace_with_copy(server: Server, form: Form) -> Path:
    copy = summarize(path := chosen(server, form))
    if not (campaign := copy and server.directory.scan().campaign(copy.identity.lineage)):
        raise Refusal("stale", "The campaign is no longer in the folder. Reload the page.")
    server.restore(path, campaign.path, replace=True)
    delete(path)
    return campaign.path


def remove(server: Server, form: Form) -> Path:
    with server.table(path := chosen(server, form)).closed():
        delete(path)
    return path


def go_back(server: Server, form: Form) -> Path:
    path = chosen(server, form)
    server.restore(backup_called(path, form.text("backup")).path, path, replace=True, unconfirmed=True)
    return path


def create(server: Server, form: Form, *, demo: bool = False) -> Path:
    return _start(server, form, named_rules(form.text("rules")), "demo" if demo else "campaign", demo=demo)


def _start(server: Server, form: Form, house: HouseRules, unnamed: str, *, demo: bool = False) -> Path:
    stem = campaign_stem(name := form.text("name"))
    path = _unused(server, server.folder / f"{stem}.gloam" if stem else free_path(server.folder, unnamed))
    with create_campaign(path, house, demo=demo, play=form.text("play")) as service:
        if stem:
            service.update(set_name, name)
    return path


def _unused(server: Server, path: Path) -> Path:
    """Returns the path, and forgets that a campaign which once had it was archived."""
    if not path.exists():
        _set_archived(server, path, archived=False)
    return path


def _upload(form: Form, field: str, wanted: str) -> tuple[str, BinaryIO]:
    for name, file in form.files(field):
        return printable(name)[-limits.NAME :], file
    raise Misuse(f"Choose {wanted} first.")


def bring_in(server: Server, form: Form) -> Path:
    name, upload = _upload(form, "file", "a backup or a JSON export")
    with TemporaryDirectory() as scratch:
        with (source := Path(scratch, "upload")).open("wb") as file:
            shutil.copyfileobj(upload, file)
        undated = re.sub(r"(^|-)(export|\d{4}-\d\d-\d\d-\d{4}).*", "", Path(name).stem)
        backup = summarize(source)
        stem = safe_stem(backup.identity.name if backup else "") or campaign_stem(undated)
        path = _unused(server, free_path(server.folder, stem or "campaign"))
        server.restore(source, path, name=name, unconfirmed=True)
    return path


def create_from_file(server: Server, form: Form) -> Path:
    name, upload = _upload(form, "document", "a file of rules")
    house = parse_naming_line(decode(read_bytes(upload, limits.RULES_BYTES), name), name)
    return _start(server, form, house, safe_stem(house.name[: limits.NAME]) or "campaign")


def change_name(server: Server, form: Form) -> Path:
    path, name = chosen(server, form), form.text("name")
    if not (stem := campaign_stem(name)):
        raise Misuse("Give the campaign a name with a letter or a digit in it.")
    was_archived = printable(path.name) in server.preferences.read().archived
    with server.table(path).closed():
        rename(path, new := path.with_name(f"{stem}.gloam"), name)
    _set_archived(server, path, archived=False)
    _set_archived(server, new, archived=was_archived)
    return new


def archive(server: Server, form: Form, *, archived: bool) -> Path:
    """The file stays where it is, so its links still open it."""
    _set_archived(server, path := chosen(server, form), archived=archived)
    return path


def _set_archived(server: Server, path: Path, *, archived: bool) -> None:
    names, name = server.preferences.read().archived, printable(path.name)
    if (name in names) != archived:
        server.preferences.change(archived=names ^ {name})
