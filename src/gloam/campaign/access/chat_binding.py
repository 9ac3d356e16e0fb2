"""What ties a campaign to Discord: codes, the binding and held requests, all kept outside the ledger."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct, ValidationError, field, json, structs

from gloam.campaign.access.tokens import hashed
from gloam.campaign.actor import AUDIENCE, Actor, Forbidden
from gloam.campaign.names import find_ids, find_member
from gloam.campaign.request import Query, Request
from gloam.campaign.transaction import Transaction
from gloam.engine.refusal import Refusal, printable

CHAT_KEY = "discord"
CODE_MINUTES = 15
_SYMBOLS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that look alike; twelve of them hold 59 bits
_CODE_PREFIX = "code/"
MOST_HELD = 10  # for one user


class Caller(Struct, frozen=True):
    server: int
    channel: int
    parent: int | None  # the channel that a thread is in
    user: int
    name: str
    roles: frozenset[int]
    others: dict[int, str] = {}  # the names of the users whom the command picks


class Binding(Struct):
    """The one server that may reach the campaign, and who is who there. It is part of the file format."""

    server: int
    file: str  # the file's name, so that a backup beside it is not bound too
    tag: str = field(default_factory=lambda: secrets.token_hex(3))  # tells its buttons from another's
    channels: set[int] = set()
    gm_users: set[int] = set()
    gm_roles: set[int] = set()
    players: dict[int, set[int]] = {}  # each user's characters
    names: dict[int, str] = {}  # of users, as they were when last picked


def _file_name(tx: Transaction) -> str:
    return printable(tx.ledger.path.resolve().name)


def _stored(tx: Transaction) -> Binding | None:
    stored = tx.ledger.bindings.get(CHAT_KEY)
    return json.decode(stored, type=Binding) if stored else None


@contextmanager
def _editing(tx: Transaction, new: Binding | None = None) -> Iterator[Binding]:
    """Stores the binding afterwards, or forgets it if it is left with no channel."""
    if not (binding := new or _stored(tx)):
        raise Refusal("missing-campaign", "The campaign has just been unbound. Bind it again with /bind.")
    yield binding
    if binding.channels:
        tx.ledger.bindings.put(CHAT_KEY, json.encode(binding).decode())
    else:
        forget_binding(tx)


class ReadBinding(Query[Binding | None], frozen=True):
    """The binding in force. A copy of the file under another name has none."""

    def run(self, tx: Transaction) -> Binding | None:
        binding = _stored(tx)
        return binding if binding and binding.file == _file_name(tx) else None


class Admit(Query[tuple[Binding, Actor] | None], frozen=True):
    """Who the caller is in this campaign. None if their channel is not bound to it."""

    caller: Caller

    def run(self, tx: Transaction) -> tuple[Binding, Actor] | None:
        binding, caller, name = ReadBinding().run(tx), self.caller, printable(self.caller.name)
        if not (binding and binding.server == caller.server):
            return None
        if not binding.channels & {caller.channel, caller.parent}:
            return None
        if caller.user in binding.gm_users or caller.roles & binding.gm_roles:
            return binding, Actor("gm", f"{name} (GM)")
        members = filter(None, map(tx.world.member, binding.players.get(caller.user, ())))
        own = frozenset(member.id for member in members if not member.state.npc)
        return binding, Actor("player", f"{name} (player)", own) if own else AUDIENCE


def bind_channel(tx: Transaction, code: str, caller: Caller) -> str | None:
    """Uses a code up, and makes the caller a GM. Gives the rules' title, or None if the code is no good."""
    waits = CheckChatCode(code).run(tx)
    tx.ledger.bindings.remove(_code_key(tx, code))
    if not waits:
        return None
    old, new = _stored(tx), Binding(caller.server, _file_name(tx))
    if old and old.server == new.server:
        # A file that was renamed or restored keeps its people, but not its channels or its buttons.
        renamed = structs.replace(old, file=new.file, tag=new.tag, channels=set())
        new = old if old.file == new.file else renamed
    elif old and old.file == new.file:
        raise Forbidden(
            "That campaign belongs to another Discord server. The host frees it with `gloam bot --unbind`."
        )
    with _editing(tx, new):
        new.channels.add(caller.channel)
        new.gm_users.add(caller.user)
        new.names[caller.user] = caller.name
    return tx.world.rules.title


def unbind_channel(tx: Transaction, channel: int) -> None:
    with _editing(tx) as binding:
        if channel not in binding.channels:
            raise Refusal("not-allowed", "This thread follows its channel. Use /unbind there.")
        binding.channels.remove(channel)


