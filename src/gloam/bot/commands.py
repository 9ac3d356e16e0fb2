"""The slash commands. Those of the shared language take their help and options from its verbs."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, structs

from gloam.campaign.actor import Role
from gloam.campaign.request import VERBS, Request
from gloam.campaign.verbs.parsing import ENTRY_NUMBER, OPTIONS, make_request
from gloam.campaign.verbs.play import Do
from gloam.engine.kinds import spelled
from gloam.engine.lines import split_words
from gloam.engine.refusal import Misuse

LOG_PAGE = 10
LABEL_MARK = " · "  # between a move's name and its label, in a completion

Given = Mapping[str, Any]
"""The values of a slash command's options, by name."""


class SlashOption(Struct, frozen=True):
    name: str
    help: str
    type: Literal["text", "number", "flag", "user", "role"] = "text"
    required: bool = False
    completes: Literal["names", "moves", "words", "entries", "habits", "clocks", "groups", ""] = ""
    choices: tuple[str, ...] = ()
    of_request: bool = False  # it stands for one of the shell's `--options`

    def read(self, value: Any) -> Any:
        if self.type == "number":
            return ENTRY_NUMBER.read(value, f"The option {self.name}")
        if self.completes == "moves":
            return value.partition(LABEL_MARK)[0]  # a completion that was edited arrives with its label
        if self.completes != "words":
            return int(value) if self.type in ("user", "role") else value
        words = tuple(split_words(value))
        if self.required and not words:
            raise Misuse(f"The option {self.name} is empty. {self.help}")
        if self.name in ("command", "instead") and any(word.startswith("--") for word in words):
            raise Misuse("Give only the command there. Dice and notes have their own options.")
        return words


class SlashCommand(Struct, frozen=True):
    help: str
    options: tuple[SlashOption, ...] = ()
    least: Role = "gm"

    def read(self, given: Given) -> Given:
        return {one.name: one.read(given[one.name]) for one in self.options if one.name in given}


def _who(about: str, *, required: bool = True) -> SlashOption:
    return SlashOption("who", about, required=required, completes="names")


def _words(name: str, about: str, *, required: bool = False) -> SlashOption:
    return SlashOption(name, about, required=required, completes="words")


def _verb(name: str, *own: SlashOption, options: str, about: str = "") -> tuple[str, SlashCommand]:
    kinds: dict[str, Any] = {"": "flag", "N": "number"}
    more = (
        SlashOption(option, OPTIONS[option].help, kinds.get(OPTIONS[option].takes, "text"), of_request=True)
        for option in options.split()
    )
    return name, SlashCommand(about or VERBS[name].summary, (*own, *more), VERBS[name].least)


PLAYED = "note roll secret show-to dry-run"
PLAIN = "note secret show-to"
REPLAYED = "later-roll skip-refused full"
CORRECTED = f"{PLAYED} {REPLAYED}"
MOVE_HELP = "What they do. The list holds the moves allowed now."
ARGUMENTS = _words("arguments", "The move's arguments, as key=value with spaces between.")
ENTRY = SlashOption("entry", "The entry's number.", "number", required=True, completes="entries")
PROPOSAL = SlashOption("proposal", "The proposal's number.", "number", required=True)
REWRITE = _words("command", "A command as in the shell, such as: do Kira lie", required=True)
SHARE = SlashOption("share", "Also post to the channel as much as everyone may see.", "flag")
REPORT = (
    SlashOption("session", "Which game session.", "number"),
    SlashOption("month", "Which month, by the campaign's clock.", "number"),
    SlashOption("group", "Only this group's standings.", completes="groups"),
    SlashOption("share", "Post it to the channel, with as much as everyone may see.", "flag"),
    SlashOption("for-gm", "For the GM: put in NPCs, secrets and everyone's numbers.", "flag"),
)
PLAYER = SlashOption("player", "The player.", "user", required=True)

