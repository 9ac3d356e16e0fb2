"""Making a change: asking for its real dice one at a time, and drawing the result."""

from collections.abc import Sequence

from msgspec import structs

from gloam.bot import drawing
from gloam.bot.campaign_files import OpenCampaign
from gloam.bot.posts import Buttons, Post, Response, bold, notice, plain
from gloam.campaign.access.chat_binding import CHAT_KEY, Held, hold, take_held
from gloam.campaign.replies import Reply
from gloam.campaign.request import Confirmation, DieNeeded, Request
from gloam.campaign.verbs.parsing import read_options
from gloam.campaign.verbs.proposals import Decline
from gloam.campaign.view.chat import Panel, PublicNews, ReadEntryView
from gloam.engine.refusal import Refusal

DONE_ALREADY = notice("That has been done already. /do makes it again.", spent=True)
CHANGED = "The table has changed, so nothing was done. This is how it would go now."
MOST_CARDS = 8  # more would bury the working


def change(campaign: OpenCampaign, request: Request, key: str = "") -> Response:
    """A change is made only once for each `key`, which by default is the interaction's id."""
    if request.dry_run:
        request = structs.replace(request, dry_run=False, confirm="preview")
    return _send(campaign, Held(request, key))


def resume(campaign: OpenCampaign, number: int, action: str) -> Response:
    if not (held := campaign.service.update(take_held, campaign.call.user, number)):
        return notice("That is answered already, or too old. /log shows what was recorded.")
    if action == "cancel":
        return notice("Cancelled. Nothing was recorded.", spent=True)
    kind, _, value = action.partition("=")
    faces = [None] if kind == "roll" else read_options({"roll": value})["roll"] or [""]
    if kind == "flag":
        move = structs.replace(move := held.request.command, arguments=(*move.arguments, value))
        held, faces = Held(structs.replace(held.request, command=move)), []
    try:
        response = _send(campaign, held, faces)
    except Refusal as refusal:
        response = drawing.refused(refusal)
    return structs.replace(response, spent=True)


def _send(campaign: OpenCampaign, held: Held, faces: Sequence[str | None] = ()) -> Response:
    """The first of `faces` answers the die that was asked for, and the others those that follow it."""
    call, buttons = campaign.call, Buttons(campaign.binding.tag)
    request = held.request.with_face(faces[0]) if faces else held.request
    try:
        key = f"{CHAT_KEY}/{held.key or call.id}"
        outcome = campaign.service.change(request, campaign.actor, key=key, link=call.link)
    except Refusal as refusal:
        if flag := refusal.details.get("flag"):
            campaign.service.update(hold, call.user, call.id, Held(request))
            return Response(Post([bold(refusal.message)], buttons.yes_or_no(call.id, flag)))
        if refusal.code != "reused-key":
            raise
        return DONE_ALREADY  # another button of the same row got in first
    if isinstance(outcome, DieNeeded):
        if outcome.ran_out and not faces:
            raise outcome.refusal
        if faces[1:] and held.request.thrown and not outcome.problem:
            return _send(campaign, Held(outcome.request, held.key), faces[1:])
        campaign.service.update(hold, call.user, call.id, Held(outcome.request, held.key))
        lines = [*filter(None, [plain(outcome.problem)]), f"🎲 {bold(outcome.refusal.message)}"]
        row = buttons.faces(call.id, outcome.asked.die, may_roll=campaign.actor.is_gm)
        return Response(Post(lines, row, "Nothing is recorded until the last die is in."))
    if isinstance(outcome, Confirmation):
        campaign.service.update(hold, call.user, call.id, Held(outcome.request))
        lines = [*[CHANGED] * outcome.again, *(drawing.warning_lines(outcome) or ["Record it?"])]
        return Response(
            Post(lines, [buttons.confirmation(call.id)], "A dry run: nothing was rolled or recorded.")
        )
    if outcome.repeated:
        return DONE_ALREADY
    response = structs.replace(_drawn(campaign, request, outcome.reply), spent=True)
    if not faces[1:]:
        return response
    post, unused = response.private or Post([]), f"No die was left for {', '.join(map(str, faces[1:]))}."
    return structs.replace(response, private=structs.replace(post, lines=[plain(unused), *post.lines]))


