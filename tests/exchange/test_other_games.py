"""The character files of the six games that ship as tracks."""

import json
from copy import deepcopy
from pathlib import Path
from random import Random

import pytest

from gloam import Refusal
from gloam.rules.editions import FIRST_EDITIONS
from tests.exchange.samples import bring, effect, exported, refused, values, world

FILES = Path(__file__).with_name("other-games")
EXPECTED = json.loads((FILES / "expected.json").read_text())
GAMES = sorted({one["rules"] for one in EXPECTED.values()})
COC, WFRP, WOD, SYMBAROUM, TOR, SW5E = (
    f"foundry-{system}.json" for system in ("coc7", "wfrp4e", "wod5e", "symbaroum", "tor2e", "sw5e")
)
GONE = object()


def sample(name, changes=None):
    """With each dotted path given its value. A path that ends in `+` adds to a list."""
    document = json.loads((FILES / name).read_text())
    for path, value in (changes or {}).items():
        *parents, key = (int(part) if part.isdecimal() else part for part in path.split("."))
        holder = document
        for parent in parents:
            holder = holder[parent] if isinstance(holder, list) else holder.setdefault(parent, {})
        if key == "+":
            holder.append(value)
        elif value is GONE:
            del holder[key]
        else:
            holder[key] = value
    return document


def item(kind, name="Thing", effects=(), **system):
    return {"_id": "i1", "name": name, "type": kind, "system": system, "effects": list(effects)}


def holds(game, name, expected):
    assert {field: game[name][field] for field in expected} == expected


@pytest.mark.parametrize("name", EXPECTED)
def test_the_right_values_new_updated_and_exported(new, name):
    game, content = new(EXPECTED[name]["rules"]), (FILES / name).read_bytes()
    bring(game, content)
    added = game("show")["characters"]
    assert added.keys() == EXPECTED[name]["characters"].keys()
    sheet = exported(game, "csv", party=True)
    game("undo")
    bring(game, sheet)
    for who, expected in EXPECTED[name]["characters"].items():
        holds(game, who, expected)
    game("undo")
    for who in added:
        game(f'add "{who}"')
    bring(game, content, update=True)
    for who, expected in EXPECTED[name]["characters"].items():
        holds(game, who, expected)
    game("verify")


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("foundry")])
def test_an_actor_in_an_old_layout_wrapped_or_naming_no_system(new, name):
    game = new(EXPECTED[name]["rules"])
    old = json.dumps(sample(name, {"_stats": GONE})).replace(
        '"system": {"transferData"', '"keep": {"transferData"'
    )
    old = old.replace('"system":', '"data":').replace('"system.', '"data.').replace('"keep"', '"system"')
    for content in (old, {"actor": sample(name)}, world(sample(name), sample(name, {"type": "vehicle"}))):
        assert values(game, content) == values(game, sample(name))


@pytest.mark.parametrize("rules", [*GAMES, "ffg", "saga", "5e", "d20"])
def test_a_file_of_another_game_says_which(new, rules):
    game = new(rules)
    for name, right in EXPECTED.items():
        if right["rules"] != rules and (name, rules) != (SW5E, "5e"):
            assert f"gloam new {right['rules']}" in refused(game, (FILES / name).read_bytes())["message"]


@pytest.mark.parametrize("rules", GAMES)
def test_a_first_edition_takes_what_it_has_fields_for(new, rules):
    game = new(str(FIRST_EDITIONS / f"{rules}.toml"))
    for name in (name for name in EXPECTED if EXPECTED[name]["rules"] == rules):
        bring(game, (FILES / name).read_bytes())
        for who, expected in EXPECTED[name]["characters"].items():
            holds(game, who, {field: value for field, value in expected.items() if field in game[who]})


