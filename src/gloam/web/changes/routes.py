"""Sending a change, and drawing the answer: a warning or a preview, a die to roll, or the result.

The server keeps nothing between those steps. Each dialog carries the request, with the dice so far.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import structs
from starlette.responses import Response
from starlette.routing import Route

from gloam.campaign.replies import Reply, Standing, Waiting
from gloam.campaign.request import VERBS, Action, Confirmation, DieNeeded, Done, Request
from gloam.campaign.shown import Outdated
from gloam.campaign.verbs.look import ReadLog, Show
from gloam.campaign.verbs.mend import Amend, Insert
from gloam.campaign.verbs.parsing import parse, read_options
from gloam.campaign.verbs.play import Do, Note
from gloam.campaign.verbs.proposals import ListProposals
from gloam.campaign.verbs.questions import AnswerQuestion
from gloam.campaign.view.declarations import ReadEntry
from gloam.campaign.view.table import ReadSessionChange, Seen
from gloam.engine.lines import split_words
from gloam.engine.refusal import Misuse, Refusal
from gloam.web.context import GM, PLAYING, RequestContext, route
from gloam.web.forms import GARBLED, Form

ALWAYS_IN_A_TOAST = ("undo", "redo", "rules", "add", "void", "amend", "insert", "import")
MOST_IN_A_TOAST = 4  # lines
REPEATED = "That was recorded the first time, and has not been repeated."


def action_route(name: str, build: Callable[[RequestContext], Action], roles: Sequence[str] = GM) -> Route:
    return route(
        f"act-{name}", lambda context: send(context, Request.of(build(context))), method="POST", roles=roles
    )


def _act(context: RequestContext) -> Response:
    """Sends the request that a button or a dialog carries, or a line typed into a command box."""
    form = context.form
    if "line" in form:
        typed = split_words(form.text("line").lstrip().removeprefix("gloam "))
        try:
            return send(context, parse([*form.texts("before"), *typed]))
        except Refusal as refusal:
            refusal.message = refusal.message  # fixes its wording, so that its ways out stay commands
            raise
    request = form.decoded("request", Request)
    if not request.changes_something:
        raise Misuse(GARBLED)
    if "flag" in form and isinstance(move := request.command, Do) and isinstance(move.arguments, dict):
        answered = move.arguments | {form.text("flag"): form.text("truth")}
        request = structs.replace(request, command=structs.replace(move, arguments=answered))
    elif (step := form.text("step")) == "back":
        request = request.without_last_face()
    elif step != "rest":
        request = request.with_face(None if step == "one" else form.text("face").strip().replace("−", "-"))
    return send(context, request)


def _with_options(form: Form, request: Request) -> Request:
    given: dict[str, object] = {name: True for name in ("secret", "ask") if form.text(name)}
    # An emptied note clears the one that an amended entry or a proposal had.
    inner = request.command.put_in if isinstance(request.command, Insert) else None
    is_note = isinstance(inner.command if inner else getattr(request.command, "move", request.command), Note)
    if ("note" in form and not is_note) or request.note is not None:
        given["note"] = form.text("note") or request.note or ""
    if form.text("day"):
        given["date"] = form.text("day")
    if "secret" in given and form.texts("show-to"):
        given["show-to"] = form.texts("show-to")
    if (roll := () if "reroll" in form else request.roll) is not None:
        given.pop("ask", None)  # these faces replace an amended entry's, and the rest are asked for
    options = read_options({name: given[name] for name in given if name in VERBS[request.verb].options})
    if "skip-refused" in form and hasattr(request.command, "skip_refused"):
        options["command"] = structs.replace(request.command, skip_refused=True)
    seen = form.number("seen") if "seen" in form else request.seen
    return structs.replace(
        request, roll=roll, confirm="risks", seen=seen, roll_rest=form.text("step") == "rest", **options
    )


def send(context: RequestContext, request: Request) -> Response:
    if not request.changes_something or request.dry_run:
        return _answer(context, request)
    request = _with_options(context.form, request)
    try:
        outcome = context.service.change(request, context.actor, key=context.key)
    except Refusal as refusal:
        if isinstance(refusal, Outdated) and isinstance(request.command, Amend):
            made = context.ask(ReadEntry(request.command.entry))
            return context.dialog("history/correct.html", made=made, amending=True, news=refusal.message)
        if flag := refusal.details.get("flag"):
            return context.dialog("changes/yes-or-no.html", request=request, flag=flag, question=refusal.text)
        if refusal.code == "reused-key":
            refusal.message = REPEATED
        raise
    match outcome:
        case Confirmation() if request.verb in ("start", "end"):
            return session_dialog(context, again=True)
        case Confirmation():
            return context.dialog(
                f"changes/{'preview' if outcome.preview else 'warning'}.html", asked=outcome
            )
        case DieNeeded():
            return context.dialog("changes/die.html", needed=outcome)
        case Done():
            return show_done(context, request.verb, outcome)


def show_done(context: RequestContext, verb: str, done: Done) -> Response:
    response = _result(context, verb, done.reply)
    response.headers["Idempotent-Replayed"] = str(done.repeated).lower()  # tells the page that it is recorded
    return response


def session_dialog(context: RequestContext, *, again: bool = False) -> Response:
    change = context.ask(ReadSessionChange())
    template = "table/end.html" if change.standing.table["in_session"] else "table/start.html"
    return context.dialog(template, **structs.asdict(change), again=again)


def _answer(context: RequestContext, request: Request) -> Response:
    if isinstance(query := request.command, ReadLog) and query.last is None:
        request = structs.replace(request, command=structs.replace(query, last=40))
    answer = context.service.execute(request, context.actor)
    cards = (
        [Seen(card, answer.stages, "answer") for card in answer.cards] if isinstance(answer, Standing) else []
    )
    return context.dialog("changes/answer.html", request=request, answer=answer, cards=cards)


def _result(context: RequestContext, verb: str, reply: Reply) -> Response:
    asked = [one for one in reply.waiting or () if one.entry == reply.entry and one.answers[0].arguments]
    if len(asked) == 1:
        return _question(context, asked[0])
    is_major = verb in ("start", "end") or any(fact.tone == "stage" for fact in reply.facts)
    if verb not in ALWAYS_IN_A_TOAST and (is_major or len(reply.facts) > MOST_IN_A_TOAST):
        return context.dialog("changes/result.html", verb=verb, reply=reply)
    return context.toast("changes/done.html", verb=verb, reply=reply, most=MOST_IN_A_TOAST)


def _question(context: RequestContext, question: Waiting) -> Response:
    told = context.ask(ReadLog(entry=question.entry)).entries
    return context.dialog("changes/question.html", question=question, told=told)


def _open_question(context: RequestContext) -> Response:
    for question in context.ask(Show(context.form.text("who"))).waiting:
        if question.entry and question.entry == context.form.number("entry"):
            return _question(context, question)
    raise Refusal("stale", "That has been answered already, or its moment has passed.")


def _answer_question(context: RequestContext) -> AnswerQuestion:
    form = context.form
    return AnswerQuestion(
        form.text("who"), form.text("answer"), Counter(form.texts("pip")), form.number("entry")
    )


ROUTES = [
    route("act", _act, method="POST", roles=PLAYING),
    route("proposals", lambda context: send(context, Request.of(ListProposals())), roles=PLAYING),
    route("question", _open_question, roles=PLAYING),
    action_route("answer", _answer_question, PLAYING),
]
