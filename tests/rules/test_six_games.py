"""The six games that ship as tracks: worked examples, and their rules in combination."""

import pytest

from gloam.campaign.actor import Actor
from gloam.campaign.service import CampaignService
from gloam.rules.house import named_rules
from tests.machine import RandomCampaign
from tests.support import Game

GAMES = ("sanity", "humanity", "shadow", "mutation", "blight", "force-alignment")

CASES = {
    "a kind of creature has a cap, which a development phase eases": """sanity
        add A sanity=70
        do A horror loss=1/1d6 kind=Ghoul --roll 85,4
        expect A sanity=66
        do A horror on_pass=1 on_fail=1d6 kind=ghoul --roll 90,4
        expect A sanity=64
        do A horror 1/1d6 kind=GHOUL
        next development
        expect A sanity=64 encounters={"ghoul":5}
        do A horror loss=1/1d6 kind=Ghoul --roll 80,3
        expect A sanity=63
        set A encounters.ghoul=3 immune=Rats
        do A horror loss=1/1d6 kind=Ghoul --roll 100
        do A horror loss=1/1d6 kind=rats
        expect A sanity=60""",
    "an edit that frees a box ends degeneration": """humanity
        add A humanity=8
        do A stain amount=3
        set A humanity=7
        expect A stage=human stains=2 aggravated=1""",
    "a dark deal rerolls no exposure that an edit has overtaken": """mutation
        add A
        do A expose level=major --roll 90
        set A corruption-=2
        do A dark-deal
        expect A corruption=2""",
    "a bout is not the insanity": """sanity
        add A sanity=60 intelligence=70
        do A horror loss=1/1d10 unnatural=yes --roll 88,6,40,4,3
        expect A sanity=54 stage=shaken bout=true mythos=5
        next round
        next round
        do A horror loss=1/1d10
        do A spell cost=1d6
        expect A sanity=54 bout=true
        next round
        expect A stage=shaken bout=false
        do A horror loss=1/1d4 unnatural=yes summary=yes --roll 30,7
        expect A sanity=53 bout=true mythos=6
        next round
        do A end-bout phobia=Cellars
        expect A phobias=["Cellars"] bout=false
        do A reality-check --roll 53
        do A reality-check --roll 54,2
        expect A sanity=52 bout=true mythos=6
        next scene
        do A spell cost=4 --roll 1
        expect A lost_today=12 stage=insane mythos=7
        next day
        expect A shaken=false bout=false stage=insane""",
    "Luck halves a loss before any Intelligence roll": """sanity pulp_luck=yes
        add A luck=45
        do A spell cost=2d6 --roll 3,5
        expect A sanity=50
        do A answer spend_luck=yes
        expect A luck=29 sanity=46
        add B luck=5
        do B horror loss=0/3 --roll 99
        expect B luck=5 sanity=47""",
    "no one is asked about Luck unless the table uses it": """sanity
        add A luck=45
        do A spell cost=3 spend_luck=yes
        expect A luck=45 sanity=47""",
    "hardening halves later losses": """sanity hardening=yes
        add A sanity=40 mythos=38
        do A spell cost=3
        expect A sanity=37 hardened=true
        next day
        do A horror loss=1/1d10 --roll 80,7
        expect A sanity=34 stage=sane
        do A restore amount=20
        do A spell cost=3
        expect A sanity=53""",
    "the cap, then hardening and Luck, and then the tally": """sanity hardening=yes pulp_luck=yes
        add A sanity=45 mythos=50 luck=30 encounters.ghoul=1
        do A horror loss=1/1d10 kind=Ghoul spend_luck=yes --roll 97
        expect A sanity=43 luck=22 encounters={"ghoul":3} lost_today=2""",
    "Sanity that a tome's ceiling cuts is no loss": """sanity
        add A sanity=95
        do A tome cost=2 mythos=20
        expect A sanity=79 mythos=20 lost_today=2 stage=sane""",
    "care, and turning to the past": """sanity
        add A insane=yes
        do A care place=institution --roll 51
        do A care place=home --roll 95,2,53
        expect A sanity=52 stage=insane
        do A care place=home --roll 96,3,5
        expect A sanity=49 bout=true
        do A care place=institution --roll 50,1,50
        expect A sanity=50 stage=sane bout=false
        do A self-help --roll 50,4
        do A self-help --roll 55
        expect A sanity=53""",
    "the day begins at the Sanity that was meant, and the minus counts towards it": """sanity
        add A
        set A sanity=80
        do A horror loss=0/10 --roll 99,99
        set A sanity-=5
        expect A lost_today=15 stage=sane
        set A sanity-=1
        expect A lost_today=16 stage=insane bout=false""",
    "the plus corrects a day without a loss, and a month of care begins a new one": """sanity
        add A
        set A sanity+=30
        expect A daily_limit=16
        do A spell cost=16 --roll 1
        set A sanity+=6
        expect A daily_limit=16 stage=insane
        do A care place=home --roll 10,1,10
        do A spell cost=1
        expect A stage=sane lost_today=1 daily_limit=14""",
    "Remorse in mid-play": """humanity
        add A stains=2
        start
        do A remorse dice=2 --roll 3,5,8
        expect A humanity=7 stains=0
        refused not-allowed do A remorse
        end""",
    "freeing a box ends degeneration": """humanity
        add A humanity=8 stains=1
        do A stain amount=3
        expect A stains=2 aggravated=2 stage=degenerating
        do A remove-stains
        expect A stains=1 aggravated=2 stage=human
        do A harm-touchstone blame=yes
        expect A aggravated=3 stage=degenerating
        set A stains-=1
        expect A stage=human""",
    "a Conviction goes with its Touchstone": """humanity
        add A humanity=6
        do A conviction belief=Mercy touchstone=Mara
        do A conviction belief=Truth touchstone=Ben
        start
        do A stain amount=3 mitigated=2
        refused not-allowed do A lose-touchstone
        do A lose-touchstone touchstone=mara blame=yes
        expect A stains=4 aggravated=0 frenzy_dice=2
        end --roll 5
        expect A humanity=5 frenzy_dice=1
        do A lose-touchstone conviction=Truth passes_to=Cy
        do A stain amount=1 mitigated=3
        expect A stains=2
        refused not-allowed do A lose-touchstone touchstone=Ben
        do A lose-touchstone touchstone=Cy
        expect A convictions=[]""",
    "Oblivion, and the variant bane": """humanity
        add A humanity=5 lasombra_bane=yes bane_severity=2
        start
        do A oblivion checks=3 --roll 10,4,1
        expect A stains=2
        end --roll 4
        expect A humanity=4
        do A oblivion reroll=yes --roll 10,4
        set A rouse_reroll=yes
        do A oblivion checks=2 --roll 7,3
        do A answer reroll=yes --roll 1
        expect A stains=1""",
    "the pool starts from the minimum, and never empties": """humanity
        add A stains=3 remorse_minimum=2 remorse_dice=1
        do A remorse --roll 1,1,6
        set A stains=3
        do A remorse dice=-9 --roll 5
        expect A humanity=6""",
    "one of Hope and its maximum stands for both": """shadow
        add A hope=16 points=10
        do A misdeed amount=4
        expect A shadow=14 max_hope=16 stage=clear
        do A spend-hope
        do A regain-hope amount=5
        expect A hope=16 max_hope=16
        refused not-allowed set A hope+=1
        refused not-allowed set A hope=17
        add B max_hope=9
        expect B hope=9
        refused not-allowed set B hope=10
        refused not-allowed add C hope=13 max_hope=12
        add D
        set D hope=15
        set D hope=3
        expect D max_hope=15
        set D culture=ranger heart=5
        expect D hope=3 max_hope=11""",
    "a Hobbit against greed": """shadow
        add A culture=hobbit wits=5 wisdom=2
        do A test amount=3 source=greed --roll 11,7,6,2,1
        expect A shadow=1 max_hope=14
        do A test amount=2 source=misdeed ill_favoured=yes dice=-3 --roll 12
        expect A shadow=2""",
    "Hope is paid first": """shadow
        add A heart=5 valour=2 hope=6 max_hope=12 points=5
        do A test amount=2 source=dread ill_favoured=yes spend_hope=yes --roll 12,11,6,5,5
        expect A shadow=7 hope=5 stage=miserable
        set A hope=0
        refused not-allowed do A test amount=1 source=dread spend_hope=yes
        do A rest fellowship=2
        expect A hope=3""",
    "virtues, inspiration, weariness and a short campaign": """shadow short_campaign=yes
        add A culture=ranger ranger_virtue=yes weary=yes
        do A test amount=3 source=dread spend_hope=yes inspired=yes --roll 4,3,4,6,1
        expect A points=1
        add B culture=barding elven_virtue=yes points=12
        do B test amount=1 source=dread --roll 3,1
        expect B points=12""",
    "a Fellowship phase, and healing": """shadow
        add A culture=elf heart=4 hope=3 points=5
        do A fellowship-phase amount=3
        expect A hope=7 max_hope=12 points=4 stage=clear
        refused not-allowed do A heal-scar
        add B points=11 scars=1 hope=2 max_hope=12
        refused not-allowed do B heal amount=1
        refused not-allowed do B heal-scar
        do B bout
        refused not-allowed do B fellowship-phase amount=0 scar=yes
        do B fellowship-phase amount=0 yule=yes scar=yes
        expect B hope=12 scars=0""",
    "a taint outlasts a bout, and the cap outlasts no adventure": """shadow
        add A taint=2 points=9
        add B points=12
        do A misdeed amount=3
        expect A points=10 stage=ill-favoured
        do A bout
        next adventure
        expect A shadow=2 stage=clear
        expect B stage=departed""",
    "skills follow their characteristics": """mutation
        add A toughness=45 willpower=52
        do A expose level=moderate --roll 41
        expect A corruption=1
        do A expose level=major skill=cool difficulty=hard --roll 35
        expect A corruption=4
        set A endurance=50
        do A expose level=major difficulty=-30 modifier=-40 --roll 5
        expect A corruption=6
        set A toughness=35 willpower=60
        expect A endurance=40 cool=60 endurance_advances=5""",
    "a dark deal replaces the gain": """mutation
        add A toughness=34 willpower=36 endurance=39 corruption=1
        do A expose level=major --roll 77
        do A dark-deal --roll 12
        expect A corruption=3
        do A dark-deal
        expect A corruption=4
        do A expose level=minor --roll 77
        next scene
        do A dark-deal
        expect A corruption=6""",
    "a dark deal also replaces what the threshold's test did": """mutation
        add A corruption=5
        do A expose level=major --roll 77,90,10
        expect A corruption=5 physical=1
        do A dark-deal --roll 1,10
        expect A corruption=7 physical=0
        undo
        do A dark-deal at_threshold=yes --roll 10
        expect A corruption=9 physical=0
        refused not-allowed do A dark-deal at_threshold=yes
        add B corruption=4 resistance=yes
        do B expose level=major --roll 77
        do B dark-deal --roll 78
        expect B corruption=8
        do B expose level=minor --roll 77,10
        do B dark-deal --roll 10,90,90
        expect B corruption=6 mental=1
        do B dark-deal --roll 10
        expect B corruption=7 mental=1""",
    "the threshold is tested once, after the last result": """mutation offer_deals=yes
        add A corruption=5
        do A expose level=major --roll 77
        do A answer reroll=deal --roll 25,80
        expect A corruption=8
        do A answer threshold_reroll=deal --roll 10
        expect A corruption=9 physical=0""",
    "Fortune, and then a dark deal": """mutation
        add A toughness=45 fortune=2
        do A expose level=moderate --roll 90
        refused not-allowed do A answer reroll=level
        do A answer reroll=fortune --roll 91
        do A answer again=deal --roll 11
        expect A corruption=1 fortune=1
        do A expose level=moderate reroll=level --roll 31
        expect A corruption=1 fortune=0""",
    "Pure Soul, species and Resilience": """mutation
        add A species=dwarf toughness=41 willpower=45 pure_soul=1 corruption=8
        do A expose level=minor --roll 70
        expect A corruption=9 threshold=9
        do A gain --roll 88,30
        expect A corruption=6 mental=1
        undo
        set A resilience=1
        do A gain --roll 88
        do A answer spend_resilience=yes
        expect A corruption=10 mental=0 resilience=0
        do A dark-whisper
        expect A corruption=9""",
    "Resistance passes one test in each game session": """mutation
        add A resistance=yes corruption=6
        start
        do A gain
        do A gain --roll 1
        end
        start
        do A gain""",
    "a mutation keeps its name, and can move the limits": """mutation
        rules tables.physical_mutations="1-100: Frail; toughness -= 15"
        add A corruption=6 physical=1
        do A gain --roll 90,50,7
        expect A mutations=["Frail"] endurance=15 threshold=4 stage=lost""",
    "a dark deal takes back a mutation that a table named": """mutation
        rules tables.physical_mutations="1-100: Frail; toughness -= 10; willpower += 5"
        add A corruption=5 mutations=Horns
        do A expose level=major --roll 77,90,10,7
        expect A mutations=["Horns","Frail"] toughness=20 willpower=35 physical=1 corruption=5
        do A dark-deal --roll 1,25
        expect A mutations=["Horns"] toughness=30 endurance=30 willpower=30 physical=0 corruption=7
        add B corruption=5 mutations=Frail
        do B expose level=major --roll 77,90,10,7
        do B dark-deal at_threshold=yes --roll 25
        expect B mutations=["Frail"] toughness=30 physical=0 corruption=9""",
    "a dark deal for a final mutation is made with the exposure": """mutation
        add A corruption=5 physical=3
        do A expose level=major --roll 77,90,10
        expect A stage=lost
        refused not-allowed do A dark-deal
        undo
        do A expose level=major threshold_reroll=deal --roll 77,90,10
        expect A stage=whole corruption=9""",
    "a new day ends no scene": """blight
        add A temporary=2 daily=1
        next day
        expect A temporary=2 daily=0""",
    "Strong Gift": """blight
        add A resolute=13 strong_gift=adept permanent=2
        do A power --roll 4
        do A power --roll 3
        expect A total=9 threshold=13 maximum=26 stage=untouched
        do A power chosen=yes
        refused not-allowed do A power improvised=yes
        set A threshold_bonus=-3 strong_gift=master
        expect A stage=marked permanent=2
        do A power improvised=yes --roll 8
        expect A total=18""",
    "an adept wizard": """blight
        add A resolute=12 permanent=1 tradition=wizardry rank=adept
        do A power
        do A power
        do A power other=yes --roll 2
        do A learn level=adept
        do A learn level=ritual
        expect A total=5
        do A learn other=yes --roll 3
        expect A permanent=5 total=9 stage=marked
        next scene
        expect A total=5 stage=untouched""",
    "a sorcerer, and staff mages": """blight
        add A resolute=14 tradition=sorcery rank=adept
        do A power --roll 9
        do A power other=yes --roll 17,3
        expect A total=4
        do A learn amount=2
        expect A permanent=2
        add B resolute=20 tradition=staff-magic rank=adept
        do B power --roll 4,2
        do B power staff=no --roll 4
        set B rank=master
        do B power
        expect B total=6""",
    "daily Corruption outlasts the scene": """blight
        add A
        do A bind
        do A bind experience=yes
        do A taint amount=2 part=daily
        do A power --roll 1
        expect A total=4
        next scene
        expect A total=3
        next day
        expect A total=1
        do A taint amount=1d4 part=permanent --roll 3
        do A reroll --roll 2
        expect A permanent=7 stigma=1""",
    "a power cast again needs no name, and can reach a tier": """force-alignment
        add A alignment=-9
        do A recast side=dark --roll 11,2
        do A recast side=light
        expect A alignment=-9 traits=1""",
    "a later printing, and the thoroughly corrupt": """blight later_printing=yes
        add A resolute=20 temporary=9
        do A artifact --roll 1,1
        do A power --roll 1,2
        expect A permanent=3
        add B thoroughly_corrupt=yes permanent=9
        do B power
        do B taint amount=9
        expect B total=18 stage=corrupt""",
}


