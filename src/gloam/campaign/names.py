"""Looking up the names and moves in a command, among those that the actor may see."""

from contextlib import suppress
from functools import partial

from gloam.campaign.play.commands import loaded, spelled_line
from gloam.campaign.play.summaries import summary
from gloam.campaign.play.world import Member
from gloam.campaign.visibility import Visibility
from gloam.engine import limits
from gloam.engine.kinds import clean_text
from gloam.engine.moves import Move
from gloam.engine.refusal import Refusal, TooMuch, WayOut
from gloam.engine.ruleset import AnyRules
from gloam.engine.state import groups_of
from gloam.engine.words import ambiguous, fold, pick, unknown
from gloam.ledger.records import Telling

TABLE = "table"
Names = str | tuple[str, ...]
"""Whole names, or text as someone typed it, with commas between names or their beginnings."""

# Plainest first. The last is longer than any name, so no name can reach across it.
_SEPARATORS = (",", ", ", " ,", " , ", f",{' ' * limits.NAME},")


def is_table(names: Names) -> bool:
    return fold(names) == TABLE if isinstance(names, str) else len(names) == 1 and is_table(names[0])


def checked_name(word: str) -> str:
    name = clean_text(word, "The name", limits.NAME)
    if not name or is_table(name):
        raise Refusal(
            "bad-value", 'A name cannot be empty, or "table", which means the whole table. Pick another.'
        )
    return name


def find_member(visibility: Visibility, word: str) -> Member:
    """A whole name wins. A prefix must fit one character, and those in play come before the retired."""
    if member := visibility.named(word):
        return member
    visible = visibility.everyone()
    if not visible:
        raise Refusal(
            "unknown-name",
            "There are no characters yet. The GM adds one with ",
            WayOut("add", argument="NAME"),
            ".",
        )
    wanted = fold(word)
    matches = [member for member in visible if wanted and fold(member.name).startswith(wanted)]
    matches = [member for member in matches if not member.retired] or matches
    if len(matches) > 1:
        raise ambiguous(word, [member.name for member in matches])
    if not matches:
        raise unknown("name", word, (member.name for member in visible))
    return matches[0]


def find_ids(visibility: Visibility, words: str) -> tuple[int, ...]:
    """Reads a comma-separated list of names. A name that has commas of its own is taken whole."""
    return (member.id,) if (member := visibility.named(words)) else _listed_ids(visibility, words)


def spell_ids(visibility: Visibility, ids: tuple[int, ...]) -> str:
    """The plainest word that `find_ids` reads as these: `A,B`, or `A, B` if someone is named "A,B"."""
    names = [visibility.name(character) for character in ids]
    plain = ",".join(names)
    if "," not in plain:
        return plain
    # In a list, a comma belongs to a name only if something stands before it.
    spaced = [f" {name}" if name.startswith(",") else name for name in names]
    for word in dict.fromkeys([plain, *(separator.join(spaced) for separator in _SEPARATORS)]):
        with suppress(Refusal):
            if find_ids(visibility, word) == ids:
                return word
    return plain  # someone in it is no longer in the campaign


def logged_line(visibility: Visibility, telling: Telling) -> str:
    """Spells an entry's command with today's names. A rename shows the name that it replaced."""
    former = {result.id: result.changes["name"][0] for result in telling.results if "name" in result.changes}
    command = loaded(telling.command)
    words = command.words(lambda one: former.get(one) or visibility.name(one), partial(spell_ids, visibility))
    return spelled_line(words, command.options())


def summary_of(visibility: Visibility, telling: Telling) -> str:
    return summary(loaded(telling.command), visibility.world.rules, visibility.name)


def _listed_ids(visibility: Visibility, words: str) -> tuple[int, ...]:
    pieces = words.split(",")
    if len(pieces) > limits.CHARACTERS:
        raise TooMuch(f"That is over {limits.CHARACTERS:,} names. Give fewer.")
    found: dict[int, bool] = {}  # whether each was named, and not only in a group
    start = 0
    while start < len(pieces):
        if (group := _group_at(visibility, pieces, start)) is not None:
            found, start = dict.fromkeys([*found, *group], False) | found, start + 1
            continue
        member, start = _longest_name(visibility, pieces, start)
        if member and found.get(member.id):
            raise Refusal("bad-value", f"{member.name} is named twice. Name each character once.")
        if member:
            found[member.id] = True
    return tuple(found) or (find_member(visibility, words).id,)


def _group_at(visibility: Visibility, pieces: list[str], start: int) -> list[int] | None:
    """The members in play of `@GROUP`, or None if that is no group or someone's whole name begins there."""
    word, ends = pieces[start].strip(), range(start + 1, min(len(pieces), start + limits.NAME) + 1)
    if not word.startswith("@") or any(visibility.named(",".join(pieces[start:end])) for end in ends):
        return None
    groups: dict[str, list[int]] = {}
    for member in (one for one in visibility.everyone() if not one.retired):
        for name in groups_of(member.state):
            known = next((one for one in groups if fold(one) == fold(name)), name)
            groups.setdefault(known, []).append(member.id)
    return pick(word[1:], groups, "group")


def _longest_name(visibility: Visibility, pieces: list[str], start: int) -> tuple[Member | None, int]:
    end, length = start + 1, len(pieces[start])
    while end < len(pieces) and (length := length + 1 + len(pieces[end])) <= limits.NAME and pieces[start]:
        end += 1
    for stop in range(end, start + 1, -1):
        if member := visibility.named(",".join(pieces[start:stop])):
            return member, stop
    return find_member(visibility, pieces[start]) if pieces[start].strip() else None, start + 1


class Resolver:
    """Finds names among those whom the actor may see, and moves under `rules`, which may be older ones."""

    def __init__(self, visibility: Visibility, rules: AnyRules, unused_id: int | None = None) -> None:
        self.visibility = visibility
        self.rules = rules
        self._unused_id = unused_id

    def id(self, name: str) -> int:
        return find_member(self.visibility, name).id

    def ids(self, names: Names) -> tuple[int, ...]:
        if isinstance(names, str):
            return find_ids(self.visibility, names)
        for name in names:
            if not self.visibility.named(name):
                raise unknown("name", name, (member.name for member in self.visibility.everyone()))
        return tuple(dict.fromkeys(map(self.id, names)))

    def new_id(self, name: str) -> int:
        """A character whom a correction adds earlier than before keeps their id, and so their deeds."""
        then, unused = self.visibility.then, self._unused_id
        if then and not unused and (later := self.visibility.named(name)) and not then.member(later.id):
            return later.id
        return unused or self.visibility.cells.unused_id()

    def move(self, word: str, *, on_table: bool) -> Move:
        known, wanted = self.rules.move_words(on_table=on_table), word.casefold()
        if wanted not in known and (elsewhere := self.rules.move_words(on_table=not on_table).get(wanted)):
            whose, name = ("a character's", "NAME") if on_table else ("the table's", "table")
            way_out = WayOut("do", argument=f"{name} {elsewhere.name}")
            raise Refusal("unknown-move", f"{elsewhere.name} is {whose} move. Write ", way_out, ".")
        return pick(word, known, "move")
