"""An entry's note and who may read it. Words that were written while hidden stay so until `reveal`."""

from msgspec import Struct, json, structs

from gloam.campaign.actor import player_of
from gloam.campaign.names import Names, Resolver
from gloam.campaign.play import commands
from gloam.campaign.request import Request
from gloam.campaign.shown import Outdated
from gloam.campaign.transaction import Transaction
from gloam.engine.refusal import Refusal, WayOut
from gloam.engine.words import fold, listing
from gloam.ledger.records import Line, Telling
from gloam.ledger.side_tables import Proposed


class Secrecy(Struct, frozen=True):
    """The fields that a `Telling` and a `Proposed` share, under the same names."""

    note: str = ""
    secret: bool = False
    shown_to: tuple[int, ...] = ()
    note_hidden: bool = False
    date: str = ""


def npcs_named(tx: Transaction, command: commands.Command) -> tuple[int, ...]:
    return tuple(one.id for one in map(tx.world.member, command.named()) if one and one.state.npc)


def secrecy_of(
    tx: Transaction,
    request: Request,
    command: commands.Played,
    earlier: Telling | Proposed | None = None,
    *,
    edited: bool = False,
) -> Secrecy:
    """Works out a command's secrecy. An `earlier` one that it replaces passes on whatever is not given.

    `edited` says that a form showed the earlier one and has sent all its fields back, changed or not.
    """
    note, date = (earlier.note, earlier.date) if earlier else ("", "")
    given = Secrecy(
        note if request.note is None else request.note,
        request.secret,
        () if request.show_to is None else _players(tx, request.show_to),
        date=date if request.date is None else request.date,
    )
    if isinstance(command, commands.Offer):  # no other player sees it wait
        return structs.replace(
            given, secret=True, shown_to=tuple(dict.fromkeys((*command.move.ids, *given.shown_to)))
        )
    if earlier and earlier.is_secret and not (given.secret or edited):
        given = structs.replace(given, secret=True, shown_to=earlier.shown_to)
    if earlier is None or npcs_named(tx, command):
        return given
    was = commands.loaded(earlier.command)
    about_npc = bool(npcs_named(tx, was) or {*earlier.hidden} & {*was.named()})
    hidden = [earlier.note] if about_npc or earlier.note_hidden else []
    hidden += [was.text] if about_npc and isinstance(was, commands.Note) else []

    def carries(text: str) -> bool:
        return bool(text) and any(words and (edited or fold(words) in fold(text)) for words in hidden)

    in_text = isinstance(command, commands.Note) and carries(command.text)
    if not (in_text or carries(given.note)):
        return given
    shown_to = () if request.show_to is None else given.shown_to
    return structs.replace(
        given, secret=given.secret or in_text, shown_to=shown_to, note_hidden=carries(given.note)
    )


def _players(tx: Transaction, names: Names) -> tuple[int, ...]:
    ids = Resolver(tx.visibility, tx.world.rules).ids(names)
    for member in map(tx.world.get, ids):
        if member.state.npc:
            raise Refusal("bad-value", f"{member.name} is an NPC, who has no player to show it to.")
    return ids


def cannot_be_shown() -> Refusal:
    return Refusal(
        "not-allowed",
        "It is about an NPC or hidden numbers, which no player can be shown. Leave out ",
        *(WayOut(option="show-to"), ", and tell those players in a secret ", WayOut("note"), "."),
    )


def check_shown_to(tx: Transaction, telling: Telling) -> None:
    """Refuses a secret that would not reach the players for whom it is meant."""
    for character in telling.shown_to:
        visibility = tx.seen_by(player_of(character)).visibility.of_entry(telling)
        if not visibility.facts(telling.lines) or (
            telling.note and not all(map(visibility.sees, telling.named))
        ):
            raise cannot_be_shown()


def secrecy_lines(tx: Transaction, telling: Telling) -> list[Line]:
    """What the GM is told of an entry that is kept from players."""
    lines = []
    if telling.secret and isinstance(commands.loaded(telling.command), commands.Offer):
        lines.append("It waits for their answer. No other player sees it.")
    elif telling.secret:
        who = "players will not see this entry,"
        if names := listing(map(tx.visibility.name, telling.shown_to)):
            who = f"only whoever plays {names} will see this entry. Others see"
        lines.append(f"Secret: {who} only its effect on what they may see.")
    if telling.note_hidden and not telling.shown_to:
        lines.append("The note was written while hidden, and stays so until you reveal it.")
    return [Line(None, "gm", line) for line in lines]


def check_unchanged(stored: Telling | Proposed, version: str, what: str) -> None:
    """Refuses a form opened before another GM's change, since saving it could publish a secret."""
    if version not in ("", version_of(stored)):
        raise Outdated(what)


def version_of(stored: Telling | Proposed) -> str:
    from zlib import crc32

    fields = (stored.command, stored.note, stored.is_secret, stored.shown_to, stored.note_hidden)
    return f"{crc32(json.encode(fields)):x}"
