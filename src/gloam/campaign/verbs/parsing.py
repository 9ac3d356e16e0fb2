"""From a typed line to a request: its verb, its words and its options."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from gloam.campaign.actor import HOST_VERBS, Forbidden
from gloam.campaign.request import VERBS, Request, Words
from gloam.engine import limits
from gloam.engine.kinds import Kind, Number, clean_text
from gloam.engine.lines import split_words
from gloam.engine.params import Param, Params, by_name
from gloam.engine.refusal import Misuse, TooMuch, quoted
from gloam.engine.words import nearest, pick

ENTRY_NUMBER = Number("", 0, 10**15)


class CommandOption(Struct, frozen=True):
    help: str
    takes: Literal["", "TEXT", "FACES", "FILE", "N", "NAMES", "MOVE", "DAY"] = ""


OPTIONS = {
    "roll": CommandOption("Real dice, in the order the rules ask for them: 7,12.", "FACES"),
    "ask": CommandOption("Ask for each die by name, as the setting dice=ask does."),
    "note": CommandOption("A note to keep with the entry.", "TEXT"),
    "date": CommandOption("The day on which it happened, such as that of a post.", "DAY"),
    "secret": CommandOption(
        "Hide the entry from players, though not its effect on numbers that they may see."
    ),
    "show-to": CommandOption(
        "Make the entry secret, but show it to the players of these characters.", "NAMES"
    ),
    "dry-run": CommandOption("Show what would happen, or the chances of it, and change nothing."),
    "if-revision": CommandOption("Refuse if the campaign has moved on from this revision.", "N"),
    "anyone": CommandOption("Undo another GM's change, or redo what someone else undid."),
    "offer": CommandOption("Offer the move to its character's player, and do not play it."),
    "later-roll": CommandOption("Dice that later entries newly need.", "FACES"),
    "skip-refused": CommandOption("Drop later entries that the rules would now refuse."),
    "full": CommandOption("Also replay what later `start` entries gave the table."),
    "file": CommandOption(
        "Apply house rules from now on: a TOML file, or a name that `rules` lists.", "FILE"
    ),
    "template": CommandOption("Write the current settings as a commented file of house rules."),
    "all": CommandOption("Also show what was undone, voided or replaced."),
    "session": CommandOption("Only this game session.", "N"),
    "month": CommandOption("Only this month, by the campaign's clock.", "N"),
    "last": CommandOption("Only the latest N entries; 0 for all.", "N"),
    "before": CommandOption("Only entries before this one.", "N"),
    "entry": CommandOption("Only this entry, or the question that it asked.", "N"),
    "search": CommandOption(
        "Only entries with this text in a note, a name or a line, in any letter case.", "TEXT"
    ),
    "move": CommandOption("Only this move, or this kind of entry, such as note.", "MOVE"),
}


def make_request(verb: str, words: Sequence[str] = (), options: Mapping[str, Any] | None = None) -> Request:
    declared = VERBS[verb]
    if not declared.word_count[0] <= len(words) <= declared.word_count[1]:
        problem = "needs more" if len(words) < declared.word_count[0] else "has too many words"
        raise Misuse(
            f"`{verb}` {problem}. Write: {verb} {declared.usage}".rstrip()
            + f", as in `{declared.examples[0]}`."
        )
    if sum(map(len, words)) > limits.LINE:
        raise TooMuch(f"That command is over {limits.LINE:,} characters long. Shorten it.")
    if not options:
        return Request(verb, declared.from_words(tuple(words)), typed={"verb": verb, "words": tuple(words)})
    for name in options:
        if name not in declared.options:
            hint = nearest(f"--{name}", (f"--{option}" for option in declared.options))
            raise Misuse(f"`{verb}` takes no option {quoted('--' + name)}.{hint or ' Leave it out.'}")
    given = read_options(options)
    shared = {name: value for name, value in given.items() if name in Request.__struct_fields__}
    own = {name: value for name, value in given.items() if name not in shared}
    command = declared.from_words(tuple(words), **own)
    return Request(verb, command, typed={"verb": verb, "words": tuple(words), **given}, **shared)


def read_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace("-", "_"): _read_option(name, given) for name, given in options.items()}


def _read_option(name: str, given: Any) -> Any:
    match OPTIONS[name].takes:
        case "FACES":
            return tuple(given.replace(",", " ").split())
        case "TEXT":
            return clean_text(given, f"The {name}", limits.NOTE)
        case "DAY":
            from gloam.engine.dates import read_day

            return str(read_day(given))
        case "N":
            return ENTRY_NUMBER.read(given, f"--{name}")
    return given


def own_keys(**kinds: Kind) -> Params:
    return by_name(Param(name.rstrip("_"), kind) for name, kind in kinds.items())


def parse(command: str | Sequence[str]) -> Request:
    """A line, or its words already split. Everything after `--` is a word."""
    tokens = iter(split_words(command) if isinstance(command, str) else command)
    words: list[str] = []
    options: dict[str, Any] = {}
    for token in tokens:
        if token.startswith(("–", "—")) and token[1:].partition("=")[0].casefold() in OPTIONS:
            token = f"--{token[1:]}"  # phones and word processors join two hyphens into a dash
        if token == "--":
            words += tokens
        elif token == "-c" or token.partition("=")[0] == "--campaign":
            raise Forbidden("A command here cannot name a campaign file. Leave that out.")
        elif not token.startswith("--"):
            words.append(token)
        elif token.casefold() != "--json":
            flag, equals, value = token[2:].partition("=")
            name = flag.casefold()
            if name in options:
                raise Misuse(f"--{name} is given twice. Keep one.")
            takes = OPTIONS[name].takes if name in OPTIONS else ""
            options[name] = (value if equals else next(tokens, None)) if takes else True
            if options[name] is None or (equals and not takes and name in OPTIONS):
                raise Misuse(f"Write --{name} {takes}".rstrip() + ".")
    if not words:
        raise Misuse("The command is empty. Begin with a verb, such as `show`.")
    verb = words[0] if words[0] in VERBS else pick(words[0], {v: v for v in (*VERBS, *HOST_VERBS)}, "verb")
    if verb in HOST_VERBS:
        raise Forbidden(f"`{verb}` works only as a command of its own in the host's shell.")
    return make_request(verb, words[1:], options)


def parse_inner(words: Words, file: str | None = None) -> Request:
    """The command after the number in `amend` or `insert`, given as words or as one quoted line."""
    tokens = split_words(words[0]) if len(words) == 1 else ["--", *words]
    inner = parse(["--file", file, *tokens] if file else tokens)
    if {*(inner.typed or ())} - {"verb", "words", "file"}:
        raise Misuse(
            "Give only the command in the quotes. Dice and notes have their own options, outside them."
        )
    return inner
