"""Letting others in: phones, links and their QR codes, revoking them, and a tunnel's address."""

import sys

import segno
from anyio import from_thread
from markupsafe import Markup
from starlette.responses import Response

from gloam.campaign.access.tokens import (
    FindGuest,
    Guest,
    Listed,
    ListGuests,
    ListLinks,
    make_links,
    name_holder,
    revoke_link,
    revoke_plain,
)
from gloam.campaign.actor import Forbidden
from gloam.campaign.view.standing import ReadOverview
from gloam.engine.refusal import Misuse, Refusal
from gloam.engine.words import counted, fold
from gloam.web.context import RequestContext, host_route, reloaded, route
from gloam.web.network.addresses import LOOPBACK, checked_url, link, reach_of
from gloam.web.network.listening import Listener

MOST_AT_ONCE = 12  # QR codes in one dialog


def _guest(context: RequestContext) -> Guest:
    for guest in context.ask(ListGuests()):
        if guest.key == context.form.text("guest"):
            return guest
    raise Refusal("unknown-name", "That character is no longer in the party.")


def _urls(context: RequestContext) -> list[str]:
    return [context.url] if context.server.club else context.server.listener.shared_urls()


def _listener(context: RequestContext) -> Listener:
    if context.server.club:
        raise Forbidden("Only whoever runs this server can change how it is reached.")
    return context.server.listener


def page(context: RequestContext) -> Response:
    listener = context.server.listener
    address = next(iter(_urls(context)), context.url)
    return context.page(
        "players/page.html",
        guests=context.ask(ListGuests()),
        people=[one for one in context.ask(ListLinks(context.token)) if one.own or not one.plain],
        urls=_urls(context),
        address=address,
        reach=reach_of(address),
        public_url=listener.public_url,
        own_url=listener.url,
        # From another device, closing the table to the network would shut out whoever asked.
        may_close=listener.phones_may_join and context.address == LOOPBACK,
        settings=context.ask(ReadOverview()).rules.settings,
    )


def _qr(text: str) -> Markup:
    code = segno.make(text, error="m", micro=False)
    return Markup(code.svg_inline(omitsize=True, border=3, svgclass="qr", lineclass=None, title="QR code"))


def _codes(context: RequestContext, guests: list[Guest], tokens: list[str], left_out: int = 0) -> Response:
    urls = _urls(context)
    if (url := context.form.text("url")) not in urls:
        url = next(iter(urls), context.server.listener.url)
    links = [link(url, token) for token in tokens]
    return context.dialog(
        "players/codes.html",
        codes=[(guest, address, _qr(address)) for guest, address in zip(guests, links, strict=True)],
        left_out=left_out,
        guest=context.form.text("guest"),
        shared=bool(urls),
        on_wifi=context.is_host and not (context.server.club or context.server.listener.public_url),
    )


def _invite(context: RequestContext, guests: list[Guest], left_out: int = 0) -> Response:
    """Only hashes are stored, so showing a code means making a new link."""
    if any(guest.role == "gm" for guest in guests):  # or a GM could keep a spare, against being revoked
        context.check_host()
    return _codes(context, guests, context.update(make_links, guests), left_out)


def invite(context: RequestContext) -> Response:
    if context.form.text("guest"):
        return _invite(context, [_guest(context)])
    everyone = [guest for guest in context.ask(ListGuests()) if guest.in_party]
    return _invite(context, everyone[:MOST_AT_ONCE], len(everyone[MOST_AT_ONCE:]))


def person_dialog(context: RequestContext) -> Response:
    names = [guest.name for guest in context.ask(ListGuests()) if guest.in_party]
    return context.dialog("players/person.html", names=names, is_host=context.is_host)


def invite_person(context: RequestContext) -> Response:
    person, names = context.form.text("person").strip(), context.form.texts("who")
    if not person:
        raise Misuse("Give the person's name.")
    guest = Guest("gm", person=person) if "gm" in context.form else context.ask(FindGuest(names, person))
    return _invite(context, [guest])


def own_link(context: RequestContext) -> Response:
    return _codes(context, [Guest("gm", "You")], [context.token])


def name_dialog(context: RequestContext) -> Response:
    form = context.form
    return context.dialog("players/name.html", id=form.number("id"), person=form.text("person"))


def _other_gms(context: RequestContext) -> list[Listed]:
    return [one for one in context.ask(ListLinks(context.token)) if one.role == "gm" and not one.own]


def name_link(context: RequestContext) -> Response:
    number, person = context.form.number("id") or 0, context.form.text("person")
    for other in _other_gms(context):
        if other.id == number:
            context.check_host()
        elif other.person and fold(other.person) == fold(person) and not context.is_host:
            raise Misuse("Another GM has that name, so History could not tell you apart. Give another.")
    context.update(name_holder, number, person)
    return context.toast(message="History uses that name from now on.")


def set_public_url(context: RequestContext) -> Response:
    """A tunnel prints its address with the scheme, but people often copy only the name."""
    listener, given = _listener(context), context.form.text("url").strip()
    url = given and checked_url(given if "://" in given else f"https://{given}", "The public address")
    listener.public_url = url or None
    context.server.preferences.change(public_url=url)
    return reloaded()


def let_phones_join(context: RequestContext) -> Response:
    from_thread.run(_listener(context).open_to_network)
    if context.server.is_app:
        context.server.preferences.change(phones=True)
    return invite(context)


def keep_phones_out(context: RequestContext) -> Response:
    from_thread.run(_listener(context).close_to_network)
    if context.server.is_app:
        context.server.preferences.change(phones=False)
    return reloaded()


def phone_help(context: RequestContext) -> Response:
    listener = _listener(context)
    return context.dialog(
        "players/phone-help.html",
        guest=context.form.text("guest"),
        system=sys.platform,
        port=listener.port,
        urls=listener.shared_urls(),
    )


def revoke(context: RequestContext) -> Response:
    if (number := context.form.number("id")) is not None:
        if any(one.own and one.id == number for one in context.ask(ListLinks(context.token))):
            raise Refusal("not-allowed", "That is the link that you are using, so it would shut you out.")
        if any(one.id == number for one in _other_gms(context)):
            context.check_host()
        context.update(revoke_link, number)
        return context.toast(message="That link is revoked.")
    if (guest := _guest(context)).role == "gm":
        context.check_host()
    count = context.update(revoke_plain, guest, context.token)
    return context.toast(message=f"{guest.name}: revoked {counted(count, 'link')}.")


ROUTES = [
    route("players", page),
    host_route("phones", let_phones_join, method="POST"),
    host_route("no-phones", keep_phones_out, method="POST"),
    host_route("phone-help", phone_help),
    route("invite", invite, method="POST"),
    route("revoke", revoke, method="POST"),
    route("person", person_dialog),
    route("person", invite_person, method="POST"),
    route("own-link", own_link, method="POST"),
    route("link-name", name_dialog),
    route("link-name", name_link, method="POST"),
    host_route("public-address", set_public_url, method="POST"),
]