SAN, OLD_SKILL = (
    "system.attribs.san",
    {"base": "2", "value": -1, "adjustments": {"personal": None, "experience": "7"}},
)
ATTRIBS = "character.attribs"
TOUGHER = effect("10", key="system.characteristics.t.modifier")
WORN = TOUGHER | {"system": {"transferData": {"type": "document", "equipTransfer": True}}}
V14 = {"system": {"changes": [{"key": "system.resources.hope.max", "type": "add", "value": 2}]}}
ADEPT = {"novice": {"isActive": "active"}, "adept": {"isActive": True}, "master": {"isActive": None}}
# A file, the changes to it, what the character then has, and a part of what is named as left out.
CHANGED = [
    (COC, {}, {"luck": 35, "daily_limit": 11}, ""),
    (COC, {f"{SAN}.dailyLimit": 10}, {"day_began": 54}, ""),
    (COC, {f"{SAN}.dailyLoss": 0, f"{SAN}.dailyLimit": 3}, {"daily_limit": 10}, ""),
    (COC, {f"{SAN}.value": 95}, {"sanity": 91}, "the sanity 95"),
    (COC, {f"{SAN}.value": None}, {"sanity": 65}, "assumed: Sanity 65"),
    (COC, {f"{SAN}.value": 0, "type": "creature"}, {"npc": True, "lost": False}, "assumed: Sanity"),
    (COC, {f"{SAN}.value": 0, "type": "npc"}, {"npc": True, "stage": "lost"}, ""),
    (COC, {"items.1.system.base": "4"}, {"mythos": 8}, ""),
    (COC, {"items": [item("skill", "Mity Cthulhu", **OLD_SKILL)]}, {"mythos": 9}, ""),
    (
        COC,
        {"type": "npc", "items": [item("skill", "Cthulhu-Mythos", base="0", value=20)]},
        {"mythos": 20},
        "",
    ),
    (COC, {"items": ["a1b2"]}, {"mythos": 0}, "only their ids"),
    (
        COC,
        {
            "system.conditions": GONE,
            "system.flags": GONE,
            "system.status.indefInsane.value": True,
            "flags.CoC7.mythosInsanityExperienced": True,
        },
        {"shaken": False, "insane": True, "has_seen": True},
        "",
    ),
    (
        COC,
        {"system.sanityLossEvents": [{"type": "Ghoul", "totalLoss": 4}, {"type": "Rats", "immunity": True}]},
        {"encounters": {"ghoul": 4}, "immune": ["Rats"]},
        "",
    ),
    (
        "dholes-house.json",
        {"Investigator.Skills.Skill": {"name": "Cthulhu Mythos", "value": "9"}},
        {"mythos": 9},
        "",
    ),
    ("dholes-house.json", {"Investigator.Skills": None}, {"mythos": 0, "luck": 40}, ""),
    ("roll20-coc7.json", {f"{ATTRIBS}.+": {"name": "cthulhu_mythos_da", "current": 3}}, {"mythos": 7}, ""),
    ("roll20-coc7.json", {f"{ATTRIBS}.4": GONE}, {"sanity": 70}, "assumed: Sanity 70"),
    (
        WOD,
        {"system.humanity.value": 0, "_stats.systemVersion": "3.1"},
        {"stage": "human"},
        "assumed: Humanity 7",
    ),
    (
        "roll20-coc7.json",
        {f"{ATTRIBS}.9.current": "@{pow}"},
        {"luck": 0},
        'luck, "@{pow}", which is no count',
    ),
    (WOD, {"system.humanity.value": 0}, {"stage": "lost"}, ""),
    (WOD, {"_stats.systemId": "vtm5e", "type": "spc"}, {"npc": True}, ""),
    (WOD, {"system.headers.touchstones": "<p>Wim</p>"}, {"convictions": []}, "free text"),
    ("progeny.json", {}, {"convictions": ["Pay what is owed: Wim Salter"]}, ""),
    ("progeny.json", {"ephemeral": GONE}, {"stains": 0}, ""),
    ("progeny.json", {"ephemeral.humanityStains": 6}, {"stains": 4, "aggravated": 0}, "the stains 6"),
    ("progeny.json", {"name": "", "humanity": 0}, {"stage": "human"}, "assumed: Humanity 7"),
    (
        TOR,
        {"system.biography.culture.value": "Hobbits of the Shire"},
        {"culture": "hobbit", "max_hope": 16},
        "",
    ),
    (TOR, {"system.resources.shadow.taint.value": "5"}, {"shadow": 9, "stage": "miserable"}, ""),
    (
        TOR,
        {"system.resources.hope.value": 18, "effects": [V14]},
        {"hope": 18, "max_hope": 18, "weary": False},
        "",
    ),
    (TOR, {"system.resources.hope.value": 18}, {"hope": 16}, "the hope 18"),
    (TOR, {"system.resources.hope": {"value": 0, "max": 0}}, {"stage": "clear"}, "Hope 12, Maximum Hope 12"),
    (TOR, {"effects.0.disabled": True}, {"weary": False}, ""),
    (TOR, {"effects": [{"flags": {"core": {"statusId": "weary"}}}]}, {"weary": True}, ""),
    (TOR, {"system.bonuses.tn.wits": -1}, {"wits_tn": 15}, "bonuses.tn.wits, -1"),
    (WFRP, {"system.details.species.value": "Wood Elf"}, {"body_chance": 0}, ""),
    (WFRP, {"system.details.species.value": "Ogre"}, {"body_chance": 50}, "Ogre"),
    (WFRP, {"items.+": item("talent", "Pure Soul", advances={"value": 2})}, {"threshold": 9}, ""),
    (WFRP, {"items.+": item("talent", "Resistance (Mutation)")}, {"resistance": True}, ""),
    (WFRP, {"items.0.name": "Ausdauer", "items.1.name": "Calme"}, {"endurance": 52, "cool": 45}, ""),
    (WFRP, {"items.0": GONE}, {"endurance": 42}, "advances in Endurance"),
    (WFRP, {"items.+": item("armour", effects=[WORN], equipped={"value": False})}, {"toughness": 42}, ""),
    (WFRP, {"items.+": item("armour", effects=[WORN], equipped={"value": True})}, {"endurance": 62}, ""),
    (
        WFRP,
        {
            "items.+": item("trait", effects=[TOUGHER | {"transfer": True}]),
            "effects": [TOUGHER | {"origin": "Item.i1"}],
        },
        {"toughness": 52},
        "",
    ),
    (
        WFRP,
        {
            "effects": [
                {"name": "Rot", "system": {"scriptData": [{"script": "a.characteristics.t.modifier -= 5"}]}}
            ]
        },
        {"toughness": 42, "mutations": ["Slate Fingernails", "Counts Every Door", "Second Shadow"]},
        '"Rot"',
    ),
    (SYMBAROUM, {"system.health": GONE}, {"total": 0}, ""),
    (SYMBAROUM, {"system.health.corruption.longterm": "2"}, {"daily": 2, "stage": "marked"}, ""),
    (SYMBAROUM, {"items.1.system.state": "active"}, {"resolute": 15}, ""),
    (
        SYMBAROUM,
        {"items.0.system.bonus.corruption": {"threshold": 2, "max": 1}},
        {"threshold": 9, "maximum": 15},
        "",
    ),
    (
        SYMBAROUM,
        {"items.+": item("ability", reference="stronggift", **ADEPT)},
        {"threshold": 14, "maximum": 28},
        "",
    ),
    (
        SYMBAROUM,
        {"items.+": item("ability", reference="staffmagic", **ADEPT)},
        {"tradition": "staff-magic", "rank": "adept"},
        "",
    ),
    (
        SYMBAROUM,
        {"type": "monster", "items.+": item("trait", reference="thoroughlycorrupt")},
        {"stage": "corrupt", "npc": True},
        "",
    ),
    (SW5E, {"flags.sw5e-force-alignment.balance": -130}, {"alignment": -100}, "the alignment -130"),
    (SW5E, {"flags": {}, "_stats.systemId": "dnd5e"}, {"charisma_save": 6}, "assumed: Alignment 0"),
    (
        SW5E,
        {"system.bonuses.abilities.save": "+1", "system.abilities.cha.bonuses.save": "2 - 1"},
        {"charisma_save": 8, "wisdom_save": 3},
        "",
    ),
    (SW5E, {"system.abilities.cha.bonuses.save": "1d4"}, {"charisma_save": 6}, '"1d4"'),
    (
        SW5E,
        {"items.+": item("feat", effects=[effect("1", 4, "system.abilities.wis.proficient", transfer=True)])},
        {"wisdom_save": 5},
        "",
    ),
]


