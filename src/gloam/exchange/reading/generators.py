"""The files of character generators, and of Roll20."""

from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from gloam.campaign.imports.party import CharacterData
from gloam.engine import limits
from gloam.engine.refusal import TooMuch
from gloam.exchange.reading.actors import Actor
from gloam.exchange.reading.contents import Contents, bad_file, unrecognised
from gloam.exchange.reading.documents import held, records_at, sizes, text_at, whole, whole_at
from gloam.exchange.reading.formats import Format
from gloam.exchange.reading.other_games import DHOLES_HOUSE, PROGENY, ROLL20_COC7
from gloam.exchange.reading.star_wars import emotions
from gloam.exchange.reading.unread import unread_morality

_BEYOND_WISDOM = "5"  # its id among D&D Beyond's six abilities


def read_generated(document: dict[str, Any]) -> Contents | None:
    """Returns None unless one of the generators wrote this JSON object."""
    keys, morality = document.keys(), document.get("Morality")
    # A row of a party sheet may also have Morality, under `value`, or Progeny's keys beside `stains`.
    if isinstance(morality, dict) and "value" not in morality:
        return _hyperdrive(document)
    if morality is None and keys >= {"Name", "ForceRating"}:
        return _hyperdrive(document)
    if isinstance(document.get("attribs"), list):
        return _roll20(document)
    if keys >= {*DHOLES_HOUSE.marks}:
        return _read_as(DHOLES_HOUSE, text_at(document, "PersonalDetails.Name"), document)
    if keys >= {*PROGENY.marks} and "stains" not in keys:
        return _read_as(PROGENY, text_at(document, "name"), document)
    if isinstance(document.get("baseAbilityScores"), dict):
        return _read_as(_SW5E, text_at(document, "name"), document)
    if "classes" in keys and any("id" in stat for stat in records_at(document, "stats")):
        return _read_as(_BEYOND, text_at(document, "name"), document)
    return None


def _force_character(
    morality: int | None, strengths: str, weaknesses: str, rating: int | None
) -> dict[str, Any]:
    """Both generators give a Morality even to a droid, so it says nothing of who uses the Force."""
    force_user = True if strengths or weaknesses else None if rating is None else rating > 0
    return held(morality=morality, strengths=strengths, weaknesses=weaknesses, force_user=force_user)


def _parsed(text: str) -> Element:
    if text.count("<") > limits.TAGS:
        raise TooMuch(f"It has over {limits.TAGS:,} XML tags, far more than a character. Export it again.")
    try:
        return ElementTree.fromstring(text.lstrip(), forbid_dtd=True)
    except ParseError as error:
        raise bad_file(f"It is not valid XML ({error}). Export it again.") from None
    except ValueError:
        raise unrecognised("XML") from None


def read_oggdude(text: str) -> Contents:
    root = _parsed(text)
    is_npc = root.tag == "Adversary"
    name_path = "Name" if is_npc else "Description/CharName"
    is_character = root.tag == "Character" and (root.findall(name_path) or root.findall("Morality"))
    if not (is_npc or is_character):
        raise unrecognised("XML")
    pairs = root.findall("Morality/MoralityPairs/MoralityPair")
    ranks = [rank for rank in root.findall("Attributes/ForceRating/*") if rank.tag.endswith("Ranks")]
    values = _force_character(
        whole(root.findtext("Morality/MoralityValue"), "MoralityValue"),
        emotions(pair.findtext("StrengthKey", "") for pair in pairs),
        emotions(pair.findtext("WeaknessKey", "") for pair in pairs),
        sum(whole(rank.text, rank.tag) or 0 for rank in ranks if rank.text not in ("true", "false")),
    )
    for field, path in (("obligation", "Obligations/CharObligation"), ("duty", "Duties/CharDuty")):
        listed = (
            (one.findtext("Name", ""), whole(one.findtext("Size"), "Size")) for one in root.findall(path)
        )
        values |= held(**{field: sizes(listed)})
    numbers = {tag.tag: tag.text for tag in (*root, *root.findall("Morality/*"))}
    character = CharacterData(root.findtext(name_path, ""), values | held(npc=is_npc or None))
    left = unread_morality(numbers, ("MoralityValue", "ModifiedMorality"))
    return Contents("a character from OggDude's generator", "ffg", [character], left)


