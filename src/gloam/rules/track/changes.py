"""Writing the steps that change a character: a number, a flag, a choice, a tally or a list."""

from gloam.engine import limits
from gloam.engine.amounts import formula
from gloam.engine.kinds import Flag, Number
from gloam.engine.refusal import quoted
from gloam.rules.track import holdings
from gloam.rules.track.arguments import DiceAmount
from gloam.rules.track.kinds import ON_A_SCALE, WITHOUT_DICE, among, wrong
from gloam.rules.track.names import phrase_of
from gloam.rules.track.steps import Action
from gloam.rules.track.values import work_out
from gloam.rules.track.writer import OVERHEAD, Writer


def store(w: Writer, field: str, code: str) -> None:
    w.wrote(field)
    if field not in w.ignored:
        w.emit(f"me = replace(me, {w.attribute(field)}={code})")


def _follow(w: Writer, field: str) -> None:
    if field in w.sheet.leading or field in w.sheet.followers:
        w.wrote(*w.s.meters, *w.sheet.followers)
        w.work += OVERHEAD * len(w.s.meters)
        w.emit(f"me = {w.call(w.sheet.followed, 'me', 'run.cut')}")


def _show(w: Writer, field: str, method: str, arguments: str, member: str = "") -> None:
    if not (w.s.fields[field].hidden or w.s.fields[field].silent):
        w.show(f"{method}({w.constant(w.s.label_of(field))}{member}, {arguments})")


def _put(w: Writer, field: str, code: str, method: str = "put", cause: str = "") -> None:
    """Writes a change that calls for no roll. `method` is the one of `Working` that words it, if any."""
    w.emit(f"was = me.{w.attribute(field)}")
    store(w, field, code)
    if method:
        _show(w, field, method, f"was, me.{field}, {cause and w.constant(cause)}")
    _follow(w, field)


def clear(w: Writer, meter: str) -> None:
    emptied = w.call(w.sheet.clamped, "me", w.constant(meter), "0")
    _put(w, meter, f"{emptied}.{w.attribute(meter)}", cause="cleared → ")


def change(w: Writer, action: Action) -> None:
    s, verb, name, text = w.s, action.verb, action.names[0], action.text
    param, choices = w.param(name), w.choices_of(name)
    if name in w.ignored:
        return
    if choices and verb == "=":
        _put(w, name, w.constant(choices.convert(text, name, None)))
        return
    if named := s.fields_named(param):
        w.label = w.word(name) or w.label
    if w.step.line:  # what keys change has been worked out already
        work_out(w, Action("work out", ("_by",), text))
    w.flush()
    by = w.value("_by" if w.step.line else text)
    sources = w.constant(("_by", text.strip()))  # the values whose dice can share a line with this change
    if w.of_amount.intersection(formula(text).names) and verb != "=":
        w.amount_added.append((name, w.step))
    if name in s.tallies:
        _count(w, action, by)
    elif name in s.numbers:
        _move(w, name, verb, by, sources)
    elif name in s.attributes and verb == "=":
        _put(w, name, f"not not {by}")
    elif param and named:
        for word, field in named.items():
            with w.block(f"if {w.given(param)} == {w.constant(word)}:"):
                _move(w, among(field, s.numbers, "number"), verb, by, sources)
    elif param and isinstance(param.kind, Number | Flag | DiceAmount):
        held = "" if verb == "=" else f"{w.code(name)} {verb[0]} "
        w.emit(f"a[{w.constant('=' * isinstance(param.kind, DiceAmount) + name)}] = {held}+{by}")
    else:
        way = "Change a meter or an attribute, or use a new name."
        way = f"Write `enter {name}` or `leave {name}`." if name in s.stages else way
        raise wrong(f"It cannot change {name} like that. {way}")


def _rolls_on(w: Writer, event: str, field: str) -> str:
    follows_a_roll = w.s.strict and event in ON_A_SCALE and w.event not in WITHOUT_DICE
    rolls = w.s.rolls_on(event, field) if w.calls_rolls or follows_a_roll else []
    w.fields.update([field] if rolls else ())
    return w.constant(rolls) if rolls else ""


