"""The formula language of house rules and tracks: whole-number arithmetic, conditions and dice.

A formula is parsed, checked against a short list of shapes, and written out again as Python. It has no
loops, powers, text or attributes, and none of its own text is written out, so it cannot run code or take
long.
"""

import ast
import math
import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any, NoReturn

from gloam.engine import limits
from gloam.engine.dice import Scores
from gloam.engine.refusal import Message, Refusal, WayOut, quoted
from gloam.engine.words import counted, listing, nearest

Roll = Callable[[int, int], int]
"""Rolls a count of dice with so many sides."""
Throw = Callable[[int, tuple[Scores, ...], tuple[bool, ...]], Scores]
"""Rolls a count of dice with these scores for each face, and adds each up or keeps its best."""
Term = tuple[int, ast.expr]
"""A part of a sum, with its sign."""

DICE = re.compile(r"\b([0-9]{0,9})d([0-9]{1,9})\b")
SYMBOLS = str.maketrans({"−": "-", "–": "-", "×": "*", "÷": "/", "≥": ">=", "≤": "<="})
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
}
OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.USub: "-", ast.UAdd: "+", ast.Not: "not ", ast.And: " and ", ast.Or: " or "},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
SHAPES = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, *OPERATORS)
GRAMMAR = (
    "Use whole numbers, names, dice such as 2d6 or pool(n, d6), + - * / // %, comparisons, and, or, not, "
    f"A if TEST else B, and {listing(FUNCTIONS)}."
)
FRACTION_WORK = 100  # characters of other arithmetic that take as long as one exact division
POOLS, FACE = ("pool", "highest", "lowest"), "face"
_ROLL = "ROLL"  # formulas are lower-cased, so no user's text can spell this
_OWN_NAMES = {"true": "True", "false": "False", FACE.upper(): FACE}  # each with its Python
_CHANGE_IT = Message("Change it with ", WayOut("rules"), ".")


class _Mistake(Exception):
    pass


def _divide(top: Any, bottom: Any) -> Any:
    # Floats would round 29 / 100 * 100 down to 28.
    from fractions import Fraction

    return Fraction(top, bottom)


class Source:
    """Python that is being written. A subclass says how names are read and dice are rolled."""

    def __init__(self) -> None:
        self.constants: dict[str, Any] = {"__builtins__": {}, "range": range, "divide": _divide, **FUNCTIONS}

    def constant(self, value: object) -> str:
        """The only way for a user's text to reach the code: as a value, under a name of Gloam's."""
        if isinstance(value, int):
            return f"({value})"
        self.constants[name := f"k{len(self.constants)}"] = value
        return name

    def name(self, name: str) -> str:
        return f"names[{self.constant(name)}]"

    def dice(self, count: int, sides: int) -> str:
        return f"roll({count}, {sides})"

    def throw(self, count: str, sides: int, scores: str, best: tuple[bool, ...]) -> str:
        return f"throw({count}, {scores}, {best})"

    def function(self, parameters: str, body: list[str]) -> Callable[..., Any]:
        """Compiles a function. The lines of `body` must be indented already."""
        exec("\n".join([f"def made({parameters}):", *body]), self.constants)
        made: Callable[..., Any] = self.constants.pop("made")
        return made


class _Phrases(ast.NodeTransformer):
    """Reads `side.light`, `seen[kind]`, `power in powers` and `size(powers)` as names."""

    def visit(self, node: ast.AST) -> Any:
        match node:
            case (
                ast.Attribute(ast.Name())
                | ast.Subscript(ast.Name(), ast.Name())
                | ast.Call(ast.Name("size" | "total" | "most" | "least" | "given"), [ast.Name()], [])
            ):
                return ast.Name(ast.unparse(node))
            case ast.Compare(ast.Name(item), [ast.In() | ast.NotIn() as how], [ast.Name(held)]):
                name = ast.Name(f"{item} in {held}")
                return name if isinstance(how, ast.In) else ast.UnaryOp(ast.Not(), name)
            case ast.Call(ast.Name("most"), [ast.Call(ast.Name("ROLL"), [count, sides])], []):
                return ast.BinOp(count, ast.Mult(), sides)
        return self.generic_visit(node)


