"""Previewing and importing a party or a table's old log."""

from msgspec import structs
from starlette.responses import Response

from gloam.campaign.request import Confirmation, Done, Request
from gloam.campaign.view.standing import ReadStanding
from gloam.engine.dates import ORDERS
from gloam.engine.refusal import Misuse, Refusal
from gloam.exchange.history import Choices, LogSheet, open_if_log
from gloam.exchange.importing import read_party
from gloam.exchange.reading.contents import Upload
from gloam.web.changes.routes import show_done
from gloam.web.context import UPLOAD_BYTES, RequestContext, route
from gloam.web.forms import Form

STALE = "The table changed meanwhile, so nothing was imported. This is how it would go now."
SHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".ods")  # for which the GM may say whether it is a party or a log
ENCODINGS = {
    "": "Unicode (UTF-8 or UTF-16)",
    "cp1252": "Western European (Excel's plain CSV)",
    "mac-roman": "Western European (older Macs)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
}
MOST_SHOWN = 50  # characters, or remarks, in a preview


def uploads_of(context: RequestContext) -> list[Upload]:
    return [Upload(name, file.read()) for name, file in context.form.files("files")]


def _answers(form: Form, prefix: str) -> dict[str, str]:
    """The answered selects whose names have the prefix, such as `column:`, under what follows it."""
    names = (name for name in form.body if name.startswith(prefix) and form.text(name))
    return {name.removeprefix(prefix): form.text(name) for name in names}


def _choices(form: Form) -> Choices:
    if (encoding := form.text("encoding")) not in ENCODINGS:
        raise Misuse("Choose an encoding from the list.")
    return Choices(
        encoding=encoding or None,
        dates=next((order for order in ORDERS if order == form.text("dates")), None),
        columns=_answers(form, "column:"),
        words=_answers(form, "name:") | _answers(form, "deed:"),
        add="add" in form,
        overlap="skip" if form.text("overlap") == "skip" else "append" if form.text("overlap") else None,
    )


def _log_in(context: RequestContext, uploads: list[Upload], choices: Choices) -> LogSheet | None:
    if len(uploads) != 1 or (kind := context.form.text("kind")) == "party":
        return None
    read = LogSheet if kind == "log" or choices.columns else open_if_log
    return read(context.service, uploads[0], choices)


def import_files(context: RequestContext) -> Response:
    """The browser sends the files each time. A preview assumes that the GM agrees to add and update."""
    form, uploads, seen = context.form, uploads_of(context), context.form.number("seen")
    choices = structs.replace(_choices(form), add=seen is None or "add" in form)
    log, reply, problem, asked = None, None, "", {}
    try:
        update = seen is None or "update" in form
        log = _log_in(context, uploads, choices)
        action = (
            log.action()
            if log
            else read_party(context.service, uploads, update=update, encoding=choices.encoding)
        )
        outcome = context.service.change(
            Request.of(action, confirm="preview", seen=seen), context.actor, key=context.key
        )
    except Refusal as refusal:
        if seen is not None:
            raise
        problem, asked = refusal.text, refusal.details
    else:
        if isinstance(outcome, Done):
            return show_done(context, "import", outcome)
        assert isinstance(outcome, Confirmation)
        reply, problem = outcome.preview, STALE * outcome.again
    return context.dialog(
        "imports/preview.html",
        preview=reply,
        problem=problem,
        log=log,
        asked=asked if log else {},
        form=context.form,
        is_sheet=len(uploads) == 1 and uploads[0].name.lower().endswith(SHEETS),
        party=[(name, f"It is {name}") for name in context.ask(ReadStanding()).characters] if log else [],
        answered=lambda prefix, more: sorted({*_answers(context.form, prefix), *more}),
        encodings=ENCODINGS,
        most=MOST_SHOWN,
    )


ROUTES = [
    route(path, import_files, method="POST", body_bytes=UPLOAD_BYTES) for path in ("import", "act-import")
]