def _move(w: Writer, field: str, verb: str, value: str, sources: str) -> None:
    w.emit(f"by = {value} - me.{w.attribute(field)}" if verb == "=" else f"by = {verb[0]}{value}")
    if field in w.sheet.followers:
        w.emit(f"me = {w.call(w.sheet.given, 'me', w.constant(field))}")
    if points := _rolls_on(w, "point", field):
        with w.block("if by > 0:"), w.block("for point in run.points(by):"):
            _shift(w, field, "1", "()")
            w.mark()
            w.emit(f"me = run.at_once(me, {points})")
    with w.block("elif by:" if points else "if True:" if field in w.sheet.followers else "if by:"):
        _shift(w, field, "by", sources)
    if gains := _rolls_on(w, "gain", field):
        w.emit(f"if by > 0: run.call({gains}, 'gain', by)")


def _shift(w: Writer, field: str, by: str, sources: str) -> None:
    if meter := w.s.meters.get(field):
        low, high = w.code(meter.low or str(-limits.NUMBER)), w.code(meter.high or str(limits.NUMBER))
    else:
        low, high = w.constant(w.s.attributes[field].low), w.constant(w.s.attributes[field].high)
    w.emit(f"wanted = me.{w.attribute(field)} + {by}")
    w.emit(f"after = +{low} if wanted < {low} else +{high} if wanted > {high} else wanted")
    _show(w, field, "change", f"(me.{field}, wanted, after), {sources}, {not meter}")
    store(w, field, "after")
    for event, excess in (("overflow", "wanted - after"), ("underflow", "after - wanted")):
        if rolls := _rolls_on(w, event, field):
            w.emit(f"if {excess} > 0: run.call({rolls}, 'excess', {excess})")
    _follow(w, field)


def _count(w: Writer, action: Action, by: str) -> None:
    name, row = action.names[0], w.s.tallies[action.names[0]]
    held, member = f"me.{w.attribute(name)}", w.member(phrase_of(name + action.member))
    if not (member or action.member == "[all]"):
        raise wrong(f"Say which number of {name} changes: {name}[ARGUMENT], {name}.NAME or {name}[all].")
    shown = "key.replace('-', ' ')" if row.names else "key"
    keys = f"[{member}]" if member else f"[key for key, n in {held}]"
    is_counted = f"key and {w.call(holdings.held_as, held, 'key')}" if row.names else "key"
    with w.block(f"for key in {keys}:"), w.block(f"if {is_counted}:"):
        w.emit(f"was = {w.call(holdings.count_of, held, 'key')}")
        w.emit(f"wanted = {'+' if action.verb == '=' else 'was ' + action.verb[0]}{by}")
        w.emit(f"after = min({w.constant(row.high)}, max(0, wanted))")
        _show(w, name, "change", "(was, wanted, after), ('_by',), False", f" + ' ' + {shown}")
        is_family = w.constant(bool(row.names))
        store(w, name, w.call(holdings.with_count, held, "key", "after", w.constant(name), is_family))
    w.work += limits.ITEMS
    _follow(w, name)


def change_list(w: Writer, action: Action) -> None:
    """`keep` adds a table's result, which has been said already."""
    name, verb, text = among(action.names[0], w.s.lists, "list"), action.verb, action.text
    if verb == "keep":
        item: str | None = w.constant(text)
    else:
        item = w.spoken(text[1:-1], decides=True) if text.startswith('"') else w.text(text)
    if verb == "remove" and item:
        code = w.call(holdings.removed, "was", item, w.matches)
    elif verb == "remove" and text in ("all", "last"):
        code = "()" if text == "all" else "was[:-1]"
    elif item:
        code = w.call(holdings.added, "was", item, w.constant(name))
    else:
        raise wrong(f"{quoted(text)} is no text argument. Give one in `takes`, or write the words in quotes.")
    _put(w, name, code, "" if verb == "keep" else "listed")
