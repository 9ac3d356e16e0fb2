"""The half of `RuleSet` that makes, edits and describes characters. It knows nothing of moves."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from msgspec import structs

from gloam.engine import state
from gloam.engine.display import Chart, Distance, Meter, Pile, Stage
from gloam.engine.kinds import Number, Other
from gloam.engine.params import Params, plain_values, struct_params
from gloam.engine.turn import Turn
from gloam.engine.words import label

S = TypeVar("S", bound=state.Settings)
C = TypeVar("C", bound=state.Character)
T = TypeVar("T", bound=state.Table)


class CharacterRules(Generic[S, C, T]):
    score_name: str  # the JSON key under which forecasts give the mean of `score`
    stages: Sequence[Stage]  # from the lightest to the darkest
    Character: type[C]
    Table: type[T]
    in_effects: Sequence[str] = ()  # fields, stored or derived, that the stage or `effects` tell already

    def __init__(self, settings: S) -> None:
        self.settings = settings

    # Making and editing

    @property
    def fields(self) -> Params:
        """The fields that `set` takes."""
        return struct_params(self.Character)

    @property
    def add_fields(self) -> Params:
        """The fields that `add` takes."""
        return self.fields

    def deciding_fields(self, me: C) -> Sequence[str]:
        """The numbers that decide this character's stage. An import names those that a file lacks."""
        return ()

    def maximums(self) -> Mapping[str, str]:
        """The numbers that a sheet may write as `48/60`, each with the field for its maximum, or ""."""
        return {self.score_name: ""}

    def bounds(self, me: C, field: str) -> tuple[int, int]:
        """The least and the most that this character's field may be."""
        kind = self.fields[field].kind
        return (kind.low, kind.high) if isinstance(kind, Number) else (0, 0)

    def veiled_defaults(self) -> dict[str, Any]:
        """The fields that a secret `start` keeps from players, with their ordinary values."""
        return {name: one.default for name, one in struct_params(self.Character).items() if one.kind.veiled}

    def create(self, values: Mapping[str, Any]) -> C:
        """A character from the values given to `add`. It rolls nothing and grants nothing."""
        return self.settle(self.Character(**values))

    def edit(self, me: C, values: Mapping[str, Any]) -> C:
        return self.settle(structs.replace(me, **values))

    def edit_by_hand(self, me: C, values: Mapping[str, Any], shifted: Collection[str]) -> C:
        """Like `edit`, but also told which fields were `shifted` by a plus or a minus."""
        return self.edit(me, values)

    def after_edit(
        self, turn: Turn[T], fields: Collection[str], party: Callable[[], Sequence[Other]]
    ) -> None:
        """Says what a `set` of these fields means for the party. It changes nothing."""

    def join(self, me: C) -> C:
        """Adjusts a character who is added while a game session is under way."""
        return me

    def shifted(self, me: C, field: str, by: int) -> dict[str, Any]:
        """The values that `set field+=by` stands for."""
        return {field: (getattr(me, field) or 0) + by}

    def new_names(self, old: Any) -> Mapping[str, str]:
        """Maps each field that has been renamed since the `old` rules to its new name."""
        return {}

    def carried_over(self, me: Any, old: Any) -> C:
        """Converts a character of the `old` rules to these. The caller then calls `settle`."""
        return state.recast(me, self.Character)

    def settle(self, me: C) -> C:
        """Brings stored flags in line with the numbers after `add`, `set` or new settings, or refuses."""
        return me

    # Where they stand

    def stage(self, me: C) -> str | None:
        raise NotImplementedError

    def score(self, me: C) -> int:
        """The one number that charts and forecasts follow."""
        raise NotImplementedError

    def derived(self, me: C) -> dict[str, Any]:
        """Fields that are worked out, besides `stage`."""
        return {}

    def sheet(self, me: C) -> dict[str, Any]:
        """Every field, as `show --json` gives it."""
        return {"stage": self.stage(me), **plain_values(me), **self.derived(me)}

    # What an interface draws

    @cached_property
    def labels(self) -> Mapping[str, str]:
        """Each field's label. A field that is not drawn has an empty one."""
        declared = {**struct_params(self.Table), **self.fields}
        called = {name: param.kind.label or label(name) for name, param in declared.items()}
        return dict.fromkeys(self.in_effects, "") | called

    def editable(self, me: C) -> dict[str, Any]:
        """The fields that a form shows, each with the value that `set` would take alone to keep it."""
        return {name: value for name, value in self.sheet(me).items() if name in self.fields}

    def meter(self, me: C) -> Meter | None:
        raise NotImplementedError

    def counters(self, me: C) -> list[str]:
        """The fields shown up front, with plus and minus. Override it to leave out those not in use."""
        return [name for name, param in self.fields.items() if param.kind.counter]

    def distances(self, me: C) -> list[Distance]:
        return []

    def effects(self, me: C) -> list[str]:
        return []

    def announced_effects(self, me: C) -> list[str]:
        """The effects that are said to begin and end. Override it to leave out running tallies."""
        return self.effects(me)

    def own_effects(self, me: C) -> list[str]:
        """The effects that give no number away. The player sees them even under `players_see=stages`."""
        return []

    def tags(self, me: C) -> tuple[str, ...]:
        """What a move's `Tag` argument may name, such as the character's emotions."""
        return ()

    def is_setback(self, me: C, ended: C) -> bool:
        """Whether `end` has cost score that a player is to be warned of, though their stage may stay."""
        return False

    def reminders(self, me: C) -> list[str]:
        """What the GM has yet to fill in or decide."""
        return []

    def unsettled(self, me: C) -> list[str]:
        """The fields that are not 0 now, and that the closing roll will return to 0."""
        return []

    def piles(self, table: T) -> list[Pile]:
        return []

    def charts(self, table: T, party: Sequence[Other]) -> list[Chart]:
        """Charts of what the party holds between its members, such as Obligation."""
        return []
