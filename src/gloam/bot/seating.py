"""What ties a campaign to Discord. All of it is kept in the campaign file, outside the ledger."""

import secrets

from msgspec import Struct, field, json

from gloam.bot.posts import Call
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.sitting import Sitting
from gloam.engine.refusal import printable

KEY = "discord"


class Seating(Struct):
    """The one server that may reach the campaign, and who is who there. It is part of the file format."""

    server: int
    file: str  # the file's name, so that a backup beside it is not bound too
    tag: str = field(default_factory=lambda: secrets.token_hex(3))  # tells its buttons from another's
    channels: set[int] = set()
    gm_users: set[int] = set()
    gm_roles: set[int] = set()
    players: dict[int, set[int]] = {}  # each user's characters

    def actor(self, sitting: Sitting, call: Call) -> Actor:
        name = printable(call.name)
        if call.user in self.gm_users or call.roles & self.gm_roles:
            return Actor("gm", f"{name} (GM)")
        members = filter(None, map(sitting.world.member, self.players.get(call.user, ())))
        own = frozenset(member.id for member in members if not member.state.npc)
        return Actor("player", f"{name} (player)", own) if own else AUDIENCE


def file_name(sitting: Sitting) -> str:
    return printable(sitting.ledger.path.resolve().name)


def stored_seating(sitting: Sitting) -> Seating | None:
    stored = sitting.ledger.bindings.get(KEY)
    return json.decode(stored, type=Seating) if stored else None


def seating_in_force(sitting: Sitting) -> Seating | None:
    seating = stored_seating(sitting)
    return seating if seating and seating.file == file_name(sitting) else None


def keep_seating(sitting: Sitting, seating: Seating) -> None:
    sitting.ledger.bindings.put(KEY, json.encode(seating).decode())


def forget_discord(sitting: Sitting) -> None:
    for key in sitting.ledger.bindings.under(KEY):
        sitting.ledger.bindings.remove(key)
