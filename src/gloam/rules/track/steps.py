"""Reading a track's steps: lines that run once each, from the top, so that they cannot loop."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from gloam.engine.refusal import WayOut, quoted, refused_within
from gloam.engine.words import fold_word
from gloam.rules.track.kinds import wrong

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
FORMS = (
    "NAME = FORMULA, NAME += FORMULA, NAME -= FORMULA, test LABEL: DICE <= TARGET, reroll, enter STAGE, "
    "leave STAGE, add TEXT to LIST, remove TEXT from LIST, look up FORMULA in TABLE, do PROCEDURE, "
    "others: STEP, say WORDS, explain WORDS, refuse WORDS, or stop"
)
_NAME = r"[^\W\d][\w-]*"
_OPENING = re.compile(r"(?i)(else\b ?)?(?:if ([^:]+))? ?: ?(.+)")
_ASK = re.compile(rf"(?i)ask ({_NAME})(?: if ([^:]+))? ?: ?(.+)")
_ANSWER = re.compile(rf"(?i)answer ({_NAME})(?: ?\((.*?)\))?(?: if ([^:]+))?(?: ?: ?(.*))?")
_CHANGE = re.compile(r"([^\W\d]\w*(?: ?, ?[^\W\d]\w*)*)(\[\w+\]|\.\w+)? ?([+-]?=)(?!=) ?(.+)")
_WORDS = re.compile(r"(?i)(say|explain|refuse) (?![+-]?=)(.+)")
_VERDICTS = {"pass": "passes", "passed": "passes", "fail": "fails", "failed": "fails"}
_BEFORE_A_STEP = re.compile(
    r"(?i);(?= ?(?:(?:if|else|test|enter|leave|add|remove|look up|do|others|say|explain|refuse|ask)\b"
    r"|[\w\[\]., -]+[+−-]?=|[\w-]+ ?(?:;|$)))"
)


class Action(NamedTuple):
    verb: str
    names: tuple[str, ...] = ()  # what it changes or calls
    text: str = ""  # a formula, or words
    member: str = ""  # which number of a tally, as `[kind]` or `.ghoul`
    label: str = ""  # of a test, or of the dice in a formula
    why: str = ""  # what its dice are stored under, if not its first name
    outcomes: tuple[tuple[str, str], ...] = ()  # a test's, each with its condition
    steps: tuple["Step", ...] = ()


class Step(NamedTuple):
    opening: str  # "", if, else if, else, ask or answer
    condition: str
    actions: tuple[Action, ...]
    name: str = ""  # of a question or an answer
    words: str = ""  # what a question asks, or an answer's label
    path: str = ""  # where it is written
    line: str = ""


def _name(word: str) -> str:
    return word.strip().casefold().replace("-", "_")


def split_off_words(text: str) -> tuple[str, str]:
    """Words, and the steps after them. A semicolon that no step follows is part of the words."""
    if found := re.fullmatch(r'"([^"]*)" ?(?:;(.*))?', text):
        return found[1], found[2] or ""
    words, *rest = _BEFORE_A_STEP.split(text, maxsplit=1)
    return words.strip(), "".join(rest)


def is_a_change(text: str) -> bool:
    return bool(_CHANGE.fullmatch(text))


def _test(label: str, text: str) -> Action:
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        parts[-1:] = [parts[-1], ""] if letter == "," and not depth else [parts[-1] + letter]
    outcomes = []
    for part in map(str.strip, parts[1:]):
        if not (found := re.fullmatch(rf"(?i)({_NAME}) if (.+)", part)):
            raise wrong(f"{quoted(part)} is no outcome. Write it as `fumble if roll == 100`.")
        outcomes.append((_VERDICTS.get(name := _name(found[1]), name), found[2]))
    # A die's stored `why` must not vary, so it leaves out the label's brackets, which may hold a value.
    why = " ".join(re.findall(r"\w+", re.sub(r"\(.*\)", "", label).casefold())) or "test"
    return Action("test", text=parts[0].strip(), label=label.strip(), why=why, outcomes=tuple(outcomes))


def actions_of(text: str, *, strict: bool) -> Iterator[Action]:
    while text := text.strip():
        if said := _WORDS.fullmatch(text):
            words, text = split_off_words(said[2]) if strict else (said[2], "")
            yield Action(said[1].casefold(), text=words)
            continue
        if found := re.match(r"(?i)others ?: ?", text):
            yield Action("others")  # it covers the rest of the line
            text = text[found.end() :]
            continue
        if found := re.match(r"(?i)if ([^:;]+): ?(?=\S)", text):
            yield Action("if", text=found[1].strip())  # as does this
            text = text[found.end() :]
            continue
        one, _, text = (part.strip() for part in text.partition(";"))
        lowered = one.casefold()
        if found := _CHANGE.fullmatch(one.replace("−=", "-=")):
            yield Action(found[3], tuple(map(_name, found[1].split(","))), found[4], _name(found[2] or ""))
        elif found := re.fullmatch(r"(?i)test ([^:]+):(.+)", one):
            yield _test(found[1], found[2])
        elif found := re.fullmatch(rf"(enter|leave|do) ({_NAME})", lowered):
            yield Action(found[1], (fold_word(found[2]) if found[1] == "do" else _name(found[2]),))
        elif found := re.fullmatch(rf'(?i)(add|remove) ({_NAME}|".+") (?:to|from) ({_NAME})', one):
            item = found[2] if '"' in found[2] else _name(found[2])
            yield Action(found[1].casefold(), (_name(found[3]),), item)
        elif found := re.fullmatch(rf"look up (.+) in ({_NAME})", lowered):
            yield Action("look up", (_name(found[2]),), found[1])
        elif lowered in ("stop", "reroll"):
            yield Action(lowered)
        else:
            hint = f"Write {FORMS}, perhaps after `if TEST:`. Put quotes round words that hold a semicolon."
            if re.match(r"else\b", lowered):
                hint = "Give `else` a line of its own, below the line that begins with its `if`."
            if lowered.startswith(("ask ", "answer ")):
                hint = "Give it a line of its own, with any `if TEST` just before the colon."
            raise wrong(f"{quoted(one)} is no step. {hint}")


def _step(line: str, *, strict: bool) -> Step:
    if found := _ASK.fullmatch(line):
        return Step("ask", found[2] or "", (), _name(found[1]), found[3])
    if found := _ANSWER.fullmatch(line):
        actions = tuple(actions_of(found[4] or "", strict=strict))
        return Step("answer", found[3] or "", actions, fold_word(found[1]), found[2] or "")
    if (found := _OPENING.fullmatch(line)) and (found[1] or found[2]):
        opening = "if" if not found[1] else "else if" if found[2] else "else"
        return Step(opening, (found[2] or "").strip(), tuple(actions_of(found[3], strict=strict)))
    return Step("", "", tuple(actions_of(line, strict=strict)))


def answers_in(lines: Iterable[str]) -> dict[str, dict[str, None]]:
    questions: dict[str, dict[str, None]] = {}
    answers: dict[str, None] = {}
    for line in lines:
        if found := _ASK.fullmatch(line):
            answers = questions.setdefault(_name(found[1]), {})
        elif found := _ANSWER.fullmatch(line):
            answers[fold_word(found[1])] = None
    return questions


@lru_cache(maxsize=1024)
def steps_of(lines: tuple[str, ...], path: str, *, strict: bool) -> tuple[Step, ...]:
    with refused_within(WayOut(field=path)):
        return tuple(_step(line, strict=strict)._replace(path=path, line=line) for line in lines)