@pytest.mark.parametrize("case", CASES)
def test_case(new, case):
    rules, script = CASES[case].split("\n", 1)
    new(rules).play(f"{script}\nverify")


def test_the_working_reads_as_the_rule_book(new):
    game = new("sanity")
    game("add Ana")
    assert game("do Ana horror loss=1/1d8 --roll 90,6,99")["lines"] == [
        "Ana: Face a horror · Sanity roll (1/1d8): 90 against 50, fails",
        "Ana: loses control for a moment",
        "Ana: d8 6 → Sanity 50 → 44",
        "Ana: Intelligence roll (5 or more lost at once): 99 against 50, fails, so the mind shuts it out",
        "Ana: 4 more today would be a fifth",
    ]
    assert game("show")["cards"][0]["effects"] == ["Lost today: 6, where 10 brings indefinite insanity"]
    assert "the d100 for Sanity roll (1/1d8)" in game.refused("do Ana horror loss=1/1d8 --ask")["message"]
    assert "Ana: a fifth lost in one day: 10 of 50" in game("do Ana horror loss=4/4 --roll 1,2")["lines"]


def test_a_tier_names_its_save(new):
    game = new("force-alignment")
    game("add Ana alignment=-8 wisdom_save=2")
    assert game("do Ana evil amount=3 --roll 7,2")["lines"][1:3] == [
        "Ana: reaches the dark side's minor tier of 10",
        "Ana: Wisdom save: 9 (d20 7, Wisdom save +2) against 12, fails",
    ]