@pytest.mark.parametrize(("name", "changes", "expected", "named"), CHANGED)
def test_other_files_of_the_same_format(new, name, changes, expected, named):
    game = new(EXPECTED[name]["rules"])
    reply = bring(game, sample(name, changes))
    holds(game, reply["taken"][0]["name"], expected)
    assert named in "".join(reply["left"]) if named else not reply["left"]


@pytest.mark.parametrize(
    ("name", "kind"), [(WOD, "hunter"), (WOD, "coterie"), (TOR, "adversary"), (COC, "container")]
)
def test_an_actor_whom_the_rules_do_not_follow(new, name, kind):
    assert kind in refused(new(EXPECTED[name]["rules"]), sample(name, {"type": kind}))["message"]


@pytest.mark.parametrize(
    ("rules", "sheet", "expected"),
    [
        (
            "sanity",
            "Player,Investigator Name,Starting SAN,Current SAN,Max SAN,MP,Mythos %\nJo,A,60,48,94,12,5",
            {"player": "Jo", "sanity": 48, "mythos": 5},
        ),
        (
            "mutation",
            "Name,Species,TB,T,W,WPB,WP,Corruption Points\nA,Wood Elf,4,44,13,2,27,3",
            {"species": "elf", "toughness": 44, "willpower": 27, "corruption": 3},
        ),
        (
            "blight",
            "Name,RES,Corruption (Temp),Perm. Corruption,Total Corruption,Tradition\nA,11,2,1,3,Wizard",
            {"resolute": 11, "temporary": 2, "permanent": 1, "tradition": "wizardry"},
        ),
        ("blight", "Name,Resolute,Total Corruption\nA,11,3", {"resolute": 11}),
        (
            "shadow",
            "Hero,Culture,Heart TN,Current Hope,Hope (max),Shadow\nA,Dwarves of Erebor,15,9,13,2",
            {"culture": "other", "hope": 9, "max_hope": 13, "points": 2},
        ),
        (
            "shadow",
            "Hero,Culture,Shadow,Scars\nA,Elves of Lindon,2,0",
            {"culture": "elf", "points": 2, "scars": 0},
        ),
    ],
)
def test_a_sheet_in_the_games_own_words(new, rules, sheet, expected):
    assert values(new(rules), sheet) == {"A": expected}