SHARED = dict(
    [
        _verb(
            "do",
            _who("A character, several with commas between, or table."),
            SlashOption("move", MOVE_HELP, required=True, completes="moves"),
            ARGUMENTS,
            SlashOption("prepare", "For the GM: keep it for later, where no player sees it.", "flag"),
            options=f"{PLAYED} date",
            about="Record a deed or use a power. A player's deed goes to the GM as a proposal.",
        ),
        _verb(
            "start",
            SlashOption("absent", "Who is away, with commas between.", completes="names"),
            SlashOption(
                "present", "Who is here, with commas between. All others are away.", completes="names"
            ),
            SlashOption("same_scene", "Carry on the last scene.", "flag"),
            SlashOption("title", "A title for the game session."),
            SlashOption("date", "The day on which it is played, if not today."),
            SlashOption("trigger", "Whose Morality is triggered, in place of a roll.", completes="names"),
            options=PLAYED,
        ),
        _verb(
            "offer",
            _who("The character."),
            SlashOption("move", "The deed that tempts them.", required=True, completes="moves"),
            ARGUMENTS,
            options="note date secret",
            about="Tempt a player with a deed. The note says what it would gain.",
        ),
        _verb(
            "each",
            SlashOption(
                "move", "A move that takes an amount, such as earn.", required=True, completes="moves"
            ),
            _words("amounts", "Name=N for each character, with spaces between.", required=True),
            options="note date secret dry-run",
        ),
        _verb("arrive", _who("Who arrives."), options=PLAYED),
        _verb(
            "note",
            _who("A character, or table."),
            SlashOption("text", "What to write down.", required=True),
            options="secret show-to date",
        ),
        _verb(
            "end",
            SlashOption("rolls", "Who makes the closing rolls, from now on.", choices=("gm", "players")),
            options=PLAYED,
        ),
        _verb(
            "answer",
            _who("The character."),
            SlashOption("answer", "The answer, such as accept or roll.", required=True),
            ARGUMENTS,
            options=f"{PLAYED} entry",
            about="Answer a question that waits for a character. /show lists them.",
        ),
        _verb(
            "next",
            SlashOption("clock", "The clock to advance.", required=True, completes="clocks"),
            SlashOption("for", "Only for these characters, with commas between.", completes="names"),
            options=f"{PLAYED} date",
        ),
        _verb(
            "add",
            SlashOption("name", "The character's name.", required=True),
            _words("fields", "Their fields, as field=value with spaces between."),
            options=PLAIN,
        ),
        _verb(
            "set",
            _who("A character, or table."),
            _words("fields", "field=value, field+=N or field-=N, with spaces between.", required=True),
            options=PLAIN,
        ),
        _verb(
            "rename",
            _who("The character."),
            SlashOption("name", "Their new name.", required=True),
            options=PLAIN,
        ),
        _verb(
            "retire",
            _who("The character."),
            SlashOption("died", "They died.", "flag"),
            SlashOption("back", "Bring them back.", "flag"),
            options=PLAIN,
        ),
        _verb("story", _who("The character."), SHARE, options=""),
        _verb("show", _who("One character, in full.", required=False), SHARE, options=""),
        _verb("moves", _who("A character, or table.", required=False), options=""),
        _verb(
            "log",
            _who("Only this character.", required=False),
            SHARE,
            options="session month last before entry all search move",
        ),
        _verb("undo", options="dry-run"),
        _verb("redo", options="dry-run", about="Restore what /undo took back."),
        _verb(
            "void",
            ENTRY,
            options=f"note secret dry-run {REPLAYED}",
            about="Remove an entry, and replay what followed.",
        ),
        _verb(
            "amend", ENTRY, REWRITE, options=CORRECTED, about="Replace an entry, and replay what followed."
        ),
        _verb(
            "insert", ENTRY, REWRITE, options=CORRECTED, about="Put a command before an entry, and replay."
        ),
        _verb("reveal", ENTRY, options=""),
        _verb("rules", _words("settings", "setting=value, with spaces between."), options="note dry-run"),
        _verb("proposals", options=""),
        _verb(
            "approve",
            PROPOSAL,
            _words("instead", "Another move in its place, such as: Kira theft amount=3"),
            options=f"{PLAYED} offer",
            about="Make a proposal's move, or another in its place.",
        ),
        _verb("decline", PROPOSAL, options="", about="Turn a proposal down."),
    ]
)

EXACT = SlashOption("exact", "Refuse what cannot be counted, in place of estimating it.", "flag")

COMMANDS = SHARED | {
    "destiny": SlashCommand(
        "Post the table's pool of tokens, with a button to spend each kind.", least="viewer"
    ),
    "odds": SlashCommand(
        "Forecast where a character or the party is heading. Only the GM sees it.",
        (
            _who("The character. By default the whole party.", required=False),
            SlashOption("sessions", "How many game sessions ahead.", "number"),
            SlashOption("habits", "Ready-made habits, in place of those in the log.", completes="habits"),
            SlashOption("vs", "Other house rules to compare, as setting=value with spaces between."),
            SlashOption("follow", "A number to follow in place of the main one."),
            SlashOption("simulate", "Estimate with seeded dice, without trying to count.", "flag"),
            EXACT,
        ),
    ),
    "tune": SlashCommand(
        "Find the house rule that gives the story you want. Only the GM sees it.",
        (
            SlashOption(
                "want", "Such as: reckless dark within 12 about 50%. Put ; between wishes.", required=True
            ),
            SlashOption("vary", "Settings and their values, such as die=4..12 start=40,50,60."),
            EXACT,
        ),
    ),
    "recap": SlashCommand("Retell a game session or a month, by default the latest.", REPORT, "viewer"),
    "standings": SlashCommand(
        "List where everyone stands or stood, and how far they moved.", REPORT, "viewer"
    ),
    "bind": SlashCommand(
        "Bind this channel or thread to a campaign, with you as GM.",
        (SlashOption("code", "The one-time code from the host's shell or web table.", required=True),),
    ),
    "unbind": SlashCommand("Free this channel or thread from its campaign."),
    "gm": SlashCommand(
        "Make a user or a role GM, or take that away.",
        (
            SlashOption("user", "A user.", "user"),
            SlashOption("role", "A role.", "role"),
            SlashOption("remove", "Take it away.", "flag"),
        ),
    ),
    "link": SlashCommand("Link a player to their character.", (PLAYER, _who("Their character."))),
    "unlink": SlashCommand(
        "Part a player from their characters.", (PLAYER, _who("Only this character.", required=False))
    ),
    "players": SlashCommand("List the GMs, and who plays whom.", least="viewer"),
}


def request_of(name: str, given: Given) -> Request:
    words, options = list[str](), {"last": LOG_PAGE} if name == "log" else {}
    for option in (one for one in SHARED[name].options if one.name in given):
        value = given[option.name]
        if option.of_request:
            options[option.name] = value
        elif option.name in VERBS[name].keys:
            words.append(f"{option.name}={spelled(value)}")
        elif option.type != "flag":
            words += value if option.completes == "words" else [str(value)]
    request = make_request("propose" if given.get("prepare") else name, words, options)
    if isinstance(request.command, Do):
        return structs.replace(request, command=structs.replace(request.command, in_person=True))
    return structs.replace(request, confirm="risks") if name == "next" else request
