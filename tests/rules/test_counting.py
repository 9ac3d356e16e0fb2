"""Counts move alike in every rule set."""

import pytest


@pytest.mark.parametrize(
    ("rules", "field", "others", "move"),
    [
        ("ffg", "conflict", "", "lie"),
        ("d20", "level", "", "level-up"),
        ("5e", "level", "", "level-up"),
        ("5e", "destiny", "", "level-up destiny=1"),
        ("marks", "light", "in_play=true", "award light=1"),
        ("marks", "level", "", "level-up"),
        ("marks", "hd", "", "level-up"),
        ("battlezone", "character_points", "knowledge=5", "earn amount=1"),
    ],
)
def test_play_goes_as_far_as_set_does_and_no_further(new, rules, field, others, move):
    game = new(rules)
    game.play(f"add Kai {field}=999999 {others}\ndo Kai {move}\nexpect Kai {field}=1000000")
    assert game.refused(f"do Kai {move}")["code"] == "limit"


@pytest.mark.parametrize(
    ("rules", "fields", "move", "working"),
    [
        ("ffg deeds.amends=-3", "conflict=1", "amends", "−3 → Conflict 1 → 0"),
        ("marks", "dark=2", "throw-roll gain=false", "−5 → dark 2 → 0"),
        ("battlezone deeds.amends=-3", "knowledge=9 dark_points=1", "amends", "−3 → Dark Side Points 1 → 0"),
    ],
)
def test_the_working_says_why_a_loss_falls_short(new, rules, fields, move, working):
    game = new(rules)
    game(f"add Kai {fields}")
    assert f"{working} (no fewer than none)" in game(f"do Kai {move}")["lines"][0]
