"""What a slash command or a pressed button does."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec import structs

from gloam.bot import drawing, forecasts
from gloam.bot.campaign_files import CampaignFiles, OpenCampaign, opened
from gloam.bot.changes import change, own_view, resume
from gloam.bot.commands import COMMANDS, Given, request_of
from gloam.bot.posts import BUTTONS, Buttons, Call, Post, Response, bold, notice, plain
from gloam.campaign.access.chat_binding import (
    CODE_MINUTES,
    Binding,
    CheckChatCode,
    ListPlayers,
    bind_channel,
    link_player,
    set_gm,
    unbind_channel,
    unlink_player,
)
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.names import TABLE
from gloam.campaign.request import Query, Request
from gloam.campaign.verbs.look import ListMoves, ListRules, ReadLog, ReadStory, Show
from gloam.campaign.verbs.play import Do
from gloam.campaign.verbs.proposals import Approve, Decline, ListProposals
from gloam.campaign.verbs.questions import AnswerQuestion
from gloam.campaign.view.span import Span
from gloam.engine.refusal import Misuse, Refusal
from gloam.exchange.markup import MARKUPS, discord_text
from gloam.exchange.recap import ReadReport

# The bot's own posts ping no one, and go in embeds, which hold more than a pasted message.
MARKUP = structs.replace(MARKUPS["discord"], escape=discord_text, limit=0)

LINES: dict[type, Callable[[Any], Iterable[str]]] = {
    ReadLog: drawing.log_lines,
    ReadStory: drawing.story_lines,
    ListMoves: drawing.moves_lines,
    ListRules: drawing.rules_lines,
}


def look_up(campaign: OpenCampaign, query: Query[Any], given: Given) -> Response:
    """The asker gets their own view, and with `share` the channel gets its own."""
    private = _draw(campaign, query, campaign.actor)
    if not given.get("share"):
        return Response(private)
    try:
        public = _draw(campaign, query, AUDIENCE)
    except Refusal:
        return Response(structs.replace(private, footer="The channel may not see this."))
    return Response(None if private == public else private, public)


def _draw(campaign: OpenCampaign, query: Query[Any], actor: Actor) -> Post:
    ask, tag = campaign.service.ask, campaign.binding.tag
    if lines_of := LINES.get(type(query)):
        return Post(list(lines_of(ask(query, actor))))
    if isinstance(query, Show):
        lines = [*drawing.standing_lines(shown := ask(query, actor)), *drawing.waiting_lines(shown)]
        return Post(lines, Buttons(tag, shown.revision).answers(shown), colour=drawing.colour_of(shown))
    waiting = ask(query, actor).proposals
    lines = [line for one in waiting for line in ("", *drawing.proposal_lines(one))]
    first = waiting[: BUTTONS // 3] if actor.is_gm else []
    buttons = [button for one in first for button in Buttons(tag).verdicts(one.number, offer=one.prepared)]
    return Post(lines or ["No proposal is waiting."], buttons)


def report(campaign: OpenCampaign, given: Given, *, standings: bool = False) -> Response:
    span, is_gm = Span(given.get("session"), month=given.get("month")), campaign.actor.is_gm
    query = ReadReport(campaign.service.name, MARKUP, span, standings, given.get("group", ""))
    for_all = given.get("share") or (is_gm and not given.get("for-gm"))
    text, remarks = campaign.service.ask(query, AUDIENCE if for_all else campaign.actor)
    lines, beside = text.split("\n"), [drawing.in_discord(remark) for remark in remarks if is_gm]
    if given.get("share"):
        return Response(Post([*map(plain, beside)]) if beside else None, Post(lines))
    return Response(Post(lines, footer=" ".join(beside)))


def pool(campaign: OpenCampaign, given: Given) -> Response:
    shown = campaign.service.ask(Show(TABLE), AUDIENCE)
    if not shown.piles:
        return notice("These rules keep no pool of tokens on the table. /moves lists what may be done.")
    buttons = Buttons(campaign.binding.tag, shown.revision).pool(shown.piles)
    return Response(public=Post(drawing.pool_lines(shown), buttons))


def bind(files: CampaignFiles, call: Call, code: str) -> Response:
    title = None
    if paths := [path for path, waits in files.ask_each(CheckChatCode(code)).items() if waits]:
        files.refresh()
        if any(path != paths[0] for path in files.bound_to(call.server, call.channel)):
            raise Refusal("exists", "Another campaign is bound here. Its GM frees the channel with /unbind.")
        with opened(paths[0]) as service:
            title = service.update(bind_channel, code, call)
    if title is None:
        raise Refusal(
            "bad-value",
            f"That code is wrong, used, or over {CODE_MINUTES} minutes old. "
            "The host gets another with `gloam bot --code`, or from the web table.",
        )
    files.refresh()
    return Response(
        Post(["Next: /add each character, /link each player to theirs, then /start."]),
        Post([f"Gloam keeps a campaign of {bold(title)} here, with {plain(call.name)} as GM."]),
    )


def unbind(campaign: OpenCampaign, given: Given) -> Response:
    campaign.update(unbind_channel, campaign.call.channel)
    return Response(public=Post(["Gloam no longer keeps a campaign here. Its file and its story are whole."]))


def _person(campaign: OpenCampaign, user: int, binding: Binding | None = None) -> str:
    """A user's name, or if that is unknown a mention, which inside an embed may show as a bare number."""
    call = campaign.call
    names = (binding or campaign.binding).names | call.others | {call.user: call.name}
    return plain(names[user]) if user in names else f"<@{user}>"


