"""Choosing a move and its arguments, from the rule set's own declarations."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

from markupsafe import escape
from msgspec import Struct, structs
from starlette.responses import HTMLResponse, Response

from gloam.campaign.replies import Input, Option
from gloam.campaign.request import Action, Request
from gloam.campaign.verbs.mend import Amend, Insert
from gloam.campaign.verbs.play import Do, Note
from gloam.campaign.verbs.proposals import Approve, Propose
from gloam.campaign.view.declarations import Choices, ReadChoices, ReadEntry, ReadPrices, ReadProposal
from gloam.engine.words import label, pick, plainly
from gloam.web.changes.routes import action_route
from gloam.web.context import PLAYING, RequestContext, route

MOST_SHORTCUTS = 4


class Draft(Struct, frozen=True):
    """A move being put together, and what for: to `do`, or to `approve`, `save`, `amend` or `insert`."""

    how: str
    number: int  # of the proposal or the entry
    who: tuple[str, ...]
    note: str = ""
    secret: bool = False
    shown_to: tuple[str, ...] = ()
    prepare: bool = False
    version: str = ""
    day: str = ""
    tag: str = ""  # such as the emotion behind a deed

    @property
    def past(self) -> bool:
        return self.how in ("amend", "insert")

    def action_for(self, move: Do | Note) -> Action:
        if self.past:
            return (Amend if self.how == "amend" else Insert)(self.number, Request.of(move), self.version)
        if self.how == "save":
            return Propose(move, self.number, self.version)
        return Propose(move) if self.prepare else move

    def choices(self, *, party: bool = False) -> ReadChoices:
        return ReadChoices(None if party else self.who, self.number if self.past else None, self.how == "do")


def _label_of(one: Input) -> str:
    return one.label or label(one.name)


def _few_values(one: Input) -> Sequence[object]:
    values = one.options if one.low is None or one.high is None else range(one.low, one.high + 1)
    return values if one.type in ("choice", "number") and len(values) <= MOST_SHORTCUTS else ()


def _shares(arguments: Sequence[Input], total: int) -> list[tuple[str, dict[str, object]]]:
    """Each way to share out a cost, or if those are many, each way to pay it all from one place."""
    names = [one.name for one in arguments]
    ways: list[dict[str, object]] = [{name: total} for name in names]
    if total < MOST_SHORTCUTS:
        ways = [{**Counter(way)} for way in combinations_with_replacement(names, total)]
    return [(", ".join(f"{way[name]} {label(name).lower()}" for name in way), way) for way in ways if way]


def _tag_of(option: Option) -> Input | None:
    """The move's optional tag, such as an emotion. The list of moves has one picker for all their tags."""
    return next((one for one in option.arguments if one.shape == "tag" and not one.required), None)


def _tagged(option: Option, draft: Draft) -> dict[str, object]:
    return {tag.name: draft.tag} if draft.tag and (tag := _tag_of(option)) else {}


def shortcuts(option: Option) -> list[tuple[str, dict[str, object]]]:
    """The usual ways to make a move in one tap: what the button says, and the argument that it gives."""
    if option.usual:
        return [*option.usual]
    tag = _tag_of(option)
    option = structs.replace(option, arguments=[one for one in option.arguments if one is not tag])
    needed = [one for one in option.arguments if one.required]
    if len(deciding := needed or option.arguments) == 1:
        one = deciding[0]
        if needed and one.type == "flag":
            return [(f"{_label_of(one)}: {plainly(truth)}", {one.name: truth}) for truth in (True, False)]
        values = _few_values(one) if needed or option.asks or one.type == "number" else ()
        if option.asks and one.default == one.low == 1:
            values = values or (1, 2, 3)
        return [(plainly(value), {one.name: value}) for value in values]
    if option.adds_up_to is not None:
        return _shares(option.arguments, option.adds_up_to)
    if needed or not option.asks or option.group == "upkeep":
        return []
    found: list[tuple[str, dict[str, object]]] = []
    for one in option.arguments:
        if one.type == "flag" and not one.default:
            found.append((_label_of(one), {one.name: True}))
        elif one.type == "choice":
            found += [(f"{_label_of(one)}: {value}", {one.name: value}) for value in _few_values(one)]
        elif all(other.type == "number" and other.default == other.low == 0 for other in option.arguments):
            found.append((f"1 {label(one.name).lower()}", {one.name: 1}))
    return found


