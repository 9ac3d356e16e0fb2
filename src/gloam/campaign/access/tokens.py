"""Tokens: who a link or an API client is."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from gloam.campaign.actor import AUDIENCE, PLAYER_OF, Actor, Role
from gloam.campaign.names import Names, Resolver
from gloam.campaign.request import Query
from gloam.campaign.transaction import Transaction
from gloam.engine import limits
from gloam.engine.kinds import clean_text
from gloam.engine.refusal import Refusal, WayOut
from gloam.engine.words import listing
from gloam.ledger.identity import read_identity
from gloam.ledger.tokens import Token

HOSTED_ID = 16  # characters of a campaign's lineage that name its folder on a club's server


def hashed(token: str) -> str:
    # A token has 192 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def bearer(tx: Transaction, token: str) -> Actor | None:
    found = tx.ledger.tokens.find(hashed(token))
    if found is None or found.role == "viewer":
        return AUDIENCE if found else None
    if found.role == "gm":
        return Actor("gm", found.person or "GM", by_link=True)
    own = [member for member in map(tx.world.member, found.characters) if member and not member.state.npc]
    if not own:
        return None
    name = found.person or listing(member.name for member in own) + PLAYER_OF
    return Actor("player", name, frozenset(member.id for member in own))


class Authenticate(Query[Actor | None], frozen=True):
    """Who holds this token. None if it is unknown or revoked, or its characters are gone or NPCs."""

    token: str

    def run(self, tx: Transaction) -> Actor | None:
        return bearer(tx, self.token)


class Guest(Struct, frozen=True):
    """Someone who can be given a link. `name` lists their characters, or says what the link is for."""

    role: Role
    name: str = ""
    characters: tuple[int, ...] = ()
    person: str = ""
    host: bool = False
    links: int = 0
    in_party: bool = False

    @property
    def key(self) -> str:
        return "+".join(map(str, self.characters)) or self.role


def _is_plain(token: Token) -> bool:
    """Whether a link has no name and one character at most. Such links are counted and revoked together."""
    return not (token.person or token.host or token.characters[1:])


class ListGuests(Query[list[Guest]], frozen=True):
    """Each character, the shared screen and other GMs, with how many plain links each has."""

    def run(self, tx: Transaction) -> list[Guest]:
        counts = Counter((one.role, one.characters) for one in tx.ledger.tokens.all() if _is_plain(one))
        guests = []
        for member in tx.world.everyone():
            links, playing = counts["player", (member.id,)], not (member.state.npc or member.retired)
            if playing or links:
                guests.append(Guest("player", member.name, (member.id,), links=links, in_party=playing))
        screen = Guest("viewer", "Shared screen", links=counts["viewer", ()])
        return [*guests, screen, Guest("gm", "Another GM", links=counts["gm", ()])]


class FindGuest(Query[Guest], frozen=True):
    names: Names
    person: str = ""

    def run(self, tx: Transaction) -> Guest:
        ids = Resolver(tx.visibility, tx.world.rules).ids(self.names)
        if not ids:
            raise Refusal("usage", "No character is chosen. Tick at least one.")
        return Guest("player", listing(map(tx.visibility.name, ids)), ids, self.person)


class Listed(Struct, frozen=True):
    """A link as `invite --list` gives it."""

    id: int
    role: str
    person: str | None
    characters: list[str]
    host: bool
    plain: bool
    own: bool  # it is the asker's own link

    def as_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("id", "role", "person", "characters", "host")}

    @property
    def described(self) -> str:
        what = {"gm": "the host" if self.host else "a GM", "viewer": "a shared screen"}.get(self.role)
        what = what or f"plays {', '.join(name or 'someone' for name in self.characters)}"
        return f"{self.person or 'No name'}: {what}"


class ListLinks(Query[list[Listed]], frozen=True):
    token: str = ""

    def run(self, tx: Transaction) -> list[Listed]:
        return [
            Listed(
                one.id,
                one.role,
                one.person or None,
                [*map(tx.visibility.name, one.characters)],
                one.host,
                _is_plain(one),
                one.hash == hashed(self.token),
            )
            for one in tx.ledger.tokens.all()
        ]


def _checked_person(name: str) -> str:
    return clean_text(name, "The person's name", limits.NAME)


def make_links(tx: Transaction, guests: Sequence[Guest]) -> list[str]:
    """Makes a new token for each guest. Earlier ones last until they are revoked."""
    # A club's server finds a campaign by the beginning of its tokens, however many it holds.
    own_id = read_identity(tx.ledger.db).lineage[:HOSTED_ID]
    prefix = own_id if tx.ledger.path.absolute().parent.name == own_id else ""
    tokens = [prefix + secrets.token_urlsafe(24) for _ in guests]
    for guest, token in zip(guests, tokens, strict=True):
        for member in map(tx.world.member, guest.characters):
            if member and member.state.npc:
                raise Refusal(
                    "not-allowed", f"{member.name} is an NPC, whom players never see. Change that first."
                )
        person = _checked_person(guest.person)
        tx.ledger.tokens.add(
            Token(hashed(token), guest.role, guest.characters, person=person, host=guest.host)
        )
    return tokens


def revoke_guest(tx: Transaction, guest: Guest) -> int:
    """Ends a guest's links, but for the host's, and counts them. With a person, only theirs."""
    ended = [one for one in _links_of(tx, guest) if guest.person.casefold() in ("", one.person.casefold())]
    return tx.ledger.tokens.revoke(*ended)


def revoke_plain(tx: Transaction, guest: Guest, keep: str) -> int:
    """Ends a guest's plain links, but for the token `keep`, and counts them."""
    ended = [one for one in _links_of(tx, guest) if _is_plain(one) and one.hash != hashed(keep)]
    return tx.ledger.tokens.revoke(*ended)


def _links_of(tx: Transaction, guest: Guest) -> list[Token]:
    alike = (one for one in tx.ledger.tokens.all() if one.role == guest.role and not one.host)
    return [one for one in alike if not one.characters or {*one.characters} & {*guest.characters}]


def _numbered(tx: Transaction, number: int) -> Token:
    for token in tx.ledger.tokens.all():
        if token.id == number:
            return token
    listed = WayOut("invite", option="list", host=True)
    raise Refusal("bad-value", f"There is no link {number}, or no longer. ", listed, " shows them.")


def revoke_link(tx: Transaction, number: int) -> None:
    tx.ledger.tokens.revoke(_numbered(tx, number))


def revoke_all_but(tx: Transaction, numbers: set[int]) -> None:
    tx.ledger.tokens.revoke(*(one for one in tx.ledger.tokens.all() if one.id not in numbers))


def name_holder(tx: Transaction, number: int, person: str) -> None:
    tx.ledger.tokens.name(_numbered(tx, number), _checked_person(person))
