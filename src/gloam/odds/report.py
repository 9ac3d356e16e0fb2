"""What a forecast gives back. These shapes are the JSON of `gloam odds`."""

from math import sqrt
from typing import Literal

from msgspec import Struct, json

from gloam.engine.display import Band, Stage
from gloam.engine.outlook import BreakEven
from gloam.odds.habits import Habits

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
NINETEEN_IN_TWENTY = 1.96  # standard errors
SLACK = 1e-12  # so that rounding cannot move a quantile that falls exactly between two scores


class Spread(Struct, frozen=True, gc=False):
    """Percentiles of the score: each is the lowest score with that chance of it or less."""

    p5: int
    p25: int
    p50: int
    p75: int
    p95: int


class Session(Struct, frozen=True, omit_defaults=True, gc=False):
    """After the `session`-th game session from now. A stage left out has chance 0."""

    session: int
    stage: dict[str, float]
    ever: dict[str, float]  # that some game session so far has ended in the stage
    reached: dict[str, float]  # that the character has been in it at any point, from now on
    mean: dict[str, float]
    spread: Spread
    mean_error: float | None = None  # of a simulation, 19 times in 20


class Wait(Struct, frozen=True):
    """Game sessions until one first ends in a stage. For the present stage that is 0."""

    median: int | None  # None if even odds never come, or come too late to count
    mean: float | None  # None unless `comes` is `surely`
    comes: Literal["surely", "maybe", "never", "unknown"]
    mean_error: float | None = None
    looked: int | None = None  # if no way to the stage was found, how many game sessions were searched
    midway: bool = False  # no game session was found to end in it, so this is the wait to pass through it


class Sampled(Struct, frozen=True, omit_defaults=True):
    """A simulation: how many futures are played, and the seed of their dice."""

    runs: int
    seed: int
    error: float  # each chance is within this of the truth, 19 times in 20
    why: str = ""  # why it could not be counted, or empty if an estimate was asked for

    @classmethod
    def of(cls, runs: int, seed: int, why: str = "") -> "Sampled":
        return cls(runs, seed, NINETEEN_IN_TWENTY * 0.5 / sqrt(runs), why)  # it is largest at even odds


class Course(Struct, frozen=True, kw_only=True):
    """The forecast under one set of rules and habits."""

    rules: str
    sessions: list[Session]
    mean_sessions: float | None  # until the stage that was asked about
    waits: dict[str, Wait]
    break_even: BreakEven | None
    assumed: list[str]
    habits: Habits
    skipped: list[str] = []  # moves of the habits that these rules lack


class Past(Struct, frozen=True):
    """How a character stood after a game session that was played."""

    session: int
    score: int
    stage: str


class Report(Course, frozen=True, kw_only=True):
    ok: bool = True
    name: str | None  # None for the character of a file of habits
    label: str  # what the score is called
    stages: list[Stage]
    bands: list[Band]  # the scale as the character's meter has it now
    now: Past
    under_way: bool  # the first game session forecast is the one in progress, `now.session`
    history: list[Past]
    until: str | None
    simulated: Sampled | None
    versus: list[Course]

    def courses(self) -> list[Course]:
        return [self, *self.versus]

    def number(self, session: int) -> int:
        """The campaign's number for a game session of the forecast."""
        return self.now.session + session - self.under_way


def as_json(report: object) -> str:
    return json.encode(report, enc_hook=str).decode() + "\n"  # msgspec takes no `Message` for a string