def needs_form(option: Option) -> bool:
    return option.asks or any(one.required for one in option.arguments)


def _draft(context: RequestContext) -> Draft:
    form = context.form
    texts = {name: form.text(name) for name in ("note", "version", "day", "tag")}
    return Draft(
        how=form.text("how") or "do",
        number=form.number("number") or 0,
        who=form.texts("who"),
        secret="secret" in form,
        shown_to=form.texts("show-to"),
        prepare="prepare" in form,
        **texts,
    )


def choose(context: RequestContext) -> Response:
    draft = _draft(context)
    choices = context.ask(draft.choices(party="party" in context.form))
    tags = filter(None, map(_tag_of, choices.moves))
    quick = [(one.name, given) for one in choices.moves if one.allowed for _, given in shortcuts(one)]
    prices = defaultdict(list)
    for (name, _), said in zip(quick, context.ask(ReadPrices(choices.who, tuple(quick))), strict=True):
        prices[name].append(said)
    show = context.fragment if context.form.text("redraw") else context.dialog
    return show(
        "moves/list.html" if context.form.text("redraw") else "moves/choose.html",
        draft=structs.replace(draft, who=choices.who),
        choices=choices,
        shortcuts=shortcuts,
        needs_form=needs_form,
        prices=prices,
        tag=next(tags, None) if len(choices.who) == 1 else None,
    )


def _arguments(context: RequestContext, draft: Draft, move: str, given: Mapping[str, object]) -> Response:
    choices = context.ask(draft.choices())
    option = _option(choices, move)
    if option.actor and (own := [name for name in choices.own if name not in draft.who]):
        given, choices = {option.actor: own[0]}, structs.replace(choices, names=own)
    given = {**given, **_tagged(option, draft)}
    [price] = context.ask(ReadPrices(draft.who, ((option.name, given),)))
    return context.dialog(
        "moves/arguments.html", draft=draft, option=option, given=given, choices=choices, price=price
    )


def _option(choices: Choices, move: str) -> Option:
    return pick(move, {one.name: one for one in choices.moves}, "move", prefix=False)


def price(context: RequestContext) -> Response:
    """What the move would cost with the arguments now in its form."""
    draft = _draft(context)
    option = _option(context.ask(draft.choices()), context.form.text("pick"))
    [said] = context.ask(ReadPrices(draft.who, ((option.name, context.form.given(option.arguments)),)))
    return HTMLResponse(escape(said or ""))


def arguments(context: RequestContext) -> Response:
    draft, move = _draft(context), context.form.text("pick")
    made = context.ask(ReadEntry(draft.number)) if draft.how == "amend" else None
    return _arguments(context, draft, move, made.arguments if made and made.move == move else {})


def edit_proposal(context: RequestContext) -> Response:
    number = context.form.number("number") or 0
    made = context.ask(ReadProposal(number))
    how = "save" if made.prepared else "approve"
    draft = Draft(
        how, number, made.who, made.note, made.secret, made.shown_to, version=made.version, day=made.day
    )
    if not made.move:
        return context.dialog("moves/note.html", draft=draft, choices=context.ask(draft.choices()))
    return _arguments(context, draft, made.move, made.arguments)


def make(context: RequestContext) -> Action:
    """The button holds the move, with any arguments of its own. The form's fields may give them instead."""
    form, draft = context.form, _draft(context)
    name, given = form.decoded("move", tuple[str, dict[str, object]])
    if "fields" in form or draft.tag:
        option = _option(context.ask(draft.choices()), name)
        given = form.given(option.arguments) if "fields" in form else _tagged(option, draft) | given
    move = Do(draft.who, name, given, in_person=True)
    return Approve(draft.number, move, draft.version) if draft.how == "approve" else draft.action_for(move)


def note(context: RequestContext) -> Action:
    draft = _draft(context)
    return draft.action_for(Note(draft.who, draft.note))


ROUTES = [
    route("moves", choose, roles=PLAYING),
    route("moves", choose, method="POST", roles=PLAYING),
    route("arguments", arguments, method="POST", roles=PLAYING),
    route("price", price, method="POST", roles=PLAYING),
    route("proposal", edit_proposal),
    action_route("move", make, PLAYING),
    action_route("note", note, PLAYING),
]