@pytest.mark.parametrize(
    "given", ["loss=1d6", "loss=1/2/3", "on_pass=1", "loss=1/1 on_fail=2", "1/1 loss=1/2", ""]
)
def test_a_loss_needs_both_its_amounts(new, given):
    game = new("sanity")
    game("add Ana")
    assert "loss" in game.refused(f"do Ana horror {given}")["message"]


def test_a_player_answers_for_themselves(new):
    game, player = new("sanity pulp_luck=yes"), Actor("player", "Sam", frozenset({1}))
    game.play("add Ana luck=40\nadd Bo luck=40\ndo Ana,Bo spell cost=4")
    assert game.refused("do Bo answer spend_luck=yes", player)["code"] == "forbidden"
    game("do Ana answer spend_luck=yes", player)
    assert (game["Ana"]["sanity"], game["Bo"]["sanity"]) == (48, 50)


@pytest.mark.parametrize("rules", GAMES)
def test_the_demo_plays_every_line_with_its_own_dice(tmp_path, rules):
    house = named_rules(rules)
    with CampaignService.create_demo(tmp_path / "demo.gloam", house) as service:
        entries = Game(service)("log --last 0")["entries"]
    assert len(entries) == len(house.demo().splitlines()) and any(entry["note"] for entry in entries)
    assert {die["by"] for entry in entries for die in entry["dice"]} == {"hand"}


