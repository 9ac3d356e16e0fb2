import pytest


def test_names_are_those_that_the_asker_may_see_with_their_own_first(seat):
    t = seat()
    t.game.play('add "Moff Tarn" npc=true\nadd Old\nretire Old')
    assert t.gm.values("do", who="") == ["Kira", "Dax", "Moff Tarn", "table"]
    assert t.cat.values("do", who="") == ["Dax", "Kira", "table"]
    assert (t.gm.values("show", who="tar"), t.cat.values("show", who="tar")) == (["Moff Tarn"], [])
    assert t.gm.values("do", who="Kira,") == ["Kira,Dax", "Kira,Moff Tarn"]
    assert t.gm.values("retire", who="o") == ["Old", "Moff Tarn"]
    assert t.cat.values("do", who="Moff Tarn", move="") == []


def test_moves_are_those_allowed_now(seat):
    t = seat()
    assert t.gm.choices("do", who="Kira", move="lying") == [
        {"name": "lie · Lying for gain (1 Conflict)", "value": "lie"}
    ]
    assert t.gm.values("do", who="Kira", move="redeem") == t.ben.values("do", who="table", move="flip") == []
    t.game.play("set Kira morality=20\nset Kira morality=80\nstart --roll L,L,1")
    assert t.gm.values("do", who="Kira", move="redeem") == ["redeem"]
    assert t.ben.values("do", who="table", move="flip") == ["flip"]
    assert t.cat.values("do", who="Kira", move="redeem") == []
    assert "Lying" in t.gm("do", who="Kira", move="lie · Lying for gain (1 Conflict)").public


@pytest.mark.parametrize(
    ("command", "given", "offered"),
    [
        ("do", {"who": "Kira", "move": "use-force", "arguments": ""}, ["light=", "dark="]),
        ("do", {"who": "Kira", "move": "use-force", "arguments": "light=1"}, ["light=1", "light=1 dark="]),
        ("do", {"who": "Kira", "move": "theft", "arguments": "amount="}, ["amount=2", "amount=3"]),
        ("do", {"who": "table", "move": "flip", "arguments": "side=d"}, ["side=dark"]),
        ("do", {"arguments": ""}, []),
        ("do", {"who": "Kira", "move": "theft", "arguments": '"'}, []),
        ("add", {"name": "Vex", "fields": "morality=40 np"}, ["morality=40 npc="]),
        ("set", {"who": "Kira", "fields": "side="}, ["side=light", "side=dark"]),
        ("rules", {"settings": "dice=a"}, ["dice=auto", "dice=ask"]),
        ("amend", {"entry": 1, "command": "do Mo"}, ['do "Moff Tarn"']),
        ("approve", {"proposal": 1, "instead": "Kira the"}, ["Kira theft"]),
        ("void", {"entry": "add"}, [3, 2, 1]),
        ("odds", {"who": "Kira", "habits": "c"}, ["careful", "cruel", "reckless"]),
    ],
)
def test_what_follows(seat, command, given, offered):
    t = seat()
    t.game('add "Moff Tarn"')
    assert t.gm.values(command, **given) == offered


def test_a_player_is_offered_nothing_of_the_gms(seat):
    t = seat("d20")
    assert "dc=" in t.gm.values("do", who="Kira", move="act", arguments="")
    assert t.ben.values("do", who="Kira", move="act", arguments="d") == ["dark_power="]
    assert t.ben.values("void", entry="") == t.ben.values("rules", settings="") == []
    assert t.ben.values("odds", who="") == t.oz.values("do", who="") == []


def test_what_was_typed_in_full_comes_first(seat):
    t = seat()
    t.game.campaign.run("add Kir\n" + "do Kira lie\n" * 250)
    assert t.gm.values("do", who="kir") == ["Kir", "Kira"]
    assert t.gm.values("void", entry="2")[:2] == [2, 253]


def test_a_crowd_and_long_names_keep_within_the_limits(seat):
    t = seat()
    t.game.campaign.run("\n".join(f"add {'Long' * 24}{number:03}" for number in range(40)))
    assert len(t.gm.values("do", who="long")) == 25
    assert t.gm.values("do", who="Kira,") == ["Kira,Dax"]
    assert len(t.gm.values("void", entry="")) == 25