def forget_binding(tx: Transaction) -> None:
    for key in tx.ledger.bindings.under(CHAT_KEY):
        tx.ledger.bindings.remove(key)


def set_gm(
    tx: Transaction, user: int | None, role: int | None, remove: bool, names: dict[int, str]
) -> Binding:
    with _editing(tx) as binding:
        if user is None and role is None:
            raise Refusal("usage", "Give a user or a role.")
        if role == binding.server:
            raise Refusal("bad-value", "That role is everyone in the server. Give a narrower one.")
        binding.names |= names
        for given, holders in ((user, binding.gm_users), (role, binding.gm_roles)):
            if given is not None:
                (holders.discard if remove else holders.add)(given)
        if not binding.gm_users and not binding.gm_roles:
            raise Refusal("not-allowed", "That would leave no GM. Name another first.")
    return binding


def link_player(tx: Transaction, user: int, who: str, names: dict[int, str]) -> list[str]:
    ids = find_ids(tx.visibility, who)
    for member in filter(None, map(tx.world.member, ids)):
        if member.state.npc:
            raise Refusal("not-allowed", f"{member.name} is an NPC. Use /set with npc=false first.")
    with _editing(tx) as binding:
        binding.players.setdefault(user, set()).update(ids)
        binding.names |= names
    return [tx.visibility.name(one) for one in ids]


def unlink_player(tx: Transaction, user: int, who: str | None) -> list[str]:
    """Takes one character from a user, or with None all of theirs, and returns the names."""
    with _editing(tx) as binding:
        own = binding.players.pop(user, set())
        gone = own if who is None else own & {find_member(tx.visibility, who).id}
        if not gone:
            raise Refusal("unknown-name", "There is no such link. /players lists them.")
        if own - gone:
            binding.players[user] = own - gone
    return [tx.visibility.name(one) for one in sorted(gone)]


class ListPlayers(Query[dict[int, list[str]]], frozen=True):
    """Each user's characters, of those whom the actor may see."""

    least = "viewer"

    def run(self, tx: Transaction) -> dict[int, list[str]]:
        players, visibility = binding.players if (binding := _stored(tx)) else {}, tx.visibility
        seen = {user: sorted(filter(visibility.sees, own)) for user, own in players.items()}
        return {user: [*map(visibility.name, own)] for user, own in seen.items() if own}


def _code_key(tx: Transaction, code: str) -> str:
    # With the file's name in the hash, a copy made while a code waits does not answer to it.
    plain = "".join(filter(str.isalnum, code)).upper()
    return _CODE_PREFIX + hashed(f"{tx.ledger.path.resolve().name}/{plain}")


def make_chat_code(tx: Transaction) -> str:
    """Makes a one-time code, such as `7KQ2-M9XD-4TRB`, with which the host lets `/bind` tie a channel."""
    bindings, now = tx.ledger.bindings, time.time()
    for key, expiry in bindings.under(_CODE_PREFIX).items():
        if int(expiry) <= now:
            bindings.remove(key)
    code = "-".join("".join(secrets.choice(_SYMBOLS) for _ in range(4)) for _ in range(3))
    bindings.put(_code_key(tx, code), str(int(now) + CODE_MINUTES * 60))
    return code


class CheckChatCode(Query[bool], frozen=True):
    """Whether this campaign made the code, and it is neither used nor expired."""

    code: str

    def run(self, tx: Transaction) -> bool:
        return int(tx.ledger.bindings.get(_code_key(tx, self.code)) or 0) > time.time()


class Held(Struct, frozen=True):
    """A request that waits for a chat button, whose id is too short to hold it."""

    request: Request
    key: str = ""


def hold(tx: Transaction, user: int, number: int, held: Held) -> None:
    bindings, prefix = tx.ledger.bindings, f"{CHAT_KEY}/held/{user}/"
    bindings.put(f"{prefix}{number:020}", json.encode(held).decode())
    for key in sorted(bindings.under(prefix))[:-MOST_HELD]:
        bindings.remove(key)


def take_held(tx: Transaction, user: int, number: int) -> Held | None:
    """Removes a held request and returns it, so that a double press acts once."""
    stored = tx.ledger.bindings.get(key := f"{CHAT_KEY}/held/{user}/{number:020}")
    tx.ledger.bindings.remove(key)
    with suppress(ValidationError):  # held by an earlier release
        return json.decode(stored, type=Held) if stored else None
    return None