class Sanity(RandomCampaign):
    rule_sets = ("sanity", "sanity hardening=yes pulp_luck=yes")
    party = ("Ana luck=60", "Bo sanity=30 mythos=28 luck=9", "Cy npc=true")

    def check(self, hero, settings):
        assert 0 <= hero["sanity"] <= 99 - hero["mythos"] and hero["luck"] >= 0


class Shadow(RandomCampaign):
    rule_sets = ("shadow",)
    party = ("Ana culture=elf", "Bo hope=5")

    def check(self, hero, settings):
        assert 0 <= hero["hope"] <= hero["max_hope"]


class Mutation(RandomCampaign):
    rule_sets = ("mutation", "mutation offer_deals=yes")
    party = ("Ana fortune=3 resilience=1 corruption=5", "Bo endurance=45 corruption=6")

    def check(self, hero, settings):
        assert hero["endurance"] == max(0, hero["toughness"] + hero["endurance_advances"])


TestSanity = Sanity.test_case(campaigns=4, steps=25)
TestShadow = Shadow.test_case(campaigns=2, steps=25)
TestMutation = Mutation.test_case(campaigns=4, steps=25)


@pytest.mark.parametrize("clock", ["month", "year"])
def test_a_longer_clock_ends_the_day(new, clock):
    game = new("sanity")
    game.play(f"""add A sanity=60 intelligence=70
        do A horror loss=1/1d10 --roll 88,6,40,4,3
        expect A stage=shaken bout=true lost_today=6
        next {clock}
        expect A stage=sane bout=false lost_today=0 day_began=54""")
    game = new("blight")
    game.play("add A\ndo A taint amount=2 part=daily")
    assert "month" not in game("show")["clocks"]
    game.play(f"next {clock}\nexpect A daily=0")