def _hyperdrive(document: dict[str, Any]) -> Contents:
    pairs = list(records_at(document, "Morality.StrengthWeakness"))
    values = _force_character(
        whole_at(document, "Morality.Score"),
        emotions(text_at(pair, "Strength.Name") for pair in pairs),
        emotions(text_at(pair, "Weakness.Name") for pair in pairs),
        whole_at(document, "ForceRating"),
    )
    for field, path in (("obligation", "Obligations"), ("duty", "Duties")):
        used = (one for one in records_at(document, path) if one.get("Toggle") is not False)
        values |= held(**{field: sizes((text_at(one, "Name"), whole_at(one, "Total")) for one in used)})
    character = CharacterData(text_at(document, "Name"), values)
    left = unread_morality(document, ("Morality.Score",))
    return Contents("a character from Hyperdrive", "ffg", [character], left)


def _read_as(format: Format, name: str, values: dict[str, Any]) -> Contents:
    character = format.read(actor := Actor({"name": name, "system": values}))
    unread = [] if format.scores is None else unread_morality(values, format.scores)
    return Contents(format.title, format.game, [character], unread + actor.remarks)


def _roll20(document: dict[str, Any]) -> Contents:
    stored = {text_at(one, "name").casefold(): one.get("current") for one in records_at(document, "attribs")}
    for format in (_ROLL20_SW5E, ROLL20_COC7):
        if stored.keys() & format.marks:
            return _read_as(format, text_at(document, "name"), stored)
    raise bad_file(
        "This Roll20 character has no attribute named wisdom, san or pow, so it is unfinished or for "
        "another game. Type its numbers into a party sheet."
    )


def _sum(records: Any, path: str) -> int:
    return sum(whole_at(record, path) or 0 for record in records)


def _level(path: str, actor: Actor) -> int | None:
    return _sum(records_at(actor.system, "classes"), path) or None


def _increase(holder: Any, path: str) -> int:
    """Increases come as a map, or as a list of names and values."""
    listed = (one for one in records_at(holder, path) if one.get("name") == "Wisdom")
    return (whole_at(holder, f"{path}.Wisdom") or 0) + _sum(listed, "value")


def _sw5e_wisdom(actor: Actor) -> int | None:
    """This builder, like D&D Beyond, stores a score's parts and not its total."""
    if override := actor.stored("tweaks.abilityScores.Wisdom.score.override"):
        return override
    if (species := text_at(actor.system, "species.name")[:60]) not in ("", "Human"):
        actor.remarks.append(f"any fixed increase to Wisdom of the species {species}, which the file lacks")
    if not (wisdom := actor.stored("baseAbilityScores.Wisdom")):
        return None
    wisdom += _increase(actor.system, "species.abilityScoreImprovement")
    wisdom += _increase(actor.system, "background.feat.abilityScoreImprovements")
    for taken in records_at(actor.system, "classes"):
        for choice in records_at(taken, "abilityScoreImprovements"):
            wisdom += _increase(choice, "abilitiesIncreased") + _increase(choice, "abilityScoreImprovements")
    return wisdom + actor.total("tweaks.abilityScores.Wisdom.score.bonus")


def _beyond_wisdom(actor: Actor) -> int | None:
    base, bonus, override = (
        _sum((one for one in records_at(actor.system, key) if str(one.get("id")) == _BEYOND_WISDOM), "value")
        for key in ("stats", "bonusStats", "overrideStats")
    )
    sources = actor.at("modifiers")
    for source in sources if isinstance(sources, dict) else ():
        for one in (one for one in records_at(sources, source) if one.get("subType") == "wisdom-score"):
            if one.get("type") == "bonus":
                bonus += whole_at(one, "value") or 0
            elif one.get("type") == "set":
                actor.remarks.append(f"an effect that sets Wisdom to {whole_at(one, 'value')}")
    return override or (base + bonus if base else None)


_ROLL20_SW5E = Format(
    "a Roll20 export from sw5e.com", "5e", ("wisdom",), {"wisdom": "wisdom", "level": "level"}, scores=()
)
_SW5E = Format(
    "a character from sw5e.com",
    "5e",
    (),
    {"wisdom": _sw5e_wisdom, "level": partial(_level, "levels")},
    scores=(),
)
_BEYOND = Format(
    "a character from D&D Beyond",
    "5e",
    (),
    {"wisdom": _beyond_wisdom, "level": partial(_level, "level")},
    scores=(),
)