def _drawn(campaign: OpenCampaign, request: Request, reply: Reply) -> Response:
    """Draws a change twice: for the channel, and for the one who made it."""
    tag, lines = campaign.binding.tag, list(drawing.fact_lines(reply.facts, news=True))
    if not reply.entry or request.verb == Decline.verb:
        return _proposal_response(campaign, reply, lines, declined=request.verb == Decline.verb)
    view, footer = campaign.ask(ReadEntryView(reply.entry)), f"Entry {reply.entry} · {campaign.actor.name}"
    lines += drawing.note_lines(view.told[-1].note if view.told else request.note)
    lines[:0] = drawing.previously_lines(reply.previously or ())
    private = _entry_post(tag, reply.entry, lines, view.own, footer)
    if not (news := view.public):
        return Response(structs.replace(private, footer=f"{footer} · only you see this"))
    if campaign.call.direct:
        return Response(private)
    public = public_post(tag, news, f"Entry {news.entry} · {campaign.actor.name}")
    shared = {button.id for button in public.buttons}
    own_buttons = [button for button in private.buttons if button.id not in shared]
    adds = private.lines != public.lines or own_buttons
    return Response(structs.replace(private, buttons=own_buttons) if adds else None, public)


def _proposal_response(campaign: OpenCampaign, reply: Reply, lines: list[str], *, declined: bool) -> Response:
    """What a proposal holds is for its author and the GM, so the channel gets only its buttons."""
    number, buttons = reply.proposal, Buttons(campaign.binding.tag)
    assert isinstance(number, int)
    if reply.prepared:
        return Response(Post(lines, [] if declined else buttons.verdicts(number, offer=True)))
    if declined:
        return Response(Post(lines), Post([f"The GM declined proposal {number}."]))
    waits = f"**Proposal {number}** from {plain(campaign.actor.name)} waits for the GM."
    return Response(Post(lines), Post([waits], [buttons.read(number), *buttons.verdicts(number)]))


def public_post(tag: str, news: PublicNews, footer: str) -> Post:
    lines = [
        *drawing.previously_lines(news.previously),
        *drawing.fact_lines(news.facts, news=True),
        *drawing.note_lines(news.note),
    ]
    if news.about:
        lines.insert(0, f"**Entry {news.about} {'is taken back.' if news.taken_back else 'now reads:'}**")
    return _entry_post(tag, news.entry, lines, news.panel, footer)


def own_view(campaign: OpenCampaign, entry: int) -> Post:
    """An entry as the one who pressed may see it, with their characters as they are now."""
    view = campaign.ask(ReadEntryView(entry))
    lines = [line for told in view.told for line in drawing.entry_lines(told, news=True)]
    post = _entry_post(campaign.binding.tag, entry, lines, view.own)
    return post if post.lines else Post(["There is nothing more for you to see there."])


def _entry_post(tag: str, entry: int, lines: list[str], panel: Panel, footer: str = "") -> Post:
    shown, buttons = panel.standing, Buttons(tag, panel.standing.revision)
    metered = [card for card in shown.cards if card.meter]
    if 0 < len(metered) <= MOST_CARDS:
        lines = [*lines, "", *(line for card in metered for line in drawing.card_lines(card, shown))]
    row = buttons.answers(shown)
    if panel.hides_numbers:
        row.append(buttons.own_view(entry))
    if panel.table_changed:
        row += buttons.pool(shown.piles)
    return Post([*lines, *drawing.waiting_lines(shown)], row, footer, drawing.colour_of(shown))
