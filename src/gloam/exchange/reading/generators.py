"""The files of character generators, and of Roll20."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from gloam.campaign.imports.party import CharacterData
from gloam.engine import limits
from gloam.engine.refusal import TooMuch
from gloam.exchange.reading.actors import Actor
from gloam.exchange.reading.contents import Contents, bad_file, unrecognised
from gloam.exchange.reading.documents import dig, held, records_at, sizes, text_at, whole, whole_at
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
        return _sw5e(document)
    if "classes" in keys and any("id" in stat for stat in records_at(document, "stats")):
        return _beyond(document)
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
    name = root.find("Name" if is_npc else "Description/CharName")
    if not is_npc and (root.tag != "Character" or (name is None and root.find("Morality") is None)):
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
    character = CharacterData("" if name is None else name.text or "", values | held(npc=is_npc or None))
    return Contents(
        "a character from OggDude's generator",
        "ffg",
        [character],
        unread_morality(numbers, ("MoralityValue", "ModifiedMorality")),
    )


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
    return Contents(
        "a character from Hyperdrive",
        "ffg",
        [CharacterData(text_at(document, "Name"), values)],
        unread_morality(document, ("Morality.Score",)),
    )


def _read_as(format: Format, name: str, values: dict[str, Any]) -> Contents:
    actor = Actor({"name": name, "system": values})
    return Contents(format.title, format.game, [format.read(actor)], actor.remarks)


def _roll20(document: dict[str, Any]) -> Contents:
    stored = {text_at(one, "name").casefold(): one.get("current") for one in records_at(document, "attribs")}
    if "wisdom" not in stored:
        if stored.keys() & ROLL20_COC7.marks:
            return _read_as(ROLL20_COC7, text_at(document, "name"), stored)
        raise bad_file(
            "This Roll20 character has no attribute named wisdom, san or pow, so it is unfinished or for "
            "another game. Type its numbers into a party sheet."
        )
    values = held(wisdom=whole_at(stored, "wisdom"), level=whole_at(stored, "level"))
    return Contents(
        "a Roll20 export from sw5e.com",
        "5e",
        [CharacterData(text_at(document, "name"), values)],
        unread_morality(stored),
    )


def _sum(records: Any, path: str) -> int:
    return sum(whole_at(record, path) or 0 for record in records)


def _fifth_edition(format: str, document: dict[str, Any], wisdom: int | None, levels: str) -> Contents:
    values = held(wisdom=wisdom, level=_sum(records_at(document, "classes"), levels) or None)
    return Contents(
        format, "5e", [CharacterData(text_at(document, "name"), values)], unread_morality(document)
    )


def _increase(holder: Any, path: str) -> int:
    """Increases come as a map, or as a list of names and values."""
    listed = (one for one in records_at(holder, path) if one.get("name") == "Wisdom")
    return (whole_at(holder, f"{path}.Wisdom") or 0) + _sum(listed, "value")


def _sw5e(document: dict[str, Any]) -> Contents:
    """This builder, like D&D Beyond, stores a score's parts and not its total."""
    override = whole_at(document, "tweaks.abilityScores.Wisdom.score.override")
    wisdom = whole_at(document, "baseAbilityScores.Wisdom") or None
    if wisdom:
        wisdom += _increase(document, "species.abilityScoreImprovement")
        wisdom += _increase(document, "background.feat.abilityScoreImprovements")
        wisdom += whole_at(document, "tweaks.abilityScores.Wisdom.score.bonus") or 0
        for taken in records_at(document, "classes"):
            for choice in records_at(taken, "abilityScoreImprovements"):
                wisdom += _increase(choice, "abilitiesIncreased") + _increase(
                    choice, "abilityScoreImprovements"
                )
    contents = _fifth_edition("a character from sw5e.com", document, override or wisdom, "levels")
    if not override and (species := text_at(document, "species.name")) not in ("", "Human"):
        contents.left.append(
            f"any fixed increase to Wisdom of the species {species[:60]}, which the file lacks"
        )
    return contents


def _beyond(document: dict[str, Any]) -> Contents:
    base, bonus, override = (
        _sum((stat for stat in records_at(document, key) if str(stat.get("id")) == _BEYOND_WISDOM), "value")
        for key in ("stats", "bonusStats", "overrideStats")
    )
    sources = dig(document, "modifiers")
    modifiers = [
        modifier
        for source in (sources if isinstance(sources, dict) else ())
        for modifier in records_at(sources, source)
        if modifier.get("subType") == "wisdom-score"
    ]
    bonus += _sum((one for one in modifiers if one.get("type") == "bonus"), "value")
    contents = _fifth_edition(
        "a character from D&D Beyond", document, override or (base + bonus if base else None), "level"
    )
    contents.left += (
        f"an effect that sets Wisdom to {whole_at(one, 'value')}"
        for one in modifiers
        if one.get("type") == "set"
    )
    return contents
