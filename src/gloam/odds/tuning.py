"""Searching house rules for those under which some wishes come true."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from math import prod
from typing import Any

from msgspec import Struct, structs

from gloam.engine.kinds import dotted_pairs, spelled
from gloam.engine.lines import read_character
from gloam.engine.outlook import Party
from gloam.engine.refusal import Misuse, Refusal, TooMuch, quoted, refused_within
from gloam.engine.ruleset import AnyRules
from gloam.engine.state import recast
from gloam.engine.words import counted, listing
from gloam.odds import limits
from gloam.odds.chain import START, Chain
from gloam.odds.habits import ready_made
from gloam.odds.method import FEWEST_RUNS, Method, Sample
from gloam.odds.reaching import chances_within
from gloam.odds.report import Sampled
from gloam.odds.session_plan import NO_PARTY
from gloam.odds.stepping import NUMPY_PAYS
from gloam.odds.subject import Subject, stage_named
from gloam.odds.wishes import Value, Wish, nested, present, values_around
from gloam.odds.wording import percent

USUAL_SETTINGS = 2  # that are varied when none is named
PRODUCTS_A_SESSION = 3_000  # in a usual chain, to judge whether NumPy will pay

Settings = dict[str, Value]


class Candidate(Struct, frozen=True):
    settings: Settings
    chances: list[float]  # one for each wish
    meets: bool


class Skipped(Struct, frozen=True):
    settings: Settings
    why: str


class Tuning(Struct, frozen=True, kw_only=True):
    """The JSON of `gloam tune`."""

    ok: bool = True
    wishes: list[str]
    varied: dict[str, list[Value]]
    now: dict[str, Value | None]
    candidates: list[Candidate]  # the best first
    skipped: list[Skipped]  # whose settings contradict each other
    in_the_way: list[int]  # the places of wishes, from 0, if no candidate meets them all
    verdict: str
    simulated: Sampled | None


@contextmanager
def _unless_refused() -> Iterator[None]:
    """Ignores a refusal, unless it is for size and so calls for an estimate."""
    try:
        yield
    except limits.TooManyStates:
        raise
    except Refusal:
        pass


class _Search:
    def __init__(self, rules: AnyRules, wishes: Sequence[Wish], party: Party) -> None:
        self.rules, self.wishes, self.party = rules, wishes, party
        self.work = 0
        self.sampled: Sampled | None = None  # None while chances are counted
        self._latest: dict[int, Chain] = {}  # by the place of its wish

    def moves(self) -> int:
        """The moves that one future of every wish plays."""
        return sum(wish.within * self.subject(self.rules, wish).plan().moves for wish in self.wishes)

    def _estimates(self, rules: AnyRules, wish: Wish) -> tuple[float, float]:
        """The chance of ending a game session in the stage, and of being in it at any point."""
        from gloam.odds.simulation import arrivals

        assert self.sampled
        plan = self.subject(rules, wish).plan()
        ended, reached = arrivals([plan], wish.stage, wish.within, self.sampled, limits.unwatched)
        return ended[-1], reached[-1]

    def subject(self, rules: AnyRules, wish: Wish) -> Subject:
        who = Subject(rules=rules, rules_name="", me=_newcomer(rules, wish.character), party=self.party)
        return who.following(wish.given or wish.habits)

    def chances(self, alike: Sequence[AnyRules], *, plain: bool) -> list[list[float]]:
        """The chance of each wish under each of some rules that differ only in how a character starts."""
        if self.sampled:
            return [[self._estimates(rules, wish)[wish.midway] for wish in self.wishes] for rules in alike]
        found = [[0.0] * len(self.wishes) for _ in alike]
        chains: list[Chain] = []
        # Those with the same ready-made habits all play under the first one's rules.
        usual = alike[0].habits() if alike[1:] else None
        models = [*alike[:1], *(alike[0] if rules.habits() == usual else rules for rules in alike[1:])]
        for place, wish in enumerate(self.wishes):
            sharing: dict[Chain, dict[int, Any]] = {}
            subjects = {model: self.subject(model, wish) for model in set(models)}
            for number, (rules, model) in enumerate(zip(alike, models, strict=True)):
                who = subjects[model]
                if rules is not model:
                    who = structs.replace(who, me=recast(_newcomer(rules, wish.character), model.Character))
                chain = next((one for one in chains if one.plan.suits(who.habits, who.me)), None)
                if chain is None:
                    chain = self._latest[place] = Chain(who.plan(), previous=self._latest.get(place))
                    chains.append(chain)
                sharing.setdefault(chain, {})[number] = recast(who.me, chain.plan.rules.Character)
            for chain, states in sharing.items():
                before = chain.effort.spent
                with chain.naming_fields():
                    chances = chances_within(chain, [*states.values()], wish, plain=plain)
                self.work += chain.effort.spent - before
                for number, chance in zip(states, chances, strict=True):
                    found[number][place] = chance
        return found

    def passes_through(self, wish: Wish) -> bool:
        """Whether, under the rules in force, the character goes through the stage within a game session."""
        with _unless_refused():
            chain = Chain(self.subject(self.rules, wish).plan())
            if self.sampled:
                ended, reached = self._estimates(self.rules, wish)
                return reached > ended and chain.stages[START] != wish.stage
            chances_within(chain, [chain.plan.me], wish, plain=True)
            return chain.visitors[wish.stage] != chain.members[wish.stage]
        return False

    def usual_settings(self, progress: limits.Progress) -> dict[str, list[Value]]:
        """The first of the rule set's suggestions that move some wish's chance."""
        uses = [use for wish in self.wishes for use in self.subject(self.rules, wish).plan().uses]
        paths = dict.fromkeys(self.rules.outlook().worth_tuning(uses))
        tries = {path: values for path in paths if (values := values_around(self.rules, path))[1:]}
        if not tries:
            raise Misuse("These rules have no plain number to vary. Name a setting, and values to try.")
        chosen = {}
        for path, values in tries.items():
            progress(0, 1)
            if self._matters(path, values):
                chosen[path] = values
            if len(chosen) == USUAL_SETTINGS:
                break
        return chosen or dict([*tries.items()][:USUAL_SETTINGS])

    def _allowed(self, path: str, values: list[Value]) -> Iterator[AnyRules]:
        for value in values:
            with suppress(Refusal):
                yield self.rules.changed(nested({path: value})).checked()

    def _matters(self, path: str, values: list[Value]) -> bool:
        """Whether the lowest and the highest value that the rules allow give different chances."""
        ends = [next(self._allowed(path, order), None) for order in (values, values[::-1])]
        if not (allowed := [rules for rules in ends if rules]):
            return False
        with _unless_refused():
            low, high = (self.chances([rules], plain=True)[0] for rules in allowed)
            return any(abs(one - other) > 1e-6 for one, other in zip(low, high, strict=True))
        return False


class TuningRequest(Method, frozen=True):
    rules: AnyRules
    wishes: Sequence[Wish]
    varied: Mapping[str, list[Value]]  # if empty, the search chooses
    party: Party = NO_PARTY

    def run(self, progress: limits.Progress = limits.unwatched) -> Tuning:
        return self.answer(partial(self._search, progress))

    def _search(self, progress: limits.Progress, sample: Sample | None) -> Tuning:
        """Counts every candidate exactly, or else estimates them all with the same dice."""
        rules, wishes, varied = self.rules, self.wishes, self.varied
        if not 0 < len(wishes) <= limits.WISHES:
            raise (TooMuch if wishes else Misuse)(f"Give from 1 to {limits.WISHES} wishes.")
        if (count := prod(map(len, varied.values()))) > limits.CANDIDATES:
            raise TooMuch(f"That is {count:,} candidates, and the most is {limits.CANDIDATES:,}. Vary less.")
        wishes = [structs.replace(wish, stage=stage_named(rules, wish.stage)) for wish in wishes]
        search = _Search(rules, wishes, self.party)
        for wish in wishes:
            if not wish.given:
                ready_made(rules, wish.habits)  # a misspelt name is no candidate's fault
        for path, values in varied.items():
            for value in values:
                rules.changed(nested({path: value}))  # a value that no rules could have is a typing mistake
        search.sampled = sample and Sampled.of(2 * FEWEST_RUNS, sample(1).seed)  # enough to see what matters
        varied = varied or search.usual_settings(progress)
        if sample:
            search.sampled = sample(moves := search.moves() * prod(map(len, varied.values())))
            if search.sampled.runs * moves > limits.SIMULATED:
                raise TooMuch("That search would take minutes. Vary less, or wish for fewer game sessions.")
        found, skipped = _try_all(search, varied, progress)
        # A wish about a stage that no game session ends in can only mean passing through it.
        meant = [
            wish
            if wish.midway or any(one.chances[at] for one in found) or not search.passes_through(wish)
            else structs.replace(wish, midway=True)
            for at, wish in enumerate(wishes)
        ]
        if meant != wishes:
            return structs.replace(self, wishes=meant)._search(progress, sample)
        now = {path: present(rules, path)[0] for path in varied}
        # Rounded, so that the last digits of two equal chances do not outrank a smaller change.
        found.sort(key=lambda one: (not one.meets, round(miss(wishes, one), 9), _change(one.settings, now)))
        in_the_way, verdict = _verdict(wishes, found)
        return Tuning(
            wishes=[*map(str, wishes)],
            varied=dict(varied),
            now=now,
            candidates=found,
            skipped=skipped,
            in_the_way=in_the_way,
            verdict=verdict + _new_characters_only(rules, found[0].settings, now),
            simulated=search.sampled,
        )


def _try_all(
    search: _Search, varied: Mapping[str, list[Value]], progress: limits.Progress
) -> tuple[list[Candidate], list[Skipped]]:
    wishes, only_creates = search.wishes, search.rules.outlook().only_creates
    groups: dict[tuple[str, ...], list[Settings]] = {}
    for values in product(*varied.values()):
        settings = dict(zip(varied, values, strict=True))
        played = tuple(
            spelled(value) for path, value in settings.items() if search.sampled or not only_creates(path)
        )
        groups.setdefault(played, []).append(settings)
    plain = len(groups) * sum(wish.within for wish in wishes) * PRODUCTS_A_SESSION < NUMPY_PAYS
    found, refused, search.work = list[Candidate](), list[tuple[Settings, Refusal]](), 0
    for done, group in enumerate(groups.values(), 1):
        built: list[tuple[Settings, AnyRules]] = []
        for settings in group:
            changes = nested(settings)
            try:
                rules = search.rules.changed(changes)
                if built:
                    rules.check_settings()  # its moves are those of the first, which is checked in full
                built.append((settings, _check_start(rules if built else rules.checked(), settings)))
            except Refusal as refusal:
                refused.append((settings, refusal))
        # If the group is refused, its candidates are tried singly, since only one may be to blame.
        batches = [built]
        for batch in batches:
            try:
                chances = search.chances([rules for _, rules in batch], plain=plain)
            except limits.TooManyStates:
                raise
            except Refusal as refusal:
                if batch[1:] and not isinstance(refusal, TooMuch):
                    batches += [[one] for one in batch]
                else:
                    refused += [(settings, refusal) for settings, _ in batch]
                continue
            for (settings, _), each in zip(batch, chances, strict=True):
                found.append(Candidate(settings, each, all(map(Wish.is_met, wishes, each))))
        if search.work > limits.QUICK_WORK and search.work * len(groups) / done > limits.SEARCH_WORK:
            raise limits.TooManyStates(way_out="Vary less")
        progress(done, len(groups))
    if not found:
        with refused_within(f"No candidate can be tried. With {quoted(in_words(refused[0][0]))}"):
            raise refused[0][1]
    return found, [Skipped(settings, refusal.message) for settings, refusal in refused]


def _newcomer(rules: AnyRules, fields: Sequence[str] = ()) -> Any:
    return read_character(rules, fields or rules.outlook().newcomer())


def _check_start(rules: AnyRules, settings: Settings) -> AnyRules:
    """Refuses a start that is off its scale. A track would move it, and so play another candidate."""
    for path in filter(rules.outlook().only_creates, settings):
        for field in {*path.split(".")[1:2]} & rules.fields.keys():
            begins = getattr(_newcomer(rules), field)
            if isinstance(settings[path], int) and begins != settings[path]:
                raise Refusal("bad-settings", f"{rules.called(field)} cannot begin at {settings[path]}.")
    return rules


def _new_characters_only(rules: AnyRules, best: Settings, now: Mapping[str, Value | None]) -> str:
    changed = [path for path in best if best[path] != now[path] and rules.outlook().only_creates(path)]
    named = listing(f"“{rules.called(path)}”" for path in changed)
    return (
        f" The first changes {named} for new characters only. Those in play stay as they are."
        if named
        else ""
    )


def in_words(settings: Settings) -> str:
    return " ".join(dotted_pairs(settings))


def miss(wishes: Sequence[Wish], candidate: Candidate) -> float:
    return sum(map(Wish.miss, wishes, candidate.chances))


def _change(settings: Settings, now: Mapping[str, Value | None]) -> float:
    """Each number's change as a share of what it is now. Any other change counts as 1."""
    return sum(
        abs(value - held) / max(1, abs(held))
        if isinstance(value, int) and isinstance(held := now[path], int)
        else value != now[path]
        for path, value in settings.items()
    )


def _verdict(wishes: Sequence[Wish], ranked: Sequence[Candidate]) -> tuple[list[int], str]:
    if meeting := sum(one.meets for one in ranked):
        verb = "meets" if meeting == 1 else "meet"
        what = "every wish" if wishes[1:] else "the wish"
        return [], f"{meeting:,} of {counted(len(ranked), 'candidate')} {verb} {what}."
    nearest = [min((one.chances[at] for one in ranked), key=wish.miss) for at, wish in enumerate(wishes)]
    if never := [at for at, wish in enumerate(wishes) if not wish.is_met(nearest[at])]:
        said = (
            f"No candidate meets “{wishes[at]}”: the nearest gives {percent(nearest[at])}." for at in never
        )
        return never, " ".join([*said, "Ease that, or vary something else."])
    # The candidate that meets the most wishes shows the fewest that must be eased.
    best = min(ranked, key=lambda one: -sum(map(Wish.is_met, wishes, one.chances)))
    missed = [at for at, wish in enumerate(wishes) if not wish.is_met(best.chances[at])]
    named = listing(f"“{wishes[at]}” ({percent(best.chances[at])} at best)" for at in missed)
    return missed, f"Each wish can be met, but not all at once. With the others met, {named} is in the way."
