"""Random play for any rule set, made from its own declarations and a seeded generator."""

from functools import partial

from gloam.campaign.actor import HOST
from gloam.campaign.request import DieNeeded
from gloam.campaign.verbs.parsing import parse
from gloam.engine.dice import NeedsRoll
from tests.support import as_json

CLOCKS = ("round", "scene", "scene", "adventure", "month", "year")


def random_value(rng, about, names):
    """Mostly small, as at a table, and now and then just outside what is allowed."""
    match about["type"]:
        case "number":
            low, high = max(about["low"], -3), about["high"]
            if rng.random() < 0.04:
                return about["low"] - 1
            return rng.randint(low, min(high, max(low, 0) + rng.choice((2, 4, 12, 100))))
        case "flag":
            return rng.choice(("true", "false"))
        case "character":
            return rng.choice(names)
        case "text" if "dice such as" in about["allowed"]:
            return rng.choice(("2", "1d4"))
        case "text" if "slash" in about["allowed"]:
            return rng.choice(("0/2", "1/1d6"))
    return rng.choice(about.get("options") or ("lore", "stealth"))


def random_pair(rng, about, names):
    value = random_value(rng, about, names)
    if about["type"] == "counts":
        return f"{about['name']}.{value}={rng.randint(0, 3)}"
    return f"{about['name']}={value}"


def random_move(rng, game, names):
    who = rng.choice(names)
    moves = game(["moves", who])["moves"]
    if rng.random() < 0.05 and (shared := game("moves table")["moves"]):
        who, moves = "table", shared
    elif rng.random() < 0.1:
        who = ",".join(rng.sample(names, min(2, len(names))))
    allowed = [move for move in moves if move["allowed"]]
    move = rng.choice(allowed if allowed and rng.random() < 0.9 else moves)
    given = [one for one in move["arguments"] if one["required"] or rng.random() < 0.4]
    return ["do", who, move["name"], *(random_pair(rng, one, names) for one in given)]


def random_time(rng, game, names, shown=None):
    if rng.random() < 0.4:
        return ["next", rng.choice(CLOCKS), *([f"for={rng.choice(names)}"] if rng.random() < 0.2 else [])]
    shown = shown or game("show")
    everyone = shown["characters"]
    if absent := [
        name for name in names if (everyone.get(name) or game[name])["absent"] and rng.random() < 0.5
    ]:
        return ["arrive", absent[0]]
    if shown["table"]["in_session"]:
        return ["end"]
    return ["start", *([f"absent={rng.choice(names)}"] if rng.random() < 0.3 else [])]


def random_override(rng, game, names):
    return ["set", rng.choice(names), random_pair(rng, rng.choice(game("rules")["fields"]), names)]


def random_command(rng, game, names, shown=None):
    """`shown` is the present reply of `show`, where the caller has it already."""
    maker = rng.choices((random_move, partial(random_time, shown=shown), random_override), (12, 5, 1))[0]
    return maker(rng, game, names)


def answered(request, wanted, face):
    return DieNeeded.stopping(request, wanted).request.with_face(str(face))


def roll_through(game, words, face):
    """Gives the command each die that it asks for, as `face(die)`. Returns its reply, or raises."""
    request = parse(["--ask", *words])
    while True:
        try:
            return as_json(game.service.execute(request, HOST))
        except NeedsRoll as wanted:
            request = answered(request, wanted, face(wanted.details["die"]))
