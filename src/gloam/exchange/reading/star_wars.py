"""The formats of Foundry's Star Wars systems and of dnd5e."""

import html
import re
from collections.abc import Iterable
from functools import partial

from gloam.campaign.imports.party import CharacterData
from gloam.engine.words import fold
from gloam.exchange.reading.actors import Actor, Item, system_of
from gloam.exchange.reading.documents import as_number, dig, held, records_at, sizes, text_at, whole_at
from gloam.exchange.reading.formats import Format, has_words, names

# Where a system has several of these, the first is the one that it reads.
SAGA_SCORES = ("darkside.value", "darkSide.value", "darkSideScore")
SAGA_WISDOMS = ("attributes.wis.base", "abilities.wis.base", "baseStats.abilities.wisdom")
SAGA_FORCE_POINTS = ("forcePoints.quantity", "forcePoints.value", "forcePoints")
SAGA_GEAR = ("weapon", "armor", "equipment", "upgrade")
UNTOUCHED_MORALITY = 50  # what the system's own OggDude importer gives even a droid
ALIGNMENT = "flags.sw5e-force-alignment"
# OggDude's keys that are not simply the word in capitals.
_EMOTION_KEYS = {
    "APATHY": "Weakness",
    "APATHYW": "Apathy",
    "CLEVER": "Cleverness",
    "CLOSEDMIND": "Closed-mindedness",
    "COLDHEART": "Cold-heartedness",
    "CONDEMN": "Condemnation",
    "CONDES": "Condescension",
    "FRUGAL": "Frugality",
    "GUARDED": "Guardedness",
    "MALLEAB": "Malleability",
    "MARTYR": "Martyrdom",
    "NAIVETE": "Naïveté",
    "OBSTINATENESS": "Obstinance",
    "PATIENT": "Patience",
    "RIGHT": "Righteousness",
    "SOPH": "Sophism",
}
_MOST_WORDS = 4  # more than that is a description, not a name
_LONGEST_RICH_TEXT = 20_000


def emotions(words: Iterable[str]) -> str:
    """Joins a program's names or keys for emotions into the text of a list."""
    given = filter(None, map(str.strip, words))
    return ",".join(
        _EMOTION_KEYS.get(word) or (word.capitalize() if word.isupper() else word) for word in given
    )


def _names_in(rich_text: str) -> list[str]:
    """The names in a text box: each paragraph up to a colon, a dash or a full stop, if that is short."""
    lines = re.sub(r"</?(?:p|br|li|div|h\d)\b[^<>]*>", "\n", rich_text[:_LONGEST_RICH_TEXT], flags=re.I)
    plain = html.unescape(re.sub(r"<[^<>]*>|&#\d{8,};?", "", lines))
    leads = (re.split(r"[:.(–—]|\s-\s", line, maxsplit=1)[0].split(",") for line in plain.splitlines())
    return [
        name.strip()
        for names in leads
        if all(len(name.split()) <= _MOST_WORDS for name in names)
        for name in names
        if name.strip()
    ]


def morality_items(actor: Actor) -> list[Item]:
    return [item for item in actor.items("obligation") if item.at("type") == "morality"]


def _emotions(actor: Actor, kind: str) -> str:
    items = (item for item in morality_items(actor) if kind in text_at(item.system, "subtype").lower())
    written = text_at(actor.system, f"morality.{kind}")
    found = [item.name for item in items] or _names_in(written)
    if not found and has_words(written):
        actor.remarks.append(f"the emotional {kind}, which is a description and not a name")
    return emotions(found)


def _obligation_or_duty(actor: Actor, field: str) -> dict[str, int] | None:
    """Version 2.0 stores these as items. Earlier versions have a list, and the earliest a single one."""
    items = [one for one in actor.items("obligation") if one.at("type") == field]
    found = [(one.name, one.stored("magnitude")) for one in items]
    listed = dig(actor.system, f"{field}list")
    older = listed.values() if isinstance(listed, dict) and listed else [dig(actor.system, field)]
    return sizes(found or [(text_at(one, "type"), whole_at(one, "magnitude") or None) for one in older])


def _starwarsffg(actor: Actor) -> CharacterData:
    # The system starts everyone at 0, so that is a Morality nobody uses, and no fall.
    morality = whole_at(actor.system, "morality.value") or None
    conflict = whole_at(actor.system, "conflict.value")
    strengths, weaknesses = _emotions(actor, "strength"), _emotions(actor, "weakness")
    rating = actor.number("stats.forcePool.max")
    if morality is None and "morality" in actor.system:
        actor.remarks.append("Morality 0, which in Foundry means that it is not in use")
    values = held(
        morality=morality,
        conflict=conflict if morality else conflict or None,
        strengths=strengths,
        weaknesses=weaknesses,
        obligation=_obligation_or_duty(actor, "obligation"),
        duty=_obligation_or_duty(actor, "duty"),
    )
    if rating or strengths or weaknesses:
        return CharacterData(actor.name, values | {"force_user": True})
    in_use = conflict or morality not in (None, UNTOUCHED_MORALITY)
    return CharacterData(actor.name, values, {} if in_use or rating is None else {"force_user": False})