def test_show_tells_each_thing_once(new):
    game = new("sanity")
    game.play(
        "add A sanity=60 intelligence=70 phobias=Rats\ndo A horror 1/1d10 kind=Ghoul --roll 88,6,40,4,3"
    )
    card = game("show A")["cards"][0]
    said = " ".join([*card["effects"], *card["particulars"]])
    assert [said.count(one) for one in ("Lost today", "In a bout", "Phobias", "lost to", "POW")] == [1] * 5


@pytest.mark.parametrize(
    ("rules", "added", "edit", "line"),
    [
        ("humanity", "", "humanity=6", "A: Humanity 7 → 6"),
        ("blight", "", "permanent=1", "A: Permanent Corruption 0 → 1, Corruption 0 → 1"),
        ("ffg", "duty.support=10 duty.intel=5", "duty.support=20", "A: Duty (support) 10 → 20"),
    ],
)
def test_an_edit_lists_only_what_it_changed(new, rules, added, edit, line):
    game = new(rules)
    game(f"add A {added}")
    assert game(f"set A {edit}")["lines"] == [line]


def test_a_family_s_empty_members_are_not_listed(new, tmp_path):
    (file := tmp_path / "family.toml").write_text(
        'extends = "track"\nmeters.score = {}\nstages.calm = 0\ndeeds.sin = 1\n'
        'tallies.notches = { names = ["fear", "rage"], silent = true }'
    )
    game = new(f'"{file.as_posix()}"')
    game("add A")
    assert game("show A")["cards"][0]["particulars"] == {}
    assert game("set A notches.rage=2")["lines"] == ["A: Notches (rage) 0 → 2"]
    assert game("show A")["cards"][0]["particulars"] == {"Notches": "rage 2"}
