"""The formats of Call of Cthulhu, Vampire, The One Ring, Warhammer and Symbaroum."""

import json
import re
from functools import partial

from gloam.exchange.reading.actors import Actor, Item
from gloam.exchange.reading.documents import as_number, dig, records_at, sizes, text_at, whole, whole_at
from gloam.exchange.reading.formats import (
    Format,
    count,
    has_words,
    names,
    one_of,
    optional_count,
    owns,
    ticked,
    total,
    unless_zero,
)

# Call of Cthulhu

# Not a speciality, such as "Lore (Cthulhu cults)".
_MYTHOS = r"[^(:]*(cthulh|ктулху|クトゥルフ|克[苏蘇]|크툴루).*"
_ADJUSTMENTS = ("personal", "occupation", "archetype", "experiencePackage", "experience")
_ERAS = ("", "_da", "_mdr", "_et", "_ow", "_ic", "_inv")


def _sanity(actor: Actor) -> int | None:
    """An old blank sheet has −1, and a creature may have 0 for none. A cultist's 0 is real."""
    sanity = actor.number("attribs.san.value")
    is_blank = sanity == -1 and (actor.type != "character" or not actor.number("characteristics.pow.value"))
    return None if is_blank or (actor.type == "creature" and sanity == 0) else sanity


def _mythos(actor: Actor) -> int:
    for skill in sorted(actor.items("skill"), key=lambda one: not one.at("flags.CoC7.cocidFlag.id")):
        known_as = skill.at("flags.CoC7.cocidFlag.id")
        if known_as == "i.skill.cthulhu-mythos" or (not known_as and skill.is_called(_MYTHOS)):
            base = skill.stored("adjustments.base")
            value = as_number(skill.at("value"))
            is_typed = actor.type != "character" or skill.at("adjustments") is None
            if base is None and is_typed and value is not None and value >= 0:
                return int(value)
            gained = sum(skill.stored(f"adjustments.{part}") or 0 for part in _ADJUSTMENTS)
            return gained + (base if base is not None else skill.stored("base") or 0)
    return 0


def _day_began(actor: Actor) -> int | None:
    """Sanity as the day began: Sanity plus today's losses, kept to what the file's daily limit allows."""
    sanity, lost = _sanity(actor), actor.stored("attribs.san.dailyLoss")
    if sanity is None or lost is None:
        return None
    sanity = max(0, min(sanity, 99 - _mythos(actor)))  # as the sheet shows it
    least = 5 * int(as_number(actor.at("attribs.san.dailyLimit")) or 0)
    return min(max(sanity + lost, least), least + 4) if lost and least > 0 else sanity + lost


def _encounters(actor: Actor) -> dict[str, int] | None:
    met = (one for one in records_at(actor.system, "sanityLossEvents") if not one.get("immunity"))
    return sizes((text_at(one, "type"), whole_at(one, "totalLoss") or None) for one in met)


def _immunities(actor: Actor) -> list[str] | None:
    return names(
        one.get("type") for one in records_at(actor.system, "sanityLossEvents") if one.get("immunity")
    )


def _listed_mythos(actor: Actor) -> int:
    skills = (one for one in records_at(actor.system, "Skills.Skill") if Item(one).is_called(_MYTHOS))
    return max((whole(skill.get("value"), "Cthulhu Mythos") or 0 for skill in skills), default=0)


COC7 = Format(
    "Call of Cthulhu",
    "sanity",
    ("attribs.san",),
    {
        "sanity": _sanity,
        "power": unless_zero("characteristics.pow.value"),
        "intelligence": unless_zero("characteristics.int.value"),
        "mythos": _mythos,
        "luck": optional_count("attribs.lck.value"),
        "lost_today": "attribs.san.dailyLoss",
        "day_began": _day_began,
        "shaken": ticked("conditions.tempoInsane.value", "status.tempoInsane.value"),
        "insane": ticked("conditions.indefInsane.value", "status.indefInsane.value"),
        "has_seen": ticked("flags.mythosInsanityExperienced", "flags.CoC7.mythosInsanityExperienced"),
        "hardened": ticked("flags.mythosHardened", "flags.CoC7.mythosHardened"),
        "encounters": _encounters,
        "immune": _immunities,
    },
    capped=("mythos", "sanity"),
    ids=("CoC7",),
    npcs=("npc", "creature"),
)
DHOLES_HOUSE = Format(
    "an investigator from The Dhole's House",
    "sanity",
    ("PersonalDetails", "Characteristics"),
    {
        "sanity": "Characteristics.Sanity",
        "power": "Characteristics.POW",
        "intelligence": "Characteristics.INT",
        "mythos": _listed_mythos,
        "luck": optional_count("Characteristics.Luck"),
    },
    capped=("sanity",),
)
ROLL20_COC7 = Format(
    "a Call of Cthulhu character from Roll20",
    "sanity",
    ("san", "pow"),
    {
        "sanity": "san",
        "power": "pow",
        "intelligence": "int",
        "mythos": total(*(f"cthulhu_mythos{era}" for era in _ERAS)),
        "luck": optional_count("luck"),
        "shaken": ticked("temp_insane"),
        "insane": ticked("indef_insane"),
    },
    capped=("mythos", "sanity"),
)

