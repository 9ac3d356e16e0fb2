"""Foundry: which system some actors are of, and which of them are characters."""

from typing import Any

from gloam.engine.refusal import quoted, refused_within
from gloam.engine.words import fold
from gloam.exchange.reading.actors import Actor
from gloam.exchange.reading.contents import Contents, bad_file
from gloam.exchange.reading.documents import dig, held, text_at
from gloam.exchange.reading.formats import Format
from gloam.exchange.reading.other_games import COC7, SYMBAROUM, TOR2E, WFRP4E, WOD5E
from gloam.exchange.reading.star_wars import ALIGNMENT, FFG, FIFTH, SAGA, SW5E, level_of
from gloam.exchange.reading.unread import unread_morality

SYSTEMS = (FFG, SAGA, FIFTH, SW5E, COC7, WOD5E, TOR2E, WFRP4E, SYMBAROUM)
TYPES = {kind for system in SYSTEMS for kind in system.players + system.npcs}
_NPC_MARKS = ("isNPC", "isNPC.value", "settings.isNPC", "settings.isNPC.value")


def fits(actor: Actor, system: Format) -> bool:
    return actor.at(*system.marks) is not None


def system_for(actors: list[Actor], game: str) -> Format:
    """The actors' Foundry system. If it has a format for each of two games, `game` chooses."""
    named = next((actor.system_id for actor in actors if actor.system_id), "")
    ids = list(dict.fromkeys(system_id for system in SYSTEMS for system_id in system.ids))
    fitting = [one for one in SYSTEMS if not named and any(fits(actor, one) for actor in actors)]
    # A system keeps its flags under its id, though an actor that was converted may have another's too.
    flagged = [one for actor in actors for one in ids if dig(actor.document, f"flags.{one}") is not None]
    by_id = [one for one in SYSTEMS if not set(one.ids).isdisjoint([named] if named else flagged)]
    if fitting := [one for one in fitting if one in by_id] or by_id or fitting:
        likeliest = SW5E if SW5E in fitting and actors[0].at(ALIGNMENT) else fitting[0]
        return next((one for one in fitting if one.game == game and one.ids == likeliest.ids), likeliest)
    if not named:
        raise bad_file(
            "It looks like a Foundry actor, but names no system and holds no number that Gloam knows. "
            "Export it again, or type the characters into a party sheet."
        )
    raise bad_file(
        f"It is for another game: the Foundry system {quoted(named)} is "
        f"not one that Gloam reads ({', '.join(ids)}). Type the characters into a party sheet instead."
    )


def live_documents(documents: list[Any]) -> list[Any]:
    """A world's database only grows: a later line replaces or deletes an earlier one with the same id."""
    latest = {text_at(document, "_id") or number: document for number, document in enumerate(documents)}
    return list(latest.values())


def _is_npc(actor: Actor, system: Format) -> bool:
    return actor.type in system.npcs or (actor.type in system.players and any(map(actor.ticked, _NPC_MARKS)))


def _why_skipped(actor: Actor, system: Format, alone: bool) -> str | None:
    if _is_npc(actor, system):
        return None if alone else "an NPC; export it alone to bring it in"
    if actor.type not in system.players:
        return f"of the type {quoted(actor.type)}, and no character for these rules"
    if not actor.items("class") and (system is FIFTH or (system is SW5E and not alone)):
        # The old layout may hold a level without a class. There a bag has level 1, like anything new.
        level = 0 if "system" in actor.document else level_of(actor) or 0
        if level < (1 if alone else 2):
            return "without a class, like a bag or a diary"
    return None


def read_actors(actors: list[Actor], game: str) -> Contents:
    system, alone = system_for(actors, game), len(actors) == 1
    contents = Contents(f"a Foundry {'actor' if alone else 'world'} of {system.title}", system.game)
    seen = set()
    for actor in actors:
        who = actor.name[:100] or "A nameless actor"
        with refused_within(who):
            repeated = "a second actor of that name" if fold(who) in seen else ""
            if why := _why_skipped(actor, system, alone) or repeated:
                contents.left.append(f"{who}, which is {why}")
                continue
            character = system.read(actor)
        seen.add(fold(who))
        character.values |= held(npc=_is_npc(actor, system) or None)
        if system.scores is not None:
            actor.remarks += unread_morality(actor.document, system.scores)
        for part in ("items", "effects"):
            if isinstance(listed := actor.document.get(part), list) and any(
                isinstance(one, str) for one in listed
            ):
                actor.remarks.append(f"whatever its {part} give, since the file holds only their ids")
        contents.characters.append(character)
        contents.left += (f"{who}: {remark}" for remark in dict.fromkeys(actor.remarks))
    return contents
