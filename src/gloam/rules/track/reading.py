"""Compiling the names of a move's arguments to Python that reads the given arguments, `a`."""

from gloam.engine.kinds import Flag, Number, Text
from gloam.engine.params import Param
from gloam.rules.track.arguments import DiceAmount, Words, most
from gloam.rules.track.kinds import AFTER_A_MOVE
from gloam.rules.track.names import Names, Phrase
from gloam.rules.track.questions import question_params
from gloam.rules.track.sheet import Sheet


def _is_dice(param: Param, name: str) -> bool:
    """Of an argument in two parts, only each part is dice."""
    return isinstance(param.kind, DiceAmount) and (name != param.name or not param.kind.parts)


class Reading(Names):
    """`roll` is empty for the move's own steps, and `move` for a roll that follows none."""

    def __init__(self, sheet: Sheet, move: str, roll: str) -> None:
        super().__init__(s := sheet.s, sheet.every, sheet.worked_out)
        self.sheet, self.move, self.roll = sheet, move, roll
        self.event = s.all_rolls[roll].on if roll else ""
        own = s.arguments(s.moves[move]) if move else []
        self.own = {name: one for one in own for name in (one.name, *one.kind.parts)}
        # A roll may read any move's arguments, and finds nothing in those that this move does not take.
        foreign = s.all_arguments if self.event in AFTER_A_MOVE else ()
        self._params: dict[str, list[Param]] = {}
        for one in (*own, *foreign, *question_params(s).values()):
            for name in (name for name in (one.name, *one.kind.parts) if name not in self.known):
                self._params.setdefault(name, []).append(one)
        self.variables: dict[str, str] = {}  # the steps' own values, which go before arguments
        self.mentions: list[str] = []  # the values and arguments read so far
        self.label = "''"  # code for what the dice being written are called

    def candidates(self) -> list[str]:
        return [*self.known, *self._params, *self.variables]

    def param(self, name: str) -> Param | None:
        return self._params[name][0] if name in self._params and name not in self.variables else None

    def outlasts(self, name: str) -> bool:
        """Whether a step that sets this name changes more than a value of its own."""
        is_own = name in self.own and not self.roll
        return name in self.s.taken or is_own or bool(self.s.fields_named(self.param(name)))

    def choices(self, name: str) -> tuple[str, ...]:
        param = self.param(name)
        return param.kind.options if param and isinstance(param.kind, Words) else super().choices(name)

    def is_never_zero(self, name: str) -> bool:
        """An argument is 0 when it is left out, or when a roll follows a move that lacks it."""
        if not (param := self.param(name)):
            return name not in self.variables and super().is_never_zero(name)
        is_given = not (self.roll or param.default is None or self.s.fields_named(param))
        own = self.own.get(name)
        return bool(is_given and own and isinstance(own.kind, Words) and all(own.kind.worth().values()))

    def is_text(self, name: str) -> bool:
        return bool(self.param(name)) and all(type(one.kind) is Text for one in self._params[name])

    def is_dice(self, name: str) -> bool:
        param = self.param(name)
        return param is not None and _is_dice(param, name)

    def given(self, param: Param, otherwise: str = "") -> str:
        """Code for the value that was typed for an argument."""
        self.mentions.append(param.name)
        key = self.constant(param.name)
        if self.own.get(param.name) is param and param.default is not None:
            return f"a[{key}]"
        return f"(a.get({key}) or {otherwise})" if otherwise else f"a.get({key})"

    def text(self, name: str) -> str | None:
        if (param := self.param(name)) and isinstance(param.kind, Text | Words):
            return self.given(param, "''")
        return super().text(name)

    def word(self, name: str) -> str | None:
        param = self.param(name)
        if param and (fields := self.s.fields_named(param)):
            labels = {word: self.s.label_of(field) for word, field in fields.items()}
            return f"{self.constant(labels)}.get({self.given(param)})"
        return self.given(param) if param and param.kind.parts and name == param.name else super().word(name)

    def read(self, phrase: Phrase) -> str | None:
        for param in self._params.get(phrase.name, ()):
            if code := self._argument(param, phrase):
                own = self.own.get(phrase.name)
                if own is None and phrase == Phrase(phrase.name):  # a deed's amount may stand in for it
                    return f"a.get({self.constant('+' + phrase.name)}, {code})"
                return code if own in (None, param) else "0"
        return super().read(phrase)

    def _argument(self, param: Param, phrase: Phrase) -> str | None:
        kind, (name, call, word, key) = param.kind, phrase
        if call == "given":
            return f"({self.given(param)} is not None)"
        if key or (word and not isinstance(kind, Words)):
            return None
        if self.roll and not self.s.strict and isinstance(kind, DiceAmount | Text):
            return "0"  # in Gloam 1.1.0, a roll read only numbers, flags and choices
        if _is_dice(param, name) and call in ("", "most"):
            text = self.given(param, "'0/0'" if kind.parts else "'0'")
            text += f".split('/')[{kind.parts.index(name)}]" if kind.parts else ""
            rolled = f"run.amount({self.constant(name)}, {text}, {self.label})"
            return self.call(most, text) if call else rolled
        if call:
            return None
        if not word and (fields := self.s.fields_named(param)):
            ways = {self.constant(one): Names.read(self, Phrase(field)) for one, field in fields.items()}
            choices = (f"{code} if {self.given(param)} == {one} else " for one, code in ways.items())
            return f"({''.join(choices)}0)"
        if isinstance(kind, Words):
            return self.chosen(self.given(param), kind, word)
        if isinstance(kind, Text):
            return f"(not not {self.given(param)})"
        return self.given(param, "0") if isinstance(kind, Number | Flag) else None
