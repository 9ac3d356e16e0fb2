"""Writing the steps that work something out: a value under a name of the steps' own, and a test."""

import ast
import re

from gloam.engine.amounts import formula
from gloam.engine.formula import Term, has_dice
from gloam.engine.words import label
from gloam.rules.track.kinds import among, wrong
from gloam.rules.track.steps import Action
from gloam.rules.track.writer import Writer

TEST_VALUES = ("roll", "natural", "margin", "passed", "failed")
_MIRRORED = str.maketrans("<>", "><")


def fields_shown(w: Writer, names: list[str]) -> dict[str, str]:
    """Those of the names that are the track's numbers, each as words: `Nerve {nerve}`."""
    numbers = (name for name in names if name in (w.s.meters | w.s.attributes | w.s.derived | w.s.options))
    return {name: f"{re.sub('[{}]', '', w.s.label_of(name))} {{{name}}}" for name in numbers}


def against(w: Writer, names: list[str]) -> str:
    """The numbers that a condition compares its dice with, as words: ` against Nerve {nerve}`."""
    numbers = [name for name in names if name in w.s.numbers or name in w.s.derived]
    numbers += [name for name in names if type(w.s.option_values.get(name)) is int]
    shown = ", ".join(fields_shown(w, numbers).values())
    return shown and f" against {shown}"


def work_out(w: Writer, action: Action) -> None:
    """With `=`, several names take a pool's scores. With `work out`, they all take the one value."""
    verb, names, text = action.verb, action.names, action.text
    width, is_added = len(names) if verb == "=" else 1, verb in ("+=", "-=")
    if is_added and names[0] not in w.variables:
        among(names[0], (*w.s.numbers, *(one for one in sorted(w.scope) if one[0] != "_")), "number")
    code = w.formula(text, width)
    code = f"{w.value(names[0])} {verb[0]} {code}" if is_added else code
    first = w.assign("_scores" if width > 1 else names[0], code)
    for place, name in enumerate(names):
        if width > 1 or place:
            w.assign(name, f"{first}[{place}]" if width > 1 else first)
        w.assigned.append((name, w.step, len(w.mentions)))
    w.of_amount.update(names if w.of_amount.intersection(formula(text).names) else ())
    if w.may_roll(text) or action.why:
        _show(w, action, "None" if width > 1 or formula(text).is_condition else first)
    for name in names if not w.event else ():
        # A roll reads a deed's amount as it does an argument. In Gloam 1.1.0 it read any value so.
        if (action.why or not w.s.strict) and any(one.name == name for one in w.s.all_arguments):
            w.flush()
            w.emit(f"a[{w.constant('+' + name)}] = +{w.value(name)}")


def _show(w: Writer, action: Action, value: str) -> None:
    parsed, name, mentions = formula(action.text), action.names[0], len(w.mentions)
    shown, result = fields_shown(w, parsed.names), ""
    if parsed.width > 1:
        result = " → " + ", ".join(f"{label(one).lower()} {{{one}}}" for one in action.names)
    elif parsed.is_condition:
        result = against(w, parsed.names) or " "
    elif len(shown) == len(parsed.names) and re.fullmatch(r"-?\w+( ?[-+*/]+ ?\w+)+", action.text):
        inputs = "".join(f", {one}" for one in shown.values())
        if action.verb[0] not in "+-":
            result = f"{inputs} → {action.text.replace('-', '−')} = {{{name}}}"
    with w.wording():
        w.show(f"value({w.constant(name)}, {w.label}, {value}, {w.words(result)})")
    del w.mentions[mentions:]  # showing a value is no use of it


def test(w: Writer, action: Action) -> None:
    """Writes a `test` step, or a `check`, which is what a roll's keys `die` and `at_least` become."""
    is_keyed = action.verb == "check"
    w.why, w.label = action.why, w.constant(action.label) if is_keyed else w.spoken(action.label)
    if is_keyed:
        (natural, roll), sign = _sum(w, 0, action.names[0]), ">="
        target = _sum(w, 1, action.text)[1]
    elif comparison := formula(action.text).comparison():
        left, sign, right = comparison
        if not any(has_dice(node) for _, node in left) and any(has_dice(node) for _, node in right):
            left, sign, right = right, sign.translate(_MIRRORED), left
        natural, roll = _sum(w, 0, action.text, left)
        target = _sum(w, 1, action.text, right)[1]
    else:
        raise wrong("A test compares a roll with a target, as in `test Willpower: d100 <= willpower`.")
    w.show(f"titled({w.label})")  # before the test's values replace any that its label holds
    margin = f"{target} - {roll}" if "<" in sign else f"{roll} - {target}"
    passed = w.assign("_passed", f"{roll} {sign} {target}")
    _give(w, action, dict(zip(TEST_VALUES, (roll, natural, margin, passed, f"not {passed}"), strict=True)))
    if verdicts := [(name, text) for name, text in action.outcomes if name in ("passes", "fails")]:
        exceptions = "".join(f"{name == 'passes'} if {w.code(text)} else " for name, text in verdicts)
        w.assign("_passed", exceptions + passed)
        _give(w, action, {"passed": passed, "failed": f"not {passed}"})
    outcome, earlier = "", ""
    for name, text in (one for one in action.outcomes if one not in verdicts):
        if name in TEST_VALUES:
            raise wrong(f"A test gives a value called {name} already. Give the outcome another name.")
        _give(w, action, {name: f"{earlier}not not {w.code(text)}"})
        outcome += f"{w.constant(label(name).lower())} if {w.variables[name]} else "
        earlier += f"not {w.variables[name]} and "
    w.show(f"test(({roll}, {target}), {passed}, {outcome}'')")


def _sum(w: Writer, side: int, text: str, terms: list[Term] | None = None) -> tuple[str, str]:
    """Code for the first dice (or else term) of a test's roll or target, and for its whole sum."""
    parsed, parts = w.prepared(text, dice=not (terms or side)), list[str]()
    whole: list[tuple[int, ast.expr | None]] = [*terms] if terms else [(1, None)]
    for sign, node in whole:
        parts.append(w.assign(f"_term {side} {len(parts)}", "-" * (sign < 0) + parsed.python(w, node)))
        name = node.id if isinstance(node, ast.Name) else ""
        title = w.s.label_of(name) if name in w.known else label(name).lower()
        with w.wording():
            called = w.word(name) or w.constant(title)
        w.show(f"term({side}, {called}, {parts[-1]})")
    with_dice = (part for part, (_, node) in zip(parts, whole, strict=True) if node and has_dice(node))
    return next(with_dice, parts[0]), w.assign(f"_sum {side}", " + ".join(parts)) if parts[1:] else parts[0]


def _give(w: Writer, action: Action, values: dict[str, str]) -> None:
    for name, code in values.items():
        if action.verb == "test" and w.outlasts(name):
            raise wrong(f"A test gives a value called {name}, and that name is in use. Rename the other.")
        if not w.outlasts(name) and (action.verb == "test" or w.s.strict or name == "roll"):
            w.assign(name, code)
