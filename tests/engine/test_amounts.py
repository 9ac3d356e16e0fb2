import pytest

from gloam.engine.amounts import Deed, Expression, Worth, evaluate
from gloam.engine.branches import TooManyBranches, branches
from gloam.engine.dice import Faces, Hand
from gloam.engine.refusal import Refusal
from gloam.engine.turn import Turn


def deed(amount, **columns):
    return Deed(amount=Worth("").read(amount, "amount"), **columns)


def turn_with(*faces):
    return Turn(Faces(Hand(faces)), None, [])


@pytest.mark.parametrize(
    ("amount", "price", "choice"),
    [
        (3, "3", None),
        ("+3", "3", None),
        ("−2", "−2", None),
        ("2-3", "2–3", (2, 3, 2)),
        ("2 – 3", "2–3", (2, 3, 2)),
        ("2 TO 3", "2–3", (2, 3, 2)),
        ([2, 3], "2–3", (2, 3, 2)),
        ("10+", "10+", (10, 1_000_000, 10)),
        ("-3 to -1", "−3 to −1", (-3, -1, -1)),
        ("-1 to -3", "−3 to −1", (-3, -1, -1)),
        ("1D2 + 1", "1d2 + 1", None),
    ],
)
def test_a_worth_as_people_write_it(amount, price, choice):
    made = deed(amount)
    asked = made.params("").get("amount")
    assert made.price() == price
    assert (asked and (asked.kind.low, asked.kind.high, asked.default)) == choice


@pytest.mark.parametrize(
    ("amount", "said"),
    [
        ("3-2", "lowest first"),
        ("-1-3", '"-3 to -1"'),
        (2_000_000, "1,000,000"),
        ("two", "does not know"),
        (1.5, "a number, a range"),
        (True, "a number, a range"),
        ("", "a number, a range"),
        ([1, 2, 3], "a number, a range"),
    ],
)
def test_an_unclear_worth_is_refused(amount, said):
    with pytest.raises(Refusal, match=f"^amount.*{said}"):
        deed(amount)


def test_a_range_that_asks_has_no_default():
    assert deed("1-5", ask=True).params("")["amount"].required


def test_a_deed_comes_to_the_choice_the_number_or_the_dice():
    assert deed("2-3").value(turn_with(), 3) == 3
    assert deed(4).value(turn_with(), None) == 4
    assert deed("2d4 + 1").value(turn_with("3", "4"), None) == 8


@pytest.mark.parametrize(
    ("text", "faces", "working"),
    [
        ("3", (), []),
        ("1d4", ("3",), ["d4 3"]),
        ("-luck", (), ["luck −2"]),
        ("2d6 - luck", ("1", "5"), ["2d6 6, luck −2: 2d6 − luck = 8"]),
    ],
)
def test_the_working_shows_each_input(text, faces, working):
    turn = turn_with(*faces)
    evaluate(turn, text, {"luck": -2}, "deed")
    assert [fact.worded() for fact in turn.facts] == working


def test_an_expression_is_checked_when_it_is_read():
    kind = Expression("", ("conflict",))
    assert [kind.read(given, "when") for given in (" conflict  > 1", 4, True, "")] == [
        "conflict > 1",
        "4",
        "true",
        "",
    ]
    with pytest.raises(Refusal, match=r"^when: .*Did you mean conflict"):
        kind.read("conflit", "when")


def test_chances_are_counted_exactly_or_given_up():
    def counted(text):
        return list(branches(lambda dice: evaluate(Turn(dice, None), text, {}, "deed")))

    assert counted("2d2 + 1") == [(3, 0.25), (4, 0.5), (5, 0.25)]
    for text in ("100d1000", " + ".join(["1d6"] * 40)):
        with pytest.raises(TooManyBranches):
            counted(text)
