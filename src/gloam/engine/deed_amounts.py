"""Reading a move's arguments, where `amount=` may repeat a deed's fixed price or lie outside its range."""

from collections.abc import Iterable, Mapping
from typing import Any

from gloam.engine import limits
from gloam.engine.kinds import Number
from gloam.engine.lines import named_pairs, read_pairs
from gloam.engine.moves import Move
from gloam.engine.params import Param
from gloam.engine.refusal import Message, Refusal, WayOut
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word

ANY_AMOUNT = Number("", -limits.NUMBER)


def named_arguments(rules: AnyRules, move: Move, given: Mapping[str, Any] | Iterable[str]) -> dict[str, Any]:
    """Like `named_pairs`, but drops an `amount=` that only repeats the deed's fixed price."""
    if not given:
        return {}
    deed = rules.deed_rows.get(move.name)
    if not (deed and (bounds := deed.bounds())):
        return named_pairs(move.params, given, "argument")
    pairs = given if isinstance(given, Mapping) else read_pairs(given, move.params)
    fixed = "amount" not in move.params and "amount" in map(fold_word, pairs)
    params = {**move.params, "amount": Param("amount", ANY_AMOUNT)} if fixed else move.params
    named = named_pairs(params, pairs, "argument")
    if "amount" not in named:
        return named
    always = Message.naming(f" is always worth {deed.price()}, and needs no {{}}.", "amount")
    always = Message(WayOut(move=move.name), always)
    try:
        amount = ANY_AMOUNT.read(named["amount"], "amount")
    except Refusal:
        if fixed:
            raise Refusal("bad-value", always) from None
        return named  # the move's own kind says what it takes
    if not bounds[0] <= amount <= bounds[1]:
        cause = always if fixed else move.params["amount"].kind.misfit(amount, "amount").text
        raise Refusal("bad-value", cause, " ", _way_out(rules, move, amount))
    return {name: value for name, value in named.items() if name in move.params}


def _way_out(rules: AnyRules, move: Move, amount: int) -> Message:
    if general := rules.general_deed(move.name, amount):
        return Message(f"For {amount}, record ", general, " instead.")
    price = WayOut("rules", argument=f"deeds.{move.name}=N")
    return Message("Keep to that, or have the GM change its worth with ", price, ".")