# Vampire


def _humanity(actor: Actor) -> int | None:
    """Before version 4 a blank sheet has 0, and so may a storyteller's character."""
    humanity = actor.number("humanity.value")
    is_meant = actor.type != "spc" and re.match(r"[4-9]|\d\d", actor.version)
    return humanity if is_meant else humanity or None


def _written_convictions(actor: Actor) -> None:
    if has_words(text_at(actor.system, "headers.touchstones")):
        actor.remarks.append("the Convictions and Touchstones, which are free text")


def _convictions(actor: Actor) -> list[str] | None:
    pairs = (
        (text_at(one, "conviction"), text_at(one, "name")) for one in records_at(actor.system, "touchstones")
    )
    return names(": ".join(filter(None, pair)) for pair in pairs)


WOD5E = Format(
    "Vampire",
    "humanity",
    ("humanity.value", "humanity.stains"),
    {"humanity": _humanity, "stains": total("humanity.stains"), "convictions": _written_convictions},
    capped=("stains",),
    ids=("wod5e", "vtm5e"),
    players=("vampire", "ghoul", "mortal", "character"),
    npcs=("spc",),
)
PROGENY = Format(
    "a vampire from Progeny",
    "humanity",
    ("clan", "predatorType", "bloodPotency", "humanity"),
    {
        "humanity": unless_zero("humanity"),
        "stains": total("ephemeral.humanityStains"),
        "convictions": _convictions,
    },
    capped=("stains",),
)

# The One Ring


def _hope(actor: Actor) -> int | None:
    hope = actor.number("resources.hope.value")
    return hope if actor.number("resources.hope.max") else hope or None


def _scars(actor: Actor) -> int | None:
    scars = actor.number("resources.shadow.shadowScars.value")
    return actor.number("resources.shadow.permanent.value") if scars is None else scars


def _is_weary(actor: Actor) -> bool:
    listed = (one.get("statuses") for one in actor.effects)
    return any(isinstance(statuses, list) and "weary" in statuses for statuses in listed) or any(
        dig(one, "flags.core.statusId") == "weary" for one in actor.effects
    )


TOR2E = Format(
    "The One Ring",
    "shadow",
    ("resources.shadow",),
    {
        "points": "resources.shadow.temporary.value",
        "scars": _scars,
        "taint": total("resources.shadow.taint.value"),
        "hope": _hope,
        "max_hope": unless_zero("resources.hope.max"),
        "heart": "attributes.heart.value",
        "wits": "attributes.wits.value",
        "valour": "stature.valour.value",
        "wisdom": "stature.wisdom.value",
        "flaws": count("trait", "group.value", "flaw"),
        "weary": _is_weary,
        "culture": one_of(
            "biography.culture.value",
            barding="bardi",
            elf="lindon|^el(f|ves)$",
            hobbit="hobbit",
            ranger="ranger|d[uú]n[ae]da|montara|rôdeur|waldläufer|ramingh",
            other=".",
        ),
        "elven_virtue": owns("against the unseen"),
        "ranger_virtue": owns("strength of will"),
    },
    capped=("hope",),
    ids=("tor2e",),
    npcs=(),
    unused=("bonuses.tn.heart", "bonuses.tn.wits"),
)

# Warhammer

_ENDURANCE = "endurance|ausdauer|r[eé]sist[aeê]n(ce|cia|za)|aguante|tempra|odporność|стойкость"
_COOL = "cool|besonnenheit|calm[ea]|frialdad|freddezza|opanowanie|хладнокровие"
_PURE_SOUL = "pure soul|reine seele|[aâ]me pure|(alma|anima) pura|czysta dusza|чистая душа"


def _characteristic(key: str, actor: Actor) -> int | None:
    paths = [f"characteristics.{key}.{part}" for part in ("initial", "advances", "modifier")]
    if all(actor.stored(path) is None for path in paths):
        return None
    assignment = rf"characteristics\.{re.escape(key)}\.(initial|advances|modifier|value) *[-+*]?=(?!=)"
    for effect in actor.effects:
        if re.search(assignment, json.dumps(effect)):
            actor.cannot_work_out("the script of an effect", effect.get("name") or effect.get("label"))
    return max(0, actor.total(*paths))


