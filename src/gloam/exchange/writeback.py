"""Bringing a Foundry actor up to date. Its Import Data replaces the whole actor, so all else is kept."""

import json
import re
from typing import Any

from gloam.campaign.names import find_member
from gloam.campaign.play.world import Member
from gloam.campaign.transaction import Transaction
from gloam.engine.refusal import Disallowed, Refusal, WayOut, quoted, refused_within
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import nearest
from gloam.exchange.reading import foundry, star_wars
from gloam.exchange.reading.actors import Actor, is_actor
from gloam.exchange.reading.contents import Contents, Upload, bad_file, check_game, check_size, game_of
from gloam.exchange.reading.documents import dig, json_values
from gloam.rules.files import decode


def writes_back(rules: AnyRules) -> bool:
    return game_of(rules) in ("ffg", "saga")


def updated_actor(tx: Transaction, upload: Upload, name: str | None = None) -> tuple[str, list[str]]:
    """The file's new text, and remarks for the GM. `name` is the character's, if not the actor's."""
    with refused_within(upload.name):
        check_size(upload)
        text = decode(upload.data, "It")
        actor, game = _actor(tx, text)
    member = find_member(tx.visibility, name) if name else _namesake(tx, actor.name)
    sheet = tx.world.rules.sheet(member.state)
    if sheet["stage"] is None:
        raise Disallowed(f"{member.name} does not use the Force, so has no Morality to write.")
    taint = star_wars.taint(actor)
    if game == "ffg":
        numbers = {"morality.value": sheet["morality"], "conflict.value": sheet["conflict"]}
    else:
        paths = [path for path in star_wars.SAGA_SCORES if dig(actor.system, path) is not None]
        numbers = dict.fromkeys(paths or ["darkSideScore"], max(0, sheet["score"] - taint))
    remarks = [_write(actor.system, path, number) for path, number in numbers.items()]
    if taint:
        remarks.append(f"Foundry adds a taint of {taint} to that.")
    if taint > sheet.get("score", taint):
        remarks.append(f"It will show more than {sheet['score']} until you remove the taint there.")
    if game == "ffg" and _hides_morality(actor):
        remarks.append(
            "Foundry shows both numbers only once the actor has an emotional strength or weakness."
        )
    return _laid_out_like(text, actor.document), remarks


def _actor(tx: Transaction, text: str) -> tuple[Actor, str]:
    documents = json_values(text) if text.lstrip().startswith("{") else []
    if len(documents) != 1 or not is_actor(documents[0]):
        raise bad_file(
            "It is not one Foundry actor. Right-click the actor in Foundry, and choose Export Data."
        )
    actor = Actor(documents[0])
    system = foundry.system_for([actor], game_of(tx.world.rules))
    contents = Contents(f"a Foundry actor of {system.title}", system.game)
    check_game(contents, tx.world.rules, tx.world.book.name)
    if not writes_back(tx.world.rules):
        raise bad_file(f"{system.title} keeps no dark side score, which is all that Gloam writes back.")
    if system.game == "ffg" and actor.type != "character":
        raise bad_file(f"An actor of the type {quoted(actor.type)} keeps no Morality. Give a character.")
    return actor, system.game


def _namesake(tx: Transaction, name: str) -> Member:
    """Takes only a whole name: a prefix could hand one character's Morality to another."""
    if member := tx.world.named(name):
        return member
    hint = nearest(name, (member.name for member in tx.world.everyone()))
    raise Refusal(
        "unknown-name",
        f"No one here is called {quoted(name)}.{hint} Say whose it is with ",
        WayOut(option="name"),
        ".",
    )


def _write(system: dict[str, Any], path: str, number: int) -> str:
    *parents, key = path.split(".")
    for parent in parents:
        if not isinstance(system.get(parent), dict):
            system[parent] = {}
        system = system[parent]
    before = system.get(key)
    system[key] = str(number) if isinstance(before, str) else number
    return f"{path}: {before if isinstance(before, int | str) else 'none'} → {number}"


def _hides_morality(actor: Actor) -> bool:
    version = str(dig(actor.document, "_stats.systemVersion") or "1.")
    return not version.startswith(("0.", "1.")) and not star_wars.morality_items(actor)


def _laid_out_like(text: str, document: dict[str, Any]) -> str:
    indent = re.match(r"\s*\{\r?\n([ \t]{1,8})", text)
    separators = (",", ": " if indent else ":")
    written = json.dumps(
        document, ensure_ascii=False, indent=indent[1] if indent else None, separators=separators
    )
    written = written.replace("\n", "\r\n") if "\r\n" in text else written
    # Half of a surrogate pair goes back to the escape that it came from.
    return written.encode(errors="backslashreplace").decode() + text[len(text.rstrip()) :]
