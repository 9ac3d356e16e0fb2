"""The campaign's time. Rules never read these numbers: a cap is a flag that a tick clears."""

from typing import Annotated

from msgspec import Struct, structs

from gloam.engine.kinds import Number

Tick = str
"""round, scene, adventure, day, month, or a clock of the rule set's own."""

TICKS: dict[str, tuple[Tick, ...]] = {
    "round": ("round",),
    "scene": ("scene", "round"),
    "adventure": ("adventure", "scene", "round"),
    "day": ("day",),
    "month": ("month",),
    "year": ("month",) * 12,
}
"""The ticks that each `next` causes, in order."""


class Clock(Struct, frozen=True):
    session: Annotated[int, Number("the number of the latest game session")] = 0
    in_session: bool = False
    veiled: bool = False  # this game session was started in secret
    adventure: Annotated[int, Number("the adventure's number", 1)] = 1
    scene: Annotated[int, Number("the scene's number", 1)] = 1
    round: Annotated[int, Number("the round's number within the scene")] = 1
    month: Annotated[int, Number("the month's number, counted from the campaign's first", 1)] = 1
    day: Annotated[int, Number("the day's number, which moves no other clock", 1)] = 1

    @property
    def ended(self) -> int:
        return self.session - self.in_session

    def after(self, ticks: tuple[Tick, ...]) -> "Clock":
        clock = structs.replace(self, round=0) if "scene" in ticks else self
        return structs.replace(clock, **{tick: getattr(clock, tick) + ticks.count(tick) for tick in ticks})
