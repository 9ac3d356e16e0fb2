"""The choices that Discord lists under an option while it is being typed."""

import re
from collections.abc import Iterable
from itertools import islice

from gloam.bot.campaign_files import CampaignFiles, OpenCampaign
from gloam.bot.commands import COMMANDS, LABEL_MARK, Given
from gloam.bot.drawing import move_summary
from gloam.bot.posts import CHOICE, CHOICES, Call, clipped
from gloam.campaign.names import TABLE
from gloam.campaign.replies import Option
from gloam.campaign.verbs.look import ListMoves, ReadLog
from gloam.campaign.verbs.parsing import ENTRY_NUMBER
from gloam.campaign.view.hints import ReadHints
from gloam.campaign.view.standing import ReadOverview, ReadStanding
from gloam.engine.lines import join_words, split_words
from gloam.engine.refusal import printable
from gloam.engine.words import fold, sentence
from gloam.exchange.markup import length

Choice = tuple[str, str | int]
"""What is shown, and what is sent."""

RECENT = 200  # entries that are searched
TAKE_LISTS = ("do", "start", "next", "link")
TAKE_TABLE = ("do", "set", "moves")
TAKE_RETIRED = ("retire", "log", "show", "unlink")


def complete(files: CampaignFiles, call: Call, name: str, given: Given, focused: str) -> list[Choice]:
    with files.open(call) as campaign:
        campaign.check_role(name)
        found = _choices(campaign, name, given, focused)
    fitting = ((shown, sent) for shown, sent in found if length(str(sent)) <= CHOICE)
    return [(clipped(printable(shown), CHOICE), sent) for shown, sent in islice(fitting, CHOICES)]


def _choices(campaign: OpenCampaign, name: str, given: Given, focused: str) -> list[Choice]:
    options, typed = {option.name: option for option in COMMANDS[name].options}, str(given[focused])
    labelled: dict[str, str | int]
    match options[focused].completes:
        case "names":
            return [(one, one) for one in _names(campaign, name, typed)]
        case "words":
            earlier = (one for one in options.values() if one.required and one.completes != "words")
            words = [str(given.get(one.name, "")).partition(LABEL_MARK)[0] for one in earlier]
            before = ["do"] if name == "approve" else [name, *words]
            return [(one, one) for one in _line(campaign, before, typed)]
        case "clocks":
            labelled = {one: one for one in campaign.ask(ReadHints((name,), ""))}
        case "groups":
            labelled = {one: one for card in campaign.ask(ReadStanding()).cards for one in card.groups}
        case "moves":
            listed = campaign.ask(ListMoves(given.get("who") or None, in_list=True)).moves
            moves = {f"{m.name}{LABEL_MARK}{move_summary(m)}": m for m in listed if m.allowed}
            return [(_priced(moves[shown]) or shown, moves[shown].name) for shown in _matching(moves, typed)]
        case "entries":
            entries = campaign.ask(ReadLog(last=RECENT)).entries[::-1]
            if typed.isdecimal():
                entries[:0] = campaign.ask(ReadLog(entry=ENTRY_NUMBER.read(typed, "entry"))).entries
            labelled = {f"{e.entry}{LABEL_MARK}{e.command}": e.entry for e in entries if e.status == "live"}
        case _:
            labelled = {one: one for one in campaign.ask(ReadOverview()).rules.habits()}
    return [(shown, labelled[shown]) for shown in _matching(labelled, typed)]


def _priced(move: Option) -> str:
    """The move with its price in fewer words, since a long choice would lose the figure at its end."""
    brief = re.sub(
        r"Your chance of (.+?) (?:goes from|is) ", lambda found: f"{sentence(found[1])}: ", move.price
    )
    return f"{move.name}{LABEL_MARK}{brief}" if brief else ""


def _matching(words: Iterable[str], typed: str) -> list[str]:
    """The words that contain what was typed. Enter takes the first, so exact and prefix matches lead."""
    wanted = fold(typed)

    def rank(word: str) -> tuple[bool, bool]:
        return fold(word.partition(LABEL_MARK)[0]) != wanted, not fold(word).startswith(wanted)

    return sorted((word for word in words if wanted in fold(word)), key=rank)


def _names(campaign: OpenCampaign, command: str, typed: str) -> list[str]:
    shown = campaign.ask(ReadStanding())
    names = [card.name for card in sorted(shown.cards, key=lambda card: (not card.mine, card.npc))]
    names += shown.retired if command in TAKE_RETIRED else []
    groups = {fold(one): f"@{one}" for card in shown.cards[::-1] for one in card.groups}
    names += sorted(groups.values()) if command in TAKE_LISTS else []
    if found := _matching([*names, TABLE] if command in TAKE_TABLE else names, typed):
        return found
    earlier, comma, last = typed.rpartition(",")
    if not comma or command not in TAKE_LISTS:
        return []
    taken = {fold(one) for one in earlier.split(",")}
    return [f"{earlier},{name}" for name in _matching(names, last) if fold(name) not in taken]


def _line(campaign: OpenCampaign, before: list[str], typed: str) -> list[str]:
    """Completes the last word. Discord trims spaces, so after a finished word it offers the next too."""
    *done, last = split_words(typed) or [""]
    lines = [[*done, word] for word in campaign.ask(ReadHints((*before, *done), last))]
    if last and not last.endswith("=") and all(line[-1] == last for line in lines):
        done, used = [*done, last], {word.partition("=")[0] for word in (*done, last) if "=" in word}
        following = campaign.ask(ReadHints((*before, *done), ""))
        lines = [done, *([*done, word] for word in following if word.removesuffix("=") not in used)]
    return [join_words(line) for line in lines]
