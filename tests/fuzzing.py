"""What each of Gloam's own parsers must do with any text: read it, or refuse it.

`python -m tests.fuzzing PARSER SECONDS` searches for an exception with atheris.
"""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_letters
from tempfile import TemporaryDirectory, mkdtemp

if __name__ == "__main__":
    import atheris

    atheris.instrument_imports(include=["gloam"]).__enter__()

from gloam import Refusal
from gloam.campaign.verbs.parsing import parse
from gloam.engine.amounts import evaluate, formula, span
from gloam.engine.dice import Die, Hand
from gloam.engine.turn import Turn
from gloam.exchange.reading.contents import Upload
from gloam.odds.futures import SeededDice
from gloam.odds.habits import parse_habits
from gloam.odds.session_plan import SessionPlan
from gloam.odds.subject import subject_of
from gloam.odds.trial_character import NEXT_SESSION, try_out
from gloam.odds.wishes import nested, parse_vary, parse_wish, present, values_around
from gloam.rules.catalogue import PRESETS, default_rules
from gloam.rules.house import named_rules, parse_house_rules
from gloam.rules.track.arguments import DiceAmount, most
from gloam.rules.track.forecasting import sample_acts
from tests.effort import effort
from tests.exchange.samples import bring, import_history
from tests.exchange.test_other_games import EXPECTED, FILES, GAMES
from tests.rules.invented import check_ways_agree, invented
from tests.support import ROOT, new_game


@cache
def campaign():
    game = new_game(Path(mkdtemp(), "fuzz.gloam"), "ffg")
    game.campaign.run("add Kira obligation.debt=10\nadd Dax\ndo Kira lie")
    return game


def commands(text):
    request = parse(text)
    if getattr(request.command, "file", None) is None and (request.dry_run or not request.changes_something):
        campaign()(text)


def dice(text):
    for die in (Die("a", 10), Die("a", 100), Die("a", 3, ("L", "D", "DD")), Die("a", 6, typed=True)):
        with suppress(Refusal):
            Hand([text])(None, die)
    span(text)
    most(DiceAmount("").read(text, "amount"))


def formulas(text):
    names = dict.fromkeys(formula(text).names, 3)
    if formula(text).width == 1:  # only a step takes several values
        evaluate(Turn(SeededDice(1), None, []), text, names, "fuzz")


def tracks(text):
    rules = parse_house_rules(text, "fuzz.toml").build()
    if rules.id == "track":
        play_track(rules)


def play_track(rules):
    rules.warnings(), rules.habits()
    clocks = [f"next {clock}" for clock in rules.clocks()]
    me = try_out(rules, [*clocks, NEXT_SESSION, *sample_acts(rules.settings).values()]).me
    rules.pending(me)
    rules.sheet(me), rules.meter(me), rules.effects(me), rules.distances(me)


def steps(text):
    """Most changes to a whole file only break its TOML, so this is a deed's and a roll's lines alone."""
    takes, own, following, called, rows = (*text.split("\n\n"), "", "", "", "")[:5]
    layer = {
        "lists": {"seen": {}},
        "tallies": {"met": {}, "scale": {"names": ["near", "far"]}},
        "tables": {
            "woes": {"results": rows or "1-3: Horns\n4+: Tail", "kept_in": "seen", "repeats": "reroll"}
        },
        "procedures": {"p": {"steps": called}},
        "derived": {"half": "darkness // 2"},
        "stages": {"gone": {"lasts": True}},
        "deeds": {"x": {"takes": takes, "steps": own}},
        "rolls": {"r": {"on": "move", "steps": following}},
    }
    play_track(plain_track().changed(layer).checked())


def grammar(text):
    """The text only steers the choices by which a track is invented, so that coverage can guide them."""
    rng = Steered(text)
    rules = parse_house_rules(invented(rng, slips=len(text) % 2), "fuzz.toml").build()
    play_track(rules)
    check_ways_agree(rules, rng)


class Steered(Random):
    def __init__(self, text):
        super().__init__(0)
        self.letters = iter(text)

    def random(self):
        return self.getrandbits(5) / 32

    def getrandbits(self, bits):
        letter = next(self.letters, None)
        return super().getrandbits(bits) if letter is None else ord(letter) % 2**bits


@cache
def plain_track():
    return named_rules("your-own").build()