def level_of(actor: Actor) -> int | None:
    by_class = sum(item.stored("levels") or 0 for item in actor.items("class"))
    old = "details.level.value" if isinstance(actor.at("details.level"), dict) else "details.level"
    return by_class or actor.stored(old) or None


def _saga_changes(actor: Actor, key: str, what: str, *, gear: bool = True) -> int:
    """Sums what an actor and its items add under one key. With `gear=False`, gear only gets a remark."""
    total = 0
    for holder in (actor.document, *records_at(actor.document, "items")):
        for change in records_at(system_of(holder), "changes"):
            if text_at(change, "key").casefold() != key:
                continue
            if (by := as_number(change.get("value"))) is None:
                actor.cannot_work_out(what, change.get("value"))
            elif gear or text_at(holder, "type") not in SAGA_GEAR:
                total += int(by)
            else:
                actor.remarks.append(f"{what} from gear, {by:g}")
    return total


def taint(actor: Actor) -> int:
    return _saga_changes(actor, "darksidetaint", "a taint")


def _saga_wisdom(actor: Actor) -> int | None:
    path = next((path for path in SAGA_WISDOMS if whole_at(actor.system, path)), None)
    wisdom = None
    if path:
        bonus = whole_at(actor.system, path.rpartition(".")[0] + ".customBonus")
        wisdom = (whole_at(actor.system, path) or 0) + (bonus or 0)
        wisdom += _saga_changes(actor, "wisdombonus", "a bonus to Wisdom", gear=False)
        if isinstance(by_level := dig(actor.system, "levelAttributeBonus"), dict):
            wisdom += sum(whole_at(chosen, "wis") or 0 for chosen in by_level.values())
    for group in ("attributes", "abilities"):
        if (manual := as_number(dig(actor.system, f"{group}.wis.manual"))) not in (None, wisdom):
            actor.remarks.append(f"wis.manual, {manual:g}, which differs from the Wisdom taken")
    return wisdom


def _saga(actor: Actor) -> CharacterData:
    def stored(paths: tuple[str, ...]) -> list[int]:
        plain = (path for path in paths if not isinstance(dig(actor.system, path), dict))
        return [number for path in plain if (number := whole_at(actor.system, path)) is not None]

    scores = stored(SAGA_SCORES)
    score, points = next(iter(scores), None), next(iter(stored(SAGA_FORCE_POINTS)), None)
    actor.remarks += [f"a second Dark Side Score, {other}" for other in scores if other not in (0, score)]
    if added := taint(actor):
        score = max(0, (score or 0) + added)
    return CharacterData(actor.name, held(wisdom=_saga_wisdom(actor), force_points=points, score=score))


def _typed_bonus(actor: Actor, path: str) -> int:
    """Adds up text such as `1 + 2`. A formula counts as 0, with a remark."""
    text = re.sub(r"\s", "", str(actor.at(path) or ""))
    terms = re.findall(r"[-+]?\d{1,6}", text)
    if "".join(terms) != text:
        actor.cannot_work_out(path, text)
        terms = []
    return actor.with_effects(path, sum(map(int, terms)))


def _save(ability: str, actor: Actor) -> int | None:
    if (score := actor.number(f"abilities.{ability}.value")) is None:
        return None
    level = level_of(actor) or max(1, int(as_number(actor.at("details.cr")) or 0))
    path, bonus = f"abilities.{ability}.proficient", (level + 7) // 4
    stored = as_number(actor.at(path)) or 0
    proficiency = int(max(stored, actor.with_effects(path, int(stored))) * bonus)
    typed = (f"abilities.{ability}.bonuses.save", "bonuses.abilities.save")
    return (score - 10) // 2 + proficiency + sum(_typed_bonus(actor, one) for one in typed)


def _powers(actor: Actor) -> list[str] | None:
    cast = actor.at(f"{ALIGNMENT}.previouslyCast")
    spelled: dict[str, str] = {}
    for name in (names(cast) if isinstance(cast, list) else None) or ():
        spelled.setdefault(fold(name), name)
    return [*spelled.values()] or None


FFG = Format(
    "Star Wars FFG",
    "ffg",
    ("morality", "stats.forcePool"),
    _starwarsffg,
    ids=("starwarsffg",),
    npcs=("npc", "minion", "rival", "nemesis"),
    scores=("morality.value", "conflict.value"),
)
SAGA = Format(
    "Saga Edition",
    "saga",
    SAGA_SCORES + SAGA_WISDOMS,
    _saga,
    ids=("swse", "foundryvtt-swse"),
    players=("character", "droid"),
    scores=SAGA_SCORES,
)
FIFTH = Format(
    "sw5e or dnd5e",
    "5e",
    ("abilities.wis.value",),
    {"wisdom": "abilities.wis.value", "level": level_of},
    ids=("sw5e", "dnd5e"),
    scores=(),
)
SW5E = Format(
    "sw5e or dnd5e",
    "force-alignment",
    ("abilities.wis.value", "abilities.cha.value"),
    {
        "alignment": f"{ALIGNMENT}.balance",
        "charisma_save": partial(_save, "cha"),
        "wisdom_save": partial(_save, "wis"),
        "powers": _powers,
    },
    capped=("alignment",),
    ids=("sw5e", "dnd5e"),
)
