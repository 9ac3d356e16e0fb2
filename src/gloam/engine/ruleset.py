"""The interface between a rule system and everything else: its settings, its moves and what time does."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

from msgspec import json, structs

from gloam.engine import limits
from gloam.engine.amounts import Deed, span
from gloam.engine.character_rules import C, CharacterRules, S, T
from gloam.engine.clocks import TICKS, Tick
from gloam.engine.dice import Die
from gloam.engine.kinds import Other
from gloam.engine.moves import Move, declared_moves
from gloam.engine.params import Params, overlay, plain_values, struct_params
from gloam.engine.questions import Question
from gloam.engine.refusal import Disallowed, Message, Nonsense, WayOut
from gloam.engine.turn import Turn
from gloam.engine.words import label

if TYPE_CHECKING:
    from gloam.engine.outlook import Outlook


class RuleSet(CharacterRules[S, C, T]):
    """A rule system under given settings. Every method is a pure function of its arguments and those."""

    id: str
    title: str
    summary: str  # one line, for someone choosing a rule set
    usual_play = "sessions"  # the setting `play` of a new campaign
    Settings: type[S]

    @classmethod
    @lru_cache(maxsize=32)
    def from_json(cls, settings: bytes) -> Self:
        """The rules with these stored settings. Callers share one object, and what it has compiled."""
        return cls(json.decode(settings, type=cls.Settings))

    # Settings

    def check_settings(self) -> None:
        """Raises `Nonsense` for settings that contradict each other."""

    def warnings(self) -> list[str]:
        """Sentences for the GM about settings that are valid but may be a mistake."""
        return []

    @property
    def setting_params(self) -> Params:
        return struct_params(self.Settings)

    def setting_values(self) -> dict[str, Any]:
        """Every setting, in the form that `changed` takes."""
        return plain_values(self.settings)

    def changed(self, changes: Mapping[str, object]) -> Self:
        """These rules with some settings changed. Call `checked` once all changes are in."""
        return type(self)(overlay(self.settings, changes))

    def checked(self) -> Self:
        """These rules, or a refusal if they cannot be played. Equal settings are checked only once."""
        return self.from_json(json.encode(self.settings))._checked

    @cached_property
    def _checked(self) -> Self:
        self.check_settings()
        names = [move.name for move in self._moves_in_force]
        for name in names:
            if names.count(name) > 1:
                raise Nonsense(f"There would be two moves called {name}. Give the new one another name.")
        return self

    # Moves

    def list_moves(self) -> Iterable[Move]:
        """The `@move` methods. Extend it with moves that come from the settings, such as deeds."""
        return declared_moves(self)

    @cached_property
    def _moves_in_force(self) -> list[Move]:
        listed = list(self.list_moves())
        taken = {move.name for move in listed if not move.gives_way}
        return [move for move in listed if not (move.gives_way and move.name in taken)]

    @cached_property
    def moves(self) -> dict[str, Move]:
        return {move.name: move for move in self._moves_in_force}

    def move_words(self, *, on_table: bool = False) -> dict[str, Move]:
        """A character's moves, or the table's, under every spelling."""
        return self._move_words[on_table]

    @cached_property
    def _move_words(self) -> dict[bool, dict[str, Move]]:
        words: dict[bool, dict[str, Move]] = {False: {}, True: {}}
        for move in self.moves.values():
            words[move.on_table][move.name] = move
            for alias in move.aliases:
                words[move.on_table].setdefault(alias, move)
        return words

    @cached_property
    def deed_rows(self) -> dict[str, Deed]:
        """The rows of the setting `deeds`, each of which is the move of its name. There may be none."""
        rows = getattr(self.settings, "deeds", None)
        return {key: row for key, row in rows.items() if isinstance(row, Deed)} if type(rows) is dict else {}

    def general_deed(self, name: str, amount: int) -> WayOut | None:
        """Suggests a deed of any size, for an amount that the named deed does not take."""
        deeds = self.deed_rows
        for other, deed in deeds.items():
            low, high = span(deed.amount) or (0, 0)
            if low <= min(1, amount) and high == limits.NUMBER and deed.counts() == deeds[name].counts():
                return WayOut(move=other, argument=f"amount={amount}")
        return None

    def general_deeds(self) -> dict[str, tuple[str, str]]:
        """For each counter that a deed of any size can raise: that move, and its argument for the amount."""
        rows = self.deed_rows.items()
        found = {
            deed.counts() or self.score_name: (name, "amount")
            for name, deed in reversed(rows)
            if span(deed.amount) in ((0, limits.NUMBER), (1, limits.NUMBER))
        }
        # What starts full, such as Hope, is spent and regained, and is not what deeds are worth.
        counts = {self.score_name, *(name for name, param in self.fields.items() if param.default == 0)}
        return {field: move for field, move in found.items() if field in counts}

    def why_not(self, me: Any, move: Move) -> str | None:
        """Why a character (or, for its moves, the table) cannot make a move now, whatever the arguments."""
        return move.needs(me) if move.needs else None

    def unkept(self) -> Collection[str]:
        """The table's fields and moves that are not shown, because another program keeps what they count."""
        return ()

    def is_offered(self, me: C, move: Move) -> bool:
        """Whether a page lists the move. It leaves out those for a part of the game that they lack."""
        return True

    def params_for(self, me: C, move: Move) -> Params:
        """A move's arguments as a form offers them to this character."""
        return move.params

    def after_move(self, turn: Turn[T], move: Move, party: Callable[[], Sequence[Other]]) -> Mapping[int, C]:
        """The table's step of a `do`. Returns those whom it changes. A large party is slow to read."""
        return {}

    def play(self, turn: Turn[T], me: Any, move: Move, arguments: Mapping[str, Any]) -> Any:
        if reason := self.why_not(me, move):
            raise Disallowed(reason)
        move.check_complete(arguments)
        return move.run(turn, me, **arguments)

    # What an interface says and asks

    def called(self, path: str) -> str:
        """The label of a field, or the labels along a setting's path, such as `deeds.lie.amount`."""
        first, *rest = path.split(".")
        move = self.moves.get(rest[0]) if rest and first in ("deeds", "spends", "pips") else None
        parts = [
            move.label if move and not at else self.labels.get(part) or label(part)
            for at, part in enumerate(rest)
        ]
        setting = self.setting_params[first].kind.label if first in self.setting_params else ""
        return ", ".join([setting or self.labels.get(first) or label(first), *parts])

    def labelled(self, message: str) -> Message:
        """Gives each move and field in the message the label of its control."""

        def label_of(way: WayOut) -> str:
            move = self.moves.get(way.move)
            return way.label or (move.label if move else way.field and self.called(way.field))

        parts = Message(message).parts
        return Message(*(p if isinstance(p, str) else structs.replace(p, label=label_of(p)) for p in parts))

    def die(self, why: str, sides: int) -> Die:
        """The die of a stored face, with its labels."""
        return Die(why, sides)

    def rolls_dice(self) -> bool:
        return True

    def cost(self, me: C, move: Move, arguments: Mapping[str, Any]) -> str | None:
        """What a move costs, where the change of the character's counters would not say it all."""
        return None

    def prompts(self, me: C) -> dict[str, str]:
        """Moves that have just come due and are easy to miss, each with the reason. None must be made."""
        return {}

    def pending(self, me: C) -> Question | None:
        """What the character's state leaves their player to decide. A forecast must answer it."""
        return None

    def unanswered(self, turn: Turn[T], me: C) -> C:
        """Finishes a move that stopped at a `pending` question, without an answer."""
        return me

    def question(self, me: C, rolled: Mapping[str, int]) -> Question:
        """Asks how to use `turn.rolled`, by moves that take its keys as arguments. It lapses with time."""
        raise NotImplementedError

    # Time. Each step for a character gets everyone in play, NPCs and the absent too.

    def open_table(self, turn: Turn[T], party: Sequence[Other]) -> Mapping[int, C]:
        """The table's step of `start`. Returns those whom it changes, and must decide no one's stage.

        What it gives stands when an earlier entry is corrected.
        """
        return {}

    def table_given(self, then: T, now: T) -> T:
        """The table after a correction replays a `start`, which gave `then` when it was first played."""
        return then

    def retold(self, me: C, line: str) -> str:
        """Rewords a line of a replayed `start`, since the character's stage may have changed."""
        return line

    def can_be_triggered(self, me: C) -> bool:
        """Whether `start trigger=NAME` may pick this character. `open_table` then finds `turn.picked`."""
        return False

    def start(self, turn: Turn[T], me: C) -> C:
        return me

    def arrive(self, turn: Turn[T], me: C) -> C:
        return me

    def end(self, turn: Turn[T], me: C) -> C:
        return me

    def close_table(self, turn: Turn[T]) -> None:
        """The table's step of `end`, after every character's."""

    def tick(self, turn: Turn[T], me: C, tick: Tick) -> C:
        return me

    def clocks(self) -> tuple[Tick, ...]:
        """The clocks whose ticks can change a character. The table shows no others until they are used."""
        return () if type(self).tick is RuleSet.tick else ("round", "scene", "adventure", "month")

    @property
    def ticks(self) -> Mapping[str, tuple[Tick, ...]]:
        """Every clock that `next` takes, with the ticks that it causes."""
        return TICKS

    def pass_time(self, turn: Turn[T], me: C, ticks: Iterable[Tick]) -> C:
        for tick in ticks:
            me = self.tick(turn, me, tick)
        return me

    # Forecasts and the demo

    def outlook(self) -> "Outlook[S]":
        from gloam.engine.outlook import Outlook

        return Outlook(self)

    def habits(self) -> Mapping[str, Sequence[Mapping[str, int]]]:
        """Ready-made habits by name: saintly, careful, reckless and cruel.

        Each step of one weighs moves as they are typed after a name. The empty text does nothing.
        """
        return {}

    def demo(self) -> str:
        """A script that plays a sample party. It must run whatever Gloam rolls."""
        return ""


AnyRules = RuleSet[Any, Any, Any]