def test_an_update_from_a_new_day_moves_the_days_limit(new):
    game = new("sanity")
    bring(game, sample(COC))
    bring(game, sample(COC, {f"{SAN}.dailyLoss": 0}), update=True)
    holds(game, "Odile Marchetti", {"lost_today": 0, "daily_limit": 10})


def test_a_lone_shadow_may_or_may_not_include_the_scars(new):
    error = refused(new("shadow"), "Hero,Shadow,Shadow Scars\nA,4,1")
    assert (error["code"], error["column"]) == ("ambiguous", "B") and '"Shadow points"' in error["message"]


def test_the_preview_names_each_deciding_number_that_was_not_found(new):
    game, sheet = (
        new("mutation"),
        "Name,TB,WP,Corruption,Physical,Mental\nA,4,30,1,0,0\nB,3,31,2,0,0\nC,3,,2,0,0",
    )
    assert bring(game, sheet)["left"] == [
        "file: A and B: not found, and so assumed: Toughness 30",
        "file: C: not found, and so assumed: Toughness 30, Willpower 30",
        "file: the column B (TB)",
    ]
    assert bring(game, sheet, update=True)["left"] == ["file: the column B (TB)"]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".json")])
def test_a_value_of_any_kind_anywhere_is_taken_or_refused(new, effort, name):
    game, rng, taken = new(EXPECTED[name]["rules"]), Random(name), 0
    for _ in range(effort(60, 600, quick=15)):
        document = sample(name)
        for holder, key in rng.sample(list(places(document)), 3):
            holder[key] = deepcopy(
                rng.choice([None, "", "x\0", -7, 1e300, 2.5, True, [], [[]], {}, {"value": []}])
            )
        try:
            taken += len(values(game, document))
        except Refusal as refusal:
            assert "file" in refusal.message
    assert taken