def gm(campaign: OpenCampaign, given: Given) -> Response:
    user, remove = given.get("user"), given.get("remove", False)
    binding = campaign.update(set_gm, user, given.get("role"), remove, campaign.call.others)
    return Response(public=Post([_gms(campaign, binding)], notify=None if remove else user))


def link(campaign: OpenCampaign, given: Given) -> Response:
    names = campaign.update(link_player, user := given["player"], given["who"], campaign.call.others)
    return Response(
        public=Post([f"{_person(campaign, user)} plays {', '.join(map(bold, names))}."], notify=user)
    )


def unlink(campaign: OpenCampaign, given: Given) -> Response:
    names = campaign.update(unlink_player, user := given["player"], given.get("who"))
    return Response(Post([f"{_person(campaign, user)} no longer plays {', '.join(map(bold, names))}."]))


def players(campaign: OpenCampaign, given: Given) -> Response:
    linked = campaign.ask(ListPlayers())
    lines = [f"{_person(campaign, user)}: {', '.join(map(plain, names))}" for user, names in linked.items()]
    return Response(Post([_gms(campaign, campaign.binding), *lines]))


def _gms(campaign: OpenCampaign, binding: Binding) -> str:
    users = [_person(campaign, user, binding) for user in sorted(binding.gm_users)]
    return "GM: " + ", ".join([*users, *(f"<@&{role}>" for role in sorted(binding.gm_roles))])


HANDLERS: dict[str, Callable[[OpenCampaign, Given], Response]] = {
    "destiny": pool,
    "odds": forecasts.odds,
    "tune": forecasts.tune,
    "recap": report,
    "standings": partial(report, standings=True),
    "unbind": unbind,
    "gm": gm,
    "link": link,
    "unlink": unlink,
    "players": players,
}


def handle_command(files: CampaignFiles, call: Call, name: str, given: Given) -> Response:
    if name == "bind":
        return bind(files, call, given["code"])
    with files.open(call) as campaign:
        if name not in COMMANDS:
            raise Misuse("This Gloam has no such command. Restart Discord to refresh its list.")
        campaign.check_role(name)
        given = COMMANDS[name].read(given)
        if name in HANDLERS:
            return HANDLERS[name](campaign, given)
        request = request_of(name, given)
        if request.changes_something:
            return change(campaign, request)
        return look_up(campaign, request.command, given)


def handle_button(files: CampaignFiles, call: Call, button: str) -> Response:
    tag, group, action = button.split(":", 2)
    call = call if call.server else files.as_in_channel(call, tag)
    with files.open(call) as campaign:
        if tag != campaign.binding.tag:
            return notice("That button is for a campaign that was bound here before.", spent=True)
        kind, *numbers = group.split(".")
        move, *pairs = action.split("|")
        arguments = dict(pair.partition("=")[::2] for pair in pairs if pair)
        match kind, [*map(int, numbers)]:
            case "held", [number]:
                return resume(campaign, number, action)
            case "proposal", [number] if action == "read":
                return _read_proposal(campaign, number)
            case "proposal", [number]:
                return _answer_proposal(campaign, number, action)
            case "entry", [number]:
                return Response(own_view(campaign, number))
            case "answer", [character, entry, _]:
                answer = AnswerQuestion(character, move, arguments, entry or None)
                return change(campaign, Request.of(answer), "" if entry else group)
            case "pool", _:
                request = Request.of(Do(TABLE, move, arguments))
                return change(campaign, request, f"{group}/{call.user}")
        return notice("That button is too old. /show has what waits now.", spent=True)


def _answer_proposal(campaign: OpenCampaign, number: int, verdict: str) -> Response:
    answer = Decline(number) if verdict == "decline" else Approve(number, offer=verdict == "offer")
    try:
        return change(campaign, Request.of(answer))
    except Refusal as refusal:
        if refusal.code != "unknown-proposal":
            raise
        return notice(f"Proposal {number} has been answered already.", spent=True)


def _read_proposal(campaign: OpenCampaign, number: int) -> Response:
    for proposal in [] if campaign.actor.role == "viewer" else campaign.ask(ListProposals()).proposals:
        if proposal.number == number:
            verdicts = Buttons(campaign.binding.tag).verdicts(number) if campaign.actor.is_gm else []
            return Response(Post(drawing.proposal_lines(proposal), verdicts))
    return notice("Only the GM and its author may read a proposal, and only while it waits.")
