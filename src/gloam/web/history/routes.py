"""The history with its working, and the way into a correction."""

from msgspec import structs
from starlette.responses import Response

from gloam.campaign.names import TABLE
from gloam.campaign.request import Action, Request
from gloam.campaign.verbs.look import ReadLog
from gloam.campaign.verbs.mend import Amend
from gloam.campaign.verbs.parsing import read_options
from gloam.campaign.verbs.party import Add, Rename, Set
from gloam.campaign.verbs.play import Do, Next, Note
from gloam.campaign.view.declarations import ReadChoices, ReadEntry, ReadMoveLabels
from gloam.campaign.view.standing import ReadStanding
from gloam.web.changes.routes import action_route
from gloam.web.context import EVERYONE, RequestContext, route
from gloam.web.forms import as_text
from gloam.web.table.routes import start_from

PAGE = 40
YES_OR_NO = {"true": "yes", "false": "no"}


def page(context: RequestContext) -> Response:
    form, shown = context.form, context.ask(ReadStanding())
    chosen = {name: form.text(name) for name in ("name", "session", "month", "all", "search", "move")}
    query = ReadLog(
        chosen["name"] or None,
        bool(chosen["all"]),
        form.number("session"),
        PAGE,
        form.number("before"),
        month=form.number("month"),
        **read_options({name: chosen[name] for name in ("search", "move") if chosen[name]}),
    )
    return context.page(
        "history/page.html",
        log=context.ask(query),
        names=[*shown.characters, *shown.retired],
        moves={"note": "Notes"} | context.ask(ReadMoveLabels()),
        chosen=chosen,
        period="month" if shown.by_post else "session",
        before=query.before,
    )


def correct(context: RequestContext) -> Response:
    made = context.ask(ReadEntry(context.form.number("entry") or 0))
    amending = context.form.text("how") == "amend"
    table_moves = not amending and context.ask(ReadChoices((TABLE,), made.told.entry)).moves
    return context.dialog(
        "history/correct.html", news="", made=made, amending=amending, table_moves=table_moves
    )


def amend(context: RequestContext) -> Amend:
    form = context.form
    number, who, name = form.number("number") or 0, form.texts("who"), form.text("name")
    made = context.ask(ReadEntry(number))
    # A value that was left alone keeps its stored spelling.
    edits = tuple(
        edit
        if text in (shown := as_text(edit.value), YES_OR_NO.get(shown))
        else structs.replace(edit, value=text)
        for edit, text in zip(made.keys.get("edits", ()), form.texts("value"), strict=False)
    )
    whose = made.who[0] if made.who else TABLE
    actions: dict[str, Action] = {
        "do": Do(who, made.move, made.arguments),
        "start": start_from(form, who, opening=made.keys.get("opening", True)),
        "note": Note(whose, form.text("text")),
        "next": Next(made.move, who),
        "add": Add(name, edits),
        "set": Set(whose, edits),
        "rename": Rename(whose, name),
    }
    action = actions.get(made.told.verb)
    return Amend(number, Request.of(action) if action else None, form.text("version"))


ROUTES = [route("history", page, roles=EVERYONE), route("correct", correct), action_route("amend", amend)]