def _skill(name: str, key: str, actor: Actor) -> int | None:
    skills = actor.items("skill")
    skill = next((one for one in skills if one.is_called(name)), Item({}))
    if skills and not skill.name and actor.type == "character":
        actor.remarks.append(f"any advances in {name.split('|')[0].title()}, since no skill has that name")
    base = _characteristic(text_at(skill.system, "characteristic.value")[:10] or key, actor)
    added = (skill.stored("advances.value") or 0) + (skill.stored("modifier.value") or 0)
    return None if base is None else max(0, base + added)


def _pure_soul(actor: Actor) -> int:
    """The talent's ranks. If its name is in another language, its effect on the threshold gives them."""
    talents = (one for one in actor.items("talent") if one.is_called(_PURE_SOUL))
    ranks = sum(talent.stored("advances.value") or 1 for talent in talents)
    return ranks or max(0, actor.with_effects("status.corruption.max", 0))


WFRP4E = Format(
    "Warhammer Fantasy",
    "mutation",
    ("characteristics.wp",),
    {
        "corruption": "status.corruption.value",
        "toughness": partial(_characteristic, "t"),
        "willpower": partial(_characteristic, "wp"),
        "endurance": partial(_skill, _ENDURANCE, "t"),
        "cool": partial(_skill, _COOL, "wp"),
        "physical": count("mutation", "mutationType.value", "physical"),
        "mental": count("mutation", "mutationType.value", "mental"),
        "mutations": lambda actor: names(item.name for item in actor.items("mutation")),
        "species": one_of(
            "details.species.value",
            halfling="half?l|halbl|nizio",
            dwarf="dwar|zwerg|nain|nano|krasnolud",
            elf="el[fv]",
            human="huma|mensch|uman|człowiek",
        ),
        "fortune": optional_count("status.fortune.value"),
        "resilience": optional_count("status.resilience.value"),
        "pure_soul": _pure_soul,
        "resistance": owns(r"r[eé]sist\w+\W+(to )?muta\w+\W*"),
    },
    ids=("wfrp4e",),
    npcs=("npc", "creature"),
    unused=("characteristics.t.bonusMod", "characteristics.wp.bonusMod"),
)

# Symbaroum

_GEAR = ("weapon", "armor", "equipment", "artifact")
_RANKS = ("none", "novice", "adept", "master")
_TRADITIONS = {
    name.replace("-", ""): name for name in ("theurgy", "witchcraft", "wizardry", "sorcery", "staff-magic")
}


def _bonus(path: str, actor: Actor) -> int:
    counted = (one for one in actor.items() if one.type not in _GEAR or one.at("state") == "active")
    return actor.with_effects(f"bonus.{path}", sum(one.stored(f"bonus.{path}") or 0 for one in counted))


def _resolute(actor: Actor) -> int | None:
    if (typed := actor.number("attributes.resolute.value")) is None:
        return None
    return typed + actor.total("attributes.resolute.temporaryMod") + _bonus("resolute", actor)


def _rank(actor: Actor, reference: str) -> int:
    owned = [one for one in actor.items() if one.at("reference") == reference]
    held = (rank for rank, word in enumerate(_RANKS) for one in owned if one.ticked(f"{word}.isActive"))
    return max(held, default=0)


def _tradition(actor: Actor) -> str:
    """A character with several traditions gets the one with the highest rank."""
    known = sorted((one for one in _TRADITIONS if _rank(actor, one)), key=lambda one: -_rank(actor, one))
    actor.remarks += [f"a second tradition, {_TRADITIONS[other]}" for other in known[1:]]
    return _TRADITIONS[known[0]] if known else "none"


SYMBAROUM = Format(
    "Symbaroum",
    "blight",
    ("attributes.resolute",),
    {
        "resolute": _resolute,
        "temporary": total("health.corruption.temporary"),
        "permanent": total("health.corruption.permanent"),
        "daily": total("health.corruption.longterm"),
        "tradition": _tradition,
        "rank": lambda actor: _RANKS[max(_rank(actor, one) for one in _TRADITIONS)],
        "strong_gift": lambda actor: _RANKS[_rank(actor, "stronggift")],
        "threshold_bonus": partial(_bonus, "corruption.threshold"),
        "maximum_bonus": partial(_bonus, "corruption.max"),
        "thoroughly_corrupt": lambda actor: any(
            one.at("reference") == "thoroughlycorrupt" for one in actor.items()
        ),
    },
    capped=("resolute",),
    ids=("symbaroum",),
    players=("player",),
    npcs=("monster",),
)