def habits(text):
    file = parse_habits(text, "fuzz.toml")
    if not any(mark in word for word in file.rules[:1] for mark in "./\\"):  # which would be a file's name
        subject = subject_of(file, Path())
        SessionPlan(subject.rules, file.habits, subject.me)


def wishes(text):
    wish, *vary = text.split("|")
    with suppress(Refusal):
        str(parse_wish(wish))
    varied = parse_vary(rules := default_rules("ffg"), tuple(vary))
    rules.changed(nested({path: values[0] for path, values in varied.items()}))
    for path in varied:
        present(rules, path), values_around(rules, path)


def history(text):
    import_history(campaign().service, Upload("old.csv", text.encode(errors="replace")), {"dry_run": True})


@cache
def empty_campaign(rules):
    return new_game(Path(mkdtemp(), "fuzz.gloam"), rules)


def characters(text):
    """The first line names the rule set, and the rest is a character's file or a party sheet."""
    rules, _, file = text.partition("\n")
    bring(empty_campaign(rules if rules in GAMES else "sanity"), file.encode(errors="replace"), dry_run=True)


def texts(pattern, folder):
    return [path.read_text(encoding="utf-8") for path in sorted(folder.glob(pattern))]


SEEDS = {
    commands: [
        'do Kira,Dax theft amount=3 --note "a ""b"" c" --show-to Kira --dry-run',
        "amend 3 do Dax theft amount=2 --dry-run",
        "set Kira obligation.debt+=2 strengths=a,b --dry-run",
        'start title=x "date=3 May 2026" absent=Dax --roll LL,00,5 --dry-run',
        "rules deeds.fear=1-5 closing=min(roll,3)-conflict --dry-run",
        "log Kira --search x --session 1 --move lie",
    ],
    dice: ["00", "2d6+1d4-3", "d8 + 1"],
    formulas: [
        "max(1, a) + 2d6 // 3 if a.b and x in y else -ceil(a / 2)",
        "pool(a, d6, face, face == 6)",
        "lowest(2, d20) % most(3d4)",
    ],
    steps: [
        "n: 1-4 = 2 (help)\nl: dice 1+\nw: text\ns: a or b\nf: yes or no\n\n"
        "t, u = pool(n, d6, face, face == 6)\nif w in seen: remove w from seen; stop\n"
        "else if s.a and f: darkness += l + most(l); add w to seen\n"
        "else: enter gone; say {w} {t + half + u}\n"
        "test Grit {s}: d6 + n >= met[w], big if roll > 8\nask q if big: Again?\nanswer no\n"
        "answer yes (Go on) if n: reroll; do p\n\n"
        "look up d4 + size(seen) in woes\nif gain > n: leave gone; darkness -= highest(2, d4)\n"
        "if loss: refuse no\n\nscale.near += 1; others: darkness += margin\n\n"
        "1-2 Horns; darkness += 1\n3+: Tail"
    ],
    grammar: ["".join(Random(seed).choices(ascii_letters, k=600)) for seed in range(effort(12, 12, quick=3))],
    tracks: [*texts("*.toml", PRESETS), *texts("*.toml", ROOT / "tests/rules/tracks")],
    habits: texts("*.toml", ROOT / "tests/odds/workloads"),
    wishes: [
        "reckless dark within 12 about 50%|die=4..12:2|deeds.lie=1,2",
        "a.toml dark within 1 at most 0,5 %|pips.use-force.destiny=0|trials=no",
    ],
    characters: [
        f"{one['rules']}\n{(FILES / name).read_text(encoding='utf-8')}" for name, one in EXPECTED.items()
    ],
    history: [
        "Session,Date,Character,Deed,Conflict,Roll,Morality,Note\n1,3 May 2026,Kira,Lie,,,,x\n"
        '1,,"Kira, Dax",Shove,3,,,\n1,,Kira,,,9,,\n2,2026-05-10,Dax,,,,53,\n'
    ],
}
PARSERS = {parser.__name__: parser for parser in SEEDS}


def read_or_refuse(name, text):
    with suppress(Refusal):
        PARSERS[name](text)
        return True
    return False


if __name__ == "__main__":
    name, seconds = sys.argv[1:]
    with TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[PARSERS[name]]):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        options = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=4000"]
        atheris.Setup(
            ["fuzz", corpus, *options], lambda data: read_or_refuse(name, data.decode(errors="replace"))
        )
        atheris.Fuzz()
