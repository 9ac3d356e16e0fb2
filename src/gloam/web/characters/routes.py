"""One character's page, the forms that add and edit characters, and the page to print."""

from starlette.responses import Response

from gloam.campaign.names import TABLE
from gloam.campaign.replies import Standing
from gloam.campaign.verbs.look import ListMoves, ListRules, Show
from gloam.campaign.verbs.party import Add, Rename, Retire, Set
from gloam.campaign.view.arcs import ReadArcs
from gloam.campaign.view.declarations import ReadFields
from gloam.campaign.view.standing import AsPlayer
from gloam.campaign.view.table import Seen
from gloam.engine.refusal import Refusal
from gloam.web.changes.routes import action_route
from gloam.web.charts import chart_of
from gloam.web.context import EVERYONE, PLAYING, RequestContext, route
from gloam.web.forms import as_edits


def _named(context: RequestContext, name: str) -> tuple[str, Standing]:
    if not (shown := context.ask(Show(name))).cards:
        raise Refusal("unknown-name", "That is the table, and no character.")
    return shown.cards[0].name, shown


def page(context: RequestContext) -> Response:
    name, shown = _named(context, context.form.text("name"))
    own, *players = context.ask(ReadArcs(name))
    arcs = [own, *(arc for arc in players if arc != own)]  # the player's is only for printing
    return context.page(
        "characters/page.html",
        name=name,
        seen=Seen(shown.cards[0], shown.stages, context.actor.role),
        has_player=bool(players),
        arcs=[(arc.story, arc.path and chart_of(arc.path, shown.stages)) for arc in arcs],
    )


def add_dialog(context: RequestContext) -> Response:
    return context.dialog("characters/add.html", fields=context.ask(ListRules()).add_fields)


def add(context: RequestContext) -> Add:
    return Add(context.form.text("name"), as_edits(context.form.given(context.ask(ListRules()).add_fields)))


def edit_dialog(context: RequestContext) -> Response:
    name, shown = _named(context, context.form.text("name"))
    fields, values = context.ask(ReadFields(name))
    retired = shown.characters[name]["retired"]
    return context.dialog("characters/edit.html", name=name, retired=retired, fields=fields, values=values)


def edit(context: RequestContext) -> Set | Rename:
    form, who = context.form, context.form.text("who")
    fields, _ = context.ask(ReadFields(who))
    name = form.text("name") if "name" in form and form.text("name").strip() != who else None
    typed, shown = form.changed(fields, or_none=name is not None)
    return Set(who, as_edits(typed), shown, name) if typed else Rename(who, name or "")


def printout(context: RequestContext) -> Response:
    """Each character's page is as their own player sees it, unless the GM asks for their own copy."""
    shown, is_gm = context.ask(Show()), context.actor.is_gm
    for_gm = is_gm and bool(context.form.text("for-gm"))
    leaves = [card for card in shown.cards if card.mine or for_gm]
    if is_gm and not for_gm:
        views = (context.ask(AsPlayer(card.name, Show(card.name))) for card in shown.cards if not card.npc)
        leaves = [card for view in views for card in view.cards]
        shown = context.ask(AsPlayer(None, Show(TABLE)))
    options = context.ask(ListMoves()).moves
    return context.page(
        "characters/print.html", standing=shown, leaves=leaves, options=options, for_gm=for_gm
    )


ROUTES = [
    route("character", page, roles=EVERYONE, long=True),
    route("add", add_dialog),
    route("edit", edit_dialog, roles=PLAYING),
    route("sheet", printout, roles=PLAYING),
    route("retire", lambda context: context.dialog("characters/retire.html", name=context.form.text("name"))),
    action_route("add", add),
    action_route("retire", lambda context: Retire(context.form.text("who"), died="died" in context.form)),
    action_route("edit", edit, PLAYING),
]