class Formula:
    """A parsed formula. A fractional result is rounded down, and a condition gives 1 or 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.names: list[str] = []
        self.dice = 0  # how many it holds
        self.width = 1  # how many values it gives, which only a pool can make more
        self.work = len(text)  # a bound on the characters worked through, with each die as one
        self.picks_from_none = False  # it has highest(0, d6), or the like
        if len(text) > limits.FORMULA:
            raise self.refusal(f"is over {limits.FORMULA} characters long. Shorten it.")
        source = DICE.sub(
            lambda m: f"{_ROLL}({int(m[1] or 1)}, {int(m[2])})", text.lower().translate(SYMBOLS)
        )
        try:
            if re.search(r"[0-9]\.[0-9]", source):
                raise _Mistake("holds a decimal. Write it as a division, such as 3 / 2.")
            if re.search(r"[^\w\s()\[\]+\-*/%<>=!,.]|[0-9][^\W\d]", source):
                raise _Mistake
            if re.search(r"(?<![<>=!])=(?![=<>])", source):
                raise _Mistake("has a lone =. Write == to compare.")
            self._tree = _Phrases().visit(ast.parse(" ".join(source.split()), mode="eval").body)
            self._inspect(self._tree, 0)
        except (SyntaxError, ValueError, MemoryError, RecursionError, _Mistake) as error:
            problem = str(error) if isinstance(error, _Mistake) else ""
            raise self.refusal(problem or f"cannot be read. {GRAMMAR}") from None
        self._divisions = len(re.findall("(?<!/)/(?!/)", source))
        self.work += self.dice + FRACTION_WORK * self._divisions

    def refusal(self, problem: str) -> Refusal:
        return Refusal("bad-formula", f"The formula {quoted(self.text)} ", problem)

    def _inspect(self, node: ast.AST, depth: int, *, scoring: bool = False) -> None:
        children = list(ast.iter_child_nodes(node))
        match node:
            case _ if depth > limits.NESTING:
                raise _Mistake(f"nests over {limits.NESTING} deep. Simplify it.")
            case ast.Constant(value=int(number)):
                if number > limits.NUMBER:
                    raise _Mistake(f"holds a number over {limits.NUMBER:,}. Use a smaller one.")
            case ast.Name(id=name):
                children = []
                if scoring and name == FACE:
                    node.id = FACE.upper()  # elsewhere, a track may have a field of that name
                elif name not in _OWN_NAMES and name not in self.names:
                    self.names.append(name)
            case ast.Call(ast.Name(name)) if scoring and name in (_ROLL, *POOLS):
                raise _Mistake(
                    "rolls dice in what a face of a pool scores. Roll those in a step of their own."
                )
            case ast.Call(ast.Name("ROLL"), [ast.Constant(int(count)), ast.Constant(int(sides))], []):
                self.dice, children = self.dice + count, []
                if not (count and self.dice <= limits.DICE and 1 <= sides <= limits.SIDES):
                    raise _Mistake(
                        f"may roll 1 to {limits.DICE} dice in all, of 1 to {limits.SIDES:,} sides."
                    )
            case ast.Call(ast.Name(name)) if name in POOLS:
                children = [self._inspect_pool(node, name, depth)]
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
                if not (len(arguments) > 1 if name in ("min", "max") else len(arguments) == 1):
                    raise _Mistake(
                        f"must give {name} {'two or more values' if name in ('min', 'max') else 'one value'}."
                    )
                children = list(arguments)
            case ast.Call(ast.Name(name)) if name not in (*FUNCTIONS, _ROLL):
                raise _Mistake(
                    f"calls {quoted(name)}, which is no function.{nearest(name, FUNCTIONS)} {GRAMMAR}"
                )
            case _ if not isinstance(node, SHAPES):
                raise _Mistake
        for child in children:
            self._inspect(child, depth + 1, scoring=scoring)

    def _inspect_pool(self, call: ast.Call, name: str, depth: int) -> ast.expr:
        """Checks a call of `pool`, `highest` or `lowest`, and returns its argument for the number of dice."""
        match call.args:
            case [
                count,
                ast.Call(ast.Name("ROLL"), [ast.Constant(1), ast.Constant(int(sides))]),
                *scores,
            ] if 1 <= sides <= limits.SIDES and not call.keywords and (name == "pool" or not scores[1:]):
                pass
            case _:
                scores_too = ", face >= 6" if name == "pool" else ""
                raise _Mistake(
                    f"must give {name} a number of dice and a die, as in {name}(3, d10{scores_too})."
                )
        if scores[1:] and depth:
            raise _Mistake("has a pool with several scores, which must stand alone in a step.")
        for score in scores:
            self._inspect(_column(score)[0], depth + 1, scoring=True)
        self.width, self.dice = max(self.width, len(scores)), self.dice + 1
        self.work += sides * len(self.text) // 8
        self.picks_from_none |= name != "pool" and ast.unparse(count).partition("-")[0] in ("", "0")
        return count

    @property
    def is_condition(self) -> bool:
        tree = self._tree
        return isinstance(tree, ast.Compare) or isinstance(getattr(tree, "op", None), ast.boolop | ast.Not)

    def names_by_use(self, *, as_condition: bool | None) -> tuple[set[str], set[str]]:
        """The names that are asked for a yes or a no, and those that are read as numbers."""
        asked, numbers = set[str](), set[str]()

        def visit(node: ast.AST, is_asked: bool | None) -> None:
            match node:
                case ast.Name(name) if is_asked is not None:
                    (asked if is_asked else numbers).add(name)
                case ast.IfExp(test, body, otherwise):
                    visit(test, True)
                    visit(body, is_asked)
                    visit(otherwise, is_asked)
                case ast.UnaryOp(ast.Not(), operand):
                    visit(operand, True)
                case ast.BoolOp(_, [*first, last]):
                    for value in first:
                        visit(value, True)
                    visit(last, is_asked)
                case _:
                    for child in ast.iter_child_nodes(node):
                        visit(child, False)

        visit(self._tree, as_condition)
        return asked & {*self.names}, numbers & {*self.names}

    def comparison(self) -> tuple[list[Term], str, list[Term]] | None:
        """The two sums of `d20 + save >= 12`, and the sign between them."""
        match self._tree:
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as how], [right]):
                return _terms(left), OPERATORS[type(how)], _terms(right)
        return None

    def check(self, known: Collection[str], *, dice: bool, width: int = 1) -> None:
        """Refuses a name that will have no value, and dice where none can be rolled."""
        for name in self.names:
            if name not in known:
                usable = listing(known) or "no names"
                raise self.refusal(
                    f"does not know {quoted(name)}.{nearest(name, known)} It may use {usable}."
                )
        if self.width != width:
            raise self.refusal(f"gives {counted(self.width, 'value')}, where {width} must stand.")
        if self.dice and not dice:
            raise self.refusal("cannot roll dice here. Use numbers and names.")

    def value(self, names: Mapping[str, int], roll: Roll | None = None, throw: Throw | None = None) -> int:
        """Evaluates the formula. Only the names and dice on the path taken are looked up and rolled."""
        return int(self._function(names, roll, throw))

    @cached_property
    def _function(self) -> Callable[..., Any]:
        source = Source()
        return source.function("names, roll, throw", [f" return {self.python(source)}"])

    def python(self, source: Source, part: ast.expr | None = None) -> str:
        """A Python expression for the formula, or for one `part` of it. A condition gives True or False."""
        node = part or self._tree
        code = self._whole(node, source)
        is_bounded = isinstance(node, (ast.Compare, ast.Name, ast.Constant)) or self.width > 1
        if is_bounded or not any(isinstance(one, ast.BinOp) for one in ast.walk(node)):
            return code
        most = limits.NUMBER
        return f"(n if -{most} <= (n := {code}) <= {most} else {source.constant(self)}.too_large())"

    def _whole(self, node: ast.expr, source: Source) -> str:
        match node:
            case ast.BinOp(top, ast.Div(), bottom):
                return self._written(ast.BinOp(top, ast.FloorDiv(), bottom), source)
        code = self._written(node, source)
        return f"floor({code})" if self._divisions and _divides(node) else code

    def _written(self, node: ast.expr, source: Source) -> str:
        def code(part: ast.expr) -> str:
            return self._written(part, source)

        match node:
            case ast.Constant(int(number)):
                return str(number)
            case ast.Name(name):
                return _OWN_NAMES.get(name) or source.name(name)
            case ast.Call(ast.Name("ROLL"), [ast.Constant(int(count)), ast.Constant(int(sides))]):
                return source.dice(count, sides)
            case ast.Call(ast.Name(name), [dice, ast.Call(_, [_, ast.Constant(int(sides))]), *scores]) if (
                name in POOLS
            ):
                count_code = f"{source.constant(self)}.counted({self._whole(dice, source)})"
                sign = "-" if name == "lowest" else ""
                each = (
                    "".join(f"{sign}{self.python(source, _column(one)[0])}, " for one in scores)
                    or f"{sign}face,"
                )
                table = f"(*[({each}) for face in range(1, {sides + 1})],)"
                best = tuple(name != "pool" or _column(one)[1] for one in scores or [dice])
                thrown = source.throw(count_code, sides, table, best)
                return thrown if scores[1:] else f"({sign}{thrown}[0])"
            case ast.Call(ast.Name("floor"), [value]):
                return self._whole(value, source)
            case ast.Call(ast.Name("ceil"), [ast.BinOp(top, ast.Div(), bottom)]):
                return f"(-{code(ast.BinOp(ast.UnaryOp(ast.USub(), top), ast.FloorDiv(), bottom))})"
            case ast.Call(ast.Name(name), values):
                return f"{name}({', '.join(map(code, values))})"
            case ast.BinOp(left, ast.Div() | ast.FloorDiv() | ast.Mod() as how, right):
                way = "divide({}, {})" if isinstance(how, ast.Div) else f"({{}} {OPERATORS[type(how)]} {{}})"
                return way.format(code(left), f"({code(right)} or {source.constant(self)}.by_zero())")
            case ast.BinOp(left, how, right):
                return f"({code(left)} {OPERATORS[type(how)]} {code(right)})"
            case ast.UnaryOp(sign, value):
                return f"({OPERATORS[type(sign)]}{code(value)})"
            case ast.BoolOp(word, values):
                return f"({OPERATORS[type(word)].join(map(code, values))})"
            case ast.Compare(left, signs, others):
                rest = (f" {OPERATORS[type(s)]} {code(one)}" for s, one in zip(signs, others, strict=True))
                return f"({code(left)}{''.join(rest)})"
        assert isinstance(node, ast.IfExp)
        return f"({code(node.body)} if {code(node.test)} else {code(node.orelse)})"

    # What the written code calls

    def counted(self, dice: int) -> int:
        if dice > limits.DICE:
            raise self.refusal(f"would roll {dice:,} dice here, and the most is {limits.DICE}.")
        return dice

    def by_zero(self) -> NoReturn:
        raise self.refusal(Message("divides by zero here. ", _CHANGE_IT))

    def too_large(self) -> NoReturn:
        raise self.refusal(Message(f"gives a number past {limits.NUMBER:,} here. ", _CHANGE_IT))


def _column(score: ast.expr) -> tuple[ast.expr, bool]:
    """What a face scores, and whether only the best counts, as in `pool(3, d6, highest(face), face == 6)`."""
    match score:
        case ast.Call(ast.Name("highest"), [inner], []):
            return inner, True
    return score, False


def has_dice(node: ast.expr) -> bool:
    return any(isinstance(one, ast.Name) and one.id == _ROLL for one in ast.walk(node))


def _divides(node: ast.expr) -> bool:
    return any(isinstance(one, ast.Div) for one in ast.walk(node))


def _terms(node: ast.expr) -> list[Term]:
    """Splits a sum into its terms. One with fractions is not split, since it is rounded down only once."""
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as how, right) if not _divides(node):
            return [*_terms(left), (1 if isinstance(how, ast.Add) else -1, right)]
    return [(1, node)]
