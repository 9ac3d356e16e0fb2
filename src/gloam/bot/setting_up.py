"""/bind, /unbind, /gm, /link, /unlink and /players."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gloam.bot.posts import Call, Post, Response, bold, plain
from gloam.bot.seating import Seating, file_name, forget_discord, keep_seating, stored_seating
from gloam.bot.shelf import Shelf, Visit, opened
from gloam.campaign.chat_codes import CODE_MINUTES, code_waits, redeem_code
from gloam.campaign.language.names import find_ids, find_member
from gloam.campaign.sitting import Sitting
from gloam.engine.refusal import Refusal

Given = Mapping[str, Any]


def bind(shelf: Shelf, call: Call, code: str) -> Response:
    unknown = Refusal(
        "bad-value",
        f"That code is wrong, used, or over {CODE_MINUTES} minutes old. "
        "The host gets another with `gloam bot --code`, or from the web table.",
    )
    paths = [path for path, waits in shelf.look(lambda sitting: code_waits(sitting, code)).items() if waits]
    if not paths:
        raise unknown
    shelf.survey()
    if any(path != paths[0] for path in shelf.bound_to(call.server, call.channel)):
        raise Refusal("exists", "Another campaign is bound here. Its GM frees the channel with /unbind.")
    with opened(paths[0]) as desk, desk.sitting(writing=True) as sitting:
        if not redeem_code(sitting, code):
            raise unknown
        seating = _seating_for(sitting, call.server)
        seating.channels.add(call.channel)
        seating.gm_users.add(call.user)
        keep_seating(sitting, seating)
        title = sitting.world.rules.title
    shelf.survey()
    return Response(
        Post(["Next: /add each character, /link each player to theirs, then /start."]),
        Post([f"Gloam keeps a campaign of {bold(title)} here, with <@{call.user}> as GM."]),
    )


def _seating_for(sitting: Sitting, server: int) -> Seating:
    seating, name = stored_seating(sitting), file_name(sitting)
    if seating is None or (seating.server != server and seating.file != name):
        return Seating(server, name)
    if seating.server != server:
        raise Refusal(
            "forbidden",
            "That campaign belongs to another Discord server. The host frees it with `gloam bot --unbind`.",
        )
    if seating.file == name:
        return seating
    # A file that was renamed or restored keeps its people, but not its channels or its buttons.
    return Seating(
        server, name, gm_users=seating.gm_users, gm_roles=seating.gm_roles, players=seating.players
    )


@contextmanager
def _changing(visit: Visit, command: str) -> Iterator[tuple[Sitting, Seating]]:
    visit.needs_gm(command)
    with visit.desk.sitting(visit.actor, writing=True) as sitting:
        seating = stored_seating(sitting)
        if seating is None:
            raise Refusal("missing-campaign", "The campaign has just been unbound. Bind it again with /bind.")
        yield sitting, seating
        if seating.channels:
            keep_seating(sitting, seating)
        else:
            forget_discord(sitting)


def unbind(visit: Visit, given: Given) -> Response:
    with _changing(visit, "unbind") as (_, seating):
        if visit.call.channel not in seating.channels:
            raise Refusal("not-allowed", "This thread follows its channel. Use /unbind there.")
        seating.channels.remove(visit.call.channel)
    return Response(public=Post(["Gloam no longer keeps a campaign here. Its file and its story are whole."]))


def gm(visit: Visit, given: Given) -> Response:
    with _changing(visit, "gm") as (_, seating):
        if not given.keys() & {"user", "role"}:
            raise Refusal("usage", "Give a user or a role.")
        if given.get("role") == str(seating.server):
            raise Refusal("bad-value", "That role is everyone in the server. Give a narrower one.")
        for name, holders in (("user", seating.gm_users), ("role", seating.gm_roles)):
            if name in given:
                (holders.discard if given.get("remove") else holders.add)(int(given[name]))
        if not seating.gm_users and not seating.gm_roles:
            raise Refusal("not-allowed", "That would leave no GM. Name another first.")
    return Response(public=Post([_gms(seating)]))


def link(visit: Visit, given: Given) -> Response:
    with _changing(visit, "link") as (sitting, seating):
        ids = find_ids(sitting.sight, given["who"])
        for member in filter(None, map(sitting.world.member, ids)):
            if member.state.npc:
                raise Refusal("not-allowed", f"{member.name} is an NPC. Use /set with npc=false first.")
        seating.players.setdefault(int(given["player"]), set()).update(ids)
        names = ", ".join(bold(sitting.sight.name(one)) for one in ids)
    return Response(public=Post([f"<@{int(given['player'])}> plays {names}."]))


def unlink(visit: Visit, given: Given) -> Response:
    user = int(given["player"])
    with _changing(visit, "unlink") as (sitting, seating):
        own = seating.players.pop(user, set())
        gone = own & {find_member(sitting.sight, given["who"]).id} if "who" in given else own
        if not gone:
            raise Refusal("unknown-name", "There is no such link. /players lists them.")
        if own - gone:
            seating.players[user] = own - gone
        names = ", ".join(bold(sitting.sight.name(one)) for one in sorted(gone))
    return Response(Post([f"<@{user}> no longer plays {names}."]))


def players(visit: Visit, given: Given) -> Response:
    lines = [_gms(visit.seating)]
    with visit.desk.sitting(visit.actor) as sitting:
        for user, own in visit.seating.players.items():
            if names := [plain(sitting.sight.name(one)) for one in sorted(own) if sitting.sight.sees(one)]:
                lines.append(f"<@{user}>: {', '.join(names)}")
    return Response(Post(lines))


def _gms(seating: Seating) -> str:
    users = [f"<@{user}>" for user in sorted(seating.gm_users)]
    return "GM: " + ", ".join([*users, *(f"<@&{role}>" for role in sorted(seating.gm_roles))])
