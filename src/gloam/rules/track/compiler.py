"""Checking the steps of one move or roll whole, and writing them as Python.

A procedure is written out wherever it is called, so it shares its caller's values, and cannot loop.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from gloam.engine.amounts import formula
from gloam.engine.refusal import Disallowed, Message, Refusal, TooMuch, WayOut, quoted
from gloam.engine.words import label
from gloam.rules.track import changes, keys, values
from gloam.rules.track.kinds import AFTER_A_MOVE, WITHOUT_DICE, among, wrong
from gloam.rules.track.sheet import Sheet
from gloam.rules.track.steps import Action, Step
from gloam.rules.track.tables import first_free, row_for, rows_of
from gloam.rules.track.writer import SHOWN, Writer

DEEPEST = 5  # procedures and tables, one within another
MOST_STEPS = 10_000  # in a whole track, with each procedure counted wherever it is called
REROLLS = 10  # on a table, after which the next free result is taken
FOLLOWS = {"else if": ("if", "else if"), "else": ("if", "else if"), "answer": ("ask", "answer")}


class Compiler(Writer):
    """`count` is how many steps the track's other moves and rolls have, for the limit on them all."""

    def __init__(
        self, sheet: Sheet, move: str, roll: str, way: int, count: int = 0, ignored: Collection[str] = ()
    ) -> None:
        super().__init__(sheet, move, roll, way)
        self.count, self.ignored = count, ignored
        self.tables: list[tuple[str, str]] = []  # each that is looked up, with the formula
        self.calls: list[str] = []
        self._within: list[str] = []
        self._has_stopped = self._is_for_others = False
        self._exits: list[set[str]] = []  # the scope at each `stop` of the steps being written
        self._tests: list[Action] = []
        self._to_the_end(keys.roll_steps(self.s, roll) if roll else keys.move_steps(self.s, move))

    def _to_the_end(self, steps: Iterable[Step]) -> None:
        self._stoppable(steps)
        self.mark()
        self.emit("return me")

    def _stoppable(self, steps: Iterable[Step]) -> None:
        held, self._exits = self._exits, []
        with self.block("while True:"):
            self._steps(steps)
            self._stop()
        self._join(self._exits)
        self._exits = held

    def _stop(self) -> None:
        self._exits += [] if self._has_stopped else [self.scope]
        self.emit("break")
        self._has_stopped = self.s.strict

    def _join(self, scopes: list[set[str]]) -> None:
        """After branches meet again, only the values that all of them set are in scope."""
        self._has_stopped = not scopes
        self.scope = set.intersection(*scopes) if scopes else set()
        self.scope.update(() if self.s.strict else self.variables)

    @contextmanager
    def _at(self, step: Step) -> Iterator[None]:
        """Names the step in any refusal."""
        held, self.step = self.step, step
        self.is_in_steps |= step.path == f"rolls.{self.roll}.steps"
        try:
            yield
        except Refusal as refusal:
            if step.path and "step" not in refusal.details:
                place = Message(WayOut(field=step.path), f", in {quoted(step.line)}" if step.line else "")
                refusal.within(place, step=step.line)
            raise
        self.step = held

    @contextmanager
    def _calling(self, path: str) -> Iterator[None]:
        if path in self._within or len(self._within) == DEEPEST:
            cause = "within itself" if path in self._within else f"more than {DEEPEST} deep"
            raise wrong(f"It calls {path} {cause}, and steps cannot loop. Write each turn out.")
        self._within.append(path)
        self.calls.append(path)
        yield
        self._within.pop()

    def _steps(self, steps: Iterable[Step]) -> None:
        chains: list[list[Step]] = []
        for step in steps:
            if step.opening not in FOLLOWS:
                chains.append([step])
            elif chains and chains[-1][-1].opening in FOLLOWS[step.opening]:
                chains[-1].append(step)
            else:
                with self._at(step):
                    raise wrong(f"This follows no `{FOLLOWS[step.opening][0]}`. Put it straight after one.")
        for first, *rest in chains:
            with self._at(first):
                if self._has_stopped and first.line:
                    raise wrong("It can never be reached, since every way stops before it. Move it up.")
                if first.opening == "ask":
                    self._ask(first, rest)
                elif first.opening:
                    self._branches([first, *rest])
                else:
                    self._actions(first.actions)

    def _branches(self, steps: list[Step]) -> None:
        before, after = set(self.scope), list[set[str]]()
        for place, step in enumerate(steps):
            self.scope, self._has_stopped = set(before), False
            with self._at(step):
                keyword = "elif" if place else "if"
                opening = f"{keyword} {self._condition(step.condition)}:" if step.condition else "else:"
                with self.block(opening):
                    self._actions((*self._reason(step), *step.actions))
            after += [] if self._has_stopped else [self.scope]
        self._join([*after, *([before] if steps[-1].condition else [])])

    def _condition(self, text: str) -> str:
        self.flush()
        self.why, self.label = (self.roll or self.move).replace("_", " "), self.constant(self.title)
        code = self.condition(self.formula(text))
        self.check_uses(text, as_condition=True)
        if not self.may_roll(text):
            return code
        with self.wording():
            against = self.words(values.against(self, formula(text).names))
        return f"show.decided({code}, {self.label}, {against})" if self.way == SHOWN else code

    def _reason(self, step: Step) -> Iterator[Action]:
        """Why a stage is entered, for a line that has no words of its own."""
        verbs = {action.verb for action in step.actions}
        if "enter" in verbs and not verbs & {"say", "explain", "if"} and step.line and step.condition:
            parsed = formula(step.condition)
            if not parsed.dice and len(shown := values.fields_shown(self, parsed.names)) == len(parsed.names):
                words = re.sub(r"\w+", lambda found: shown.get(found[0], found[0]), step.condition.casefold())
                yield Action("explain", text=words.replace(">=", "≥").replace("<=", "≤").replace("==", "="))

    def _actions(self, actions: tuple[Action, ...]) -> None:
        for place, action in enumerate(actions, 1):
            self.count += 1
            if self.count > MOST_STEPS and self.s.strict:
                raise TooMuch(f"The track has over {MOST_STEPS:,} steps, with each procedure written out.")
            if self._has_stopped and self.step.line:
                raise wrong(f"Its `{action.verb}` can never be reached. Put `stop` or `refuse` last.")
            if action.verb == "others":
                self._others(actions[place:])
                return
            if action.verb == "if":
                self._branches([self.step._replace(condition=action.text, actions=actions[place:])])
                return
            self._act(action)

    def _act(self, action: Action) -> None:
        s, verb, name = self.s, action.verb, action.names[0] if action.names else ""
        is_sum = verb in ("=", "+=", "-=")
        is_value = verb in ("work out", "test", "check", "reroll") or (is_sum and not self.outlasts(name))
        has_several = action.names[1:] and (verb != "=" or any(map(self.outlasts, action.names)))
        if is_sum and (has_several or (action.member and name not in s.tallies)):
            raise wrong("Only a tally has members, and only a pool's scores can be given several new names.")
        # Dice that were given as an argument are rolled once, so they cannot be among merged values.
        texts = [one.text for one in self._tests] if verb == "reroll" else [action.text] if is_value else []
        reads_dice = any(self.is_dice(one) for text in texts for one in formula(text).names)
        stands_alone = reads_dice or not (is_value or verb == "do")
        if stands_alone:
            self.flush()
        self.why = action.why or name.replace("_", " ")
        self.label = self.constant(action.label or s.label_of(name))
        match verb:
            case "test" | "check" | "reroll":
                self._test(action)
            case _ if is_value:
                values.work_out(self, action)
            case _ if is_sum:
                changes.change(self, action)
                if name in s.numbers or name in s.tallies:
                    self.check_uses(action.text, as_condition=False)
            case "clear":
                changes.clear(self, name)
            case "add" | "remove" | "keep":
                changes.change_list(self, action)
            case "enter" | "leave":
                barred = () if verb == "enter" else s.final_stages
                lasting = (one for one, stage in s.stages.items() if stage.stays and one not in barred)
                changes.store(self, among(name, lasting, "stage with lasts = true"), str(verb == "enter"))
            case "look up":
                self._look_up(among(name, s.tables, "table"), action.text)
            case "do":
                name = among(name, s.procedures, "procedure")
                with self._calling(f"procedures.{name}"):
                    steps = s.procedure(name)
                    may_stop = any(one.verb in ("stop", "look up") for step in steps for one in step.actions)
                    (self._stoppable if may_stop else self._steps)(steps)
            case "steps":
                self._steps(action.steps)
            case "stop":
                self._stop()
            case "mark":
                self.mark()
            case "yield":
                self.emit(f"turn.amount = +{self.value(action.text)}")
                self.show("yields(turn.amount)")
            case "refuse":
                if any(site.name for site in self.sites):
                    cause = "It refuses after a question, when the dice are recorded already"
                    raise wrong(f"{cause}. Move it up.")
                self.emit(f"raise {self.call(Disallowed, self.spoken(action.text, decides=True))}")
                self._has_stopped = s.strict
            case _:  # `tell` says words as they are, braces and all
                words = self.constant(action.text) if verb == "tell" else self.spoken(action.text)
                self.show(f"{'explain' if verb == 'explain' else 'say'}({words})")
        if stands_alone:
            self.flush()

    def _test(self, action: Action) -> None:
        """The latest test is put in scope like a value, so that `reroll` needs the same one on every way."""
        latest = [one for place, one in enumerate(self._tests) if f"_test {place}" in self.scope]
        if action.verb == "reroll":
            if not (latest and (formula(latest[0].text).dice or latest[0].verb == "check")):
                raise wrong("A reroll needs one test before it, on every way there, with its dice in it.")
            action = latest[0]
        values.test(self, action)
        self.scope -= {f"_test {place}" for place in range(len(self._tests))}
        self._tests.append(action)
        self.scope.add(f"_test {self._tests.index(action)}")

    def _look_up(self, name: str, text: str) -> None:
        table = self.s.tables[name]
        rows, title = rows_of(table, name, strict=self.s.strict), table.label or label(name)
        self.label, missing = self.constant(title), f"{title} has no result for that"
        self.tables.append((name, text))
        if not rows:  # the GM has not filled the table in, so no die is asked for it
            self.prepared(text)
            return
        found, kept = self.constant(rows), table.kept_in if table.repeats != "stand" else ""
        with self.block(f"for tries in range({REROLLS if table.repeats == 'reroll' else 1}):"):
            values.work_out(self, Action("work out", ("_looked",), text))
            self.assign("_row", self.call(row_for, found, self.value("_looked")))
            self.flush()
            if kept:
                self.emit(f"row = {self.call(first_free, found, self.value('_row'), self.field(kept))}")
                self.emit(f"if row == {self.value('_row')}: break")
                self.show("explain('but they have that already')")
        if not (table.kept_in or any(row.actions or (self.s.strict and "{" in row.words) for row in rows)):
            with self.wording():
                row = self.value("_row")
            self.show(f"say({found}[{row}].words if {row} >= 0 else {self.constant(missing)})")
            return
        self.assign("_result", "row" if kept else self.value("_row"))
        path, steps = f"tables.{name}", []
        for place, one in enumerate(rows):
            keeping = [Action("keep", (table.kept_in,), one.words)] if table.kept_in else []
            actions = (Action("say", text=one.words), *keeping, *one.actions)
            steps.append(Step("else if", f"_result == {place}", actions, path=path, line=one.line))
        with self._calling(path):
            self._branches([*steps, Step("else", "", (Action("tell", text=missing),))])

    def _ask(self, question: Step, answers: list[Step]) -> None:
        if self.event in ("point", *WITHOUT_DICE):
            raise wrong(f'A roll with on = "{self.event}" cannot stop for a question. Ask it in a move.')
        if len({answer.name for answer in answers}) < max(2, len(answers)) or answers[0].condition:
            raise wrong(
                "A question needs two or more different `answer` lines below it. The first is taken when no "
                "one answers, so it can have no `if`."
            )
        if question.condition:
            inner = Action("steps", steps=(question._replace(condition=""), *answers))
            self._branches([question._replace(opening="if", actions=(inner,))])
            return
        texts, offered = [question.words, *(answer.words or label(answer.name) for answer in answers)], ""
        self.spoken(" ".join(texts))
        self.begin_site()
        with self.wording():
            words = ", ".join(map(self.words, texts))
        for answer in answers:
            with self._at(answer):
                offered += f"{self.constant(answer.name)}: {self.code(answer.condition or 'true')}, "
        name = self.constant(question.name)
        self.site(question.name, f"place = run.ask({name}, {{{offered}}}, lambda: [{words}]")
        self.emit("if place is None: return me")
        self.assign("_answer", "place")
        *chosen, last = (one._replace(condition=f"_answer == {place}") for place, one in enumerate(answers))
        self._branches([*chosen, last._replace(condition="")])

    def _others(self, actions: tuple[Action, ...]) -> None:
        if self.event and self.event not in AFTER_A_MOVE:
            raise wrong(
                "Only a move, or a roll that follows one, can reach the others. This runs for each anyway."
            )
        if self._is_for_others:
            raise wrong("What reaches the others spreads no further. Leave out the second `others`.")
        held, self._is_for_others = (set(self.scope), self.calls_rolls), True
        self.begin_site()
        self.site("", f"is_another = run.reach_others({self.constant(self.roll)}")
        with self.block("if is_another:"):
            self.calls_rolls = True
            self._to_the_end([self.step._replace(opening="", condition="", actions=actions)])
        (self.scope, self.calls_rolls), self._has_stopped, self._is_for_others = held, False, False