BLANK = {"system.attribs.san.value": -1, "system.characteristics.pow.value": 0}
WILLPOWER = {"key": "system.characteristics.wp.modifier", "mode": 2, "value": "10"}


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        (COC, {"items.0.flags": {}, "items.0.name": "Lore (Cthulhu cults)"}, {"mythos": 8}),
        (COC, {"items.0.flags": {}, "items.0.name": "Cthulhu cults"}, {"mythos": 8}),
        (COC, {"items.1.system": {"base": 0, "value": "12"}}, {"mythos": 12}),
        (COC, BLANK, {"sanity": 50, "power": 50, "lost": False}),
        (COC, {"type": "npc", "system.attribs.san.value": -1}, {"sanity": 65, "lost": False}),
        ("roll20-coc7.json", {"character.attribs.9.current": "@{pow}"}, {"sanity": 61, "luck": 0}),
        (WFRP, {"system.status.fortune": {"value": -1}}, {"corruption": 5, "fortune": 0}),
        (WFRP, {"items.7.system.mutationType.value": "Physical"}, {"physical": 2}),
        (
            WFRP,
            {"items.3._id": "a", "effects.+": {"name": "Zeal", "origin": "Item.a", "changes": [WILLPOWER]}},
            {"toughness": 42, "willpower": 46},
        ),
        (SW5E, {"flags.sw5e-force-alignment.previouslyCast.+": "ember lash"}, {"powers": ["Ember Lash"]}),
    ],
)
def test_a_lookalike_or_a_blank_misleads_no_field(new, name, changes, expected):
    game = new(EXPECTED[name]["rules"])
    bring(game, sample(name, changes))
    holds(game, *EXPECTED[name]["characters"], expected)


def test_a_sheet_may_write_a_skill_as_a_percentage(new):
    game = new("sanity")
    bring(game, b"Investigator,SAN,Mythos %\nAna,48,5%")
    holds(game, "Ana", {"sanity": 48, "mythos": 5})


@pytest.mark.parametrize(
    ("rules", "sheet", "assumed"),
    [
        ("5e", "Name,DSS\nA,3", "Wisdom 10"),
        ("5e", "Name,DSS,Wis\nA,3,14", ""),
        ("d20", "Name,DSP\nA,3", "Wisdom 10"),
        ("d20", "Name,Wis\nA,12", "Light points 0, Dark points 0"),
        ("ffg", "Name,Conflict\nA,3", "Morality 50"),
        ("ffg", "Name,Force user\nA,no", ""),
        ("marks", "Name,Light,Dark\nA,3,1", "Level 1"),
        ("marks", "Name,HD\nA,3", ""),
        ("battlezone", "Name,Knowledge,DSP\nA,9,3", "Willpower 0"),
    ],
)
def test_every_rule_set_names_the_deciding_numbers_that_it_assumed(new, rules, sheet, assumed):
    wanted = [f"file: A: not found, and so assumed: {assumed}"] if assumed else []
    assert bring(new(rules), sheet)["left"] == wanted


def test_a_cell_may_hold_a_number_and_its_maximum(new):
    reply = bring(game := new("sanity"), "Name,SAN (current/max)\nA,48/60")
    assert game["A"]["sanity"] == 48
    assert "file: the maximums in the column B (SAN (current/max))" in reply["left"]
    assert "above its own maximum" in refused(game, "Name,SAN\nB,60/48")["message"]
    assert refused(game, "Name,SAN,POW\nB,48,60/30")["column"] == "C"
    bring(game := new("shadow"), "Name,Hope\nA,9 / 14")
    assert (game["A"]["hope"], game["A"]["max_hope"]) == (9, 14)
    assert "Make them agree" in refused(game, "Name,Hope,Max Hope\nB,9/14,12")["message"]
