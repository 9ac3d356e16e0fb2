"""What each column of a log holds, from its heading as people write it. That is the column's role."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import chain, repeat

from msgspec import structs

from gloam.campaign.imports.closing import closing_fields, usual_character
from gloam.engine.kinds import Choice
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold, label
from gloam.exchange.reading import secrets
from gloam.exchange.reading.headings import NAME_HEADINGS, Headings
from gloam.exchange.reading.tables import Column, Table, letter, squeezed

_HEADINGS = {
    "character": ",".join([*NAME_HEADINGS, "characters", "who"]),
    "session": "session, game session, session no, session number, session nr, sess, episode",
    "date": "date, day, played, played on, date played, posted, session date, when",
    "title": "title, session title, session name",
    "deed": "deed, deeds, move, action, event, what, what happened, reason, cause, why, description",
    "note": "note, notes, comment, comments, remark, remarks, details, summary",
    "amount": "amount, amt, points, pts",
    "roll": "end roll, final roll",
}
_ROLES = {squeezed(heading): role for role, some in _HEADINGS.items() for heading in some.split(",")}
_FALLBACKS = {  # where no column has any of these roles, these headings take the first
    ("character",): ("player",),
    ("session", "date"): ("game", "gamenight", "night", "week", "chapter"),
}
_QUALIFIERS = {  # the first of these that a heading has says what its number is
    "loss": "loss|losses|lost|cost",
    "before": "before|start|starting|old|previous|prev|initial|opening|carried",
    "score": "after|afterwards|new|end|ending|final|now|current|remaining",
    "change": "change|delta|δ|net|shift|adjustment",
    "amount": "gains?|gained|earned|added|taken|regained|restored|recovered|awarded",
    "total": "total|running|cumulative|so far",
    "roll": r"rolls?|rolled|die|dice|check|test|1?d\d+",
}
QUALIFIER = re.compile(rf"(?i)\b(?:{'|'.join(_QUALIFIERS.values())})\b")
_FILLER = re.compile(r"\b(?:of|this|the|at|in|per|session|closing|result|\d+)\b")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_FOR_PLAYERS = re.compile(r"(?i)\b(?:public|players?(?:['’]s)?|shared|optional)\b")
WORD_ROLES = {
    "ignore": "left out",
    "character": "the character",
    "session": "the game session",
    "date": "the date",
    "title": "the game session's title",
    "deed": "the deed",
    "note": "a note that players see",
    "gm-note": "a secret note",
    "secret": "marks the secret rows",
    "visible": "marks the public rows",
}
"""Every other role is a number or a flag of a character's."""


class Roles:
    """`chosen` has the GM's own roles for some columns, under their letters or headings."""

    def __init__(self, rules: AnyRules, chosen: Mapping[str, str]) -> None:
        self.rules = rules
        self.fields = Headings(rules.fields)
        meter = (usual := usual_character(rules)) and rules.meter(usual)
        self.start, self.lowest = (meter.value, meter.bands[0].low) if meter else (0, 0)
        self.settled = closing_fields(rules)
        self.raised_by_deeds = [*self.settled, *rules.general_deeds()]
        self.counters = [n for n, one in rules.fields.items() if one.kind.counter and n != rules.score_name]
        # The roles of columns that say how a counter then stood.
        self.standing = {f"{name}-after": name for name in self.counters if name not in self.settled}
        self._starting_full = {name for name in self.counters if usual and getattr(usual, name)}
        self.flags = [name for name, value in rules.veiled_defaults().items() if value is False]
        self.score_label = score = meter.label if meter else label(rules.score_name)
        self.meanings = WORD_ROLES | {
            "amount": "what the deed was worth",
            **{name: f"{label(name)} gained" for name in self.counters},
            **{role: f"{label(name)} afterwards" for role, name in self.standing.items()},
            "total": "the game session's total so far",
            "roll": "the dice",
            "before": f"{score} before",
            "score": f"{score} afterwards",
            "change": f"the change of {score}",
            "loss": f"{score} lost",
            **{name: f"whether {name}" for name in self.flags},
        }
        kind = Choice("", tuple(self.meanings))
        self._chosen: dict[str, str] = {
            fold(name): kind.read(role, f"Column {name}") for name, role in chosen.items()
        }
        self._role = cache(self._read_role)

    def chosen(self, column: Column) -> str | None:
        names = map(fold, (str(column), column.heading, column.letter)) if self._chosen else ()
        return next((self._chosen[name] for name in names if name in self._chosen), None)

    def _read_role(self, heading: str) -> str:
        bare = _ASIDE.sub("", heading)
        role = _ROLES.get(squeezed(bare), "")
        if hidden := secrets.secret_role(heading):
            rest = secrets.GM_WORDS.sub("", heading)
            if squeezed(rest) in ("deed", "move", "action"):
                return "deed"
            return role if role in ("character", "session", "date") else self._number_role(rest) or hidden
        if _ROLES.get(squeezed(_FOR_PLAYERS.sub("", heading))) == "note":
            return "note"
        # A note with any other aside, such as "(for me)", may not be meant for players.
        return "gm-note" if role == "note" else role or self._number_role(heading) or self._number_role(bare)

    def _number_role(self, heading: str) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\+ ?/? ?[-−]|±", " change ", heading))
        words = " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
        role = next((role for role, some in _QUALIFIERS.items() if re.search(rf"\b(?:{some})\b", words)), "")
        if not (rest := _FILLER.sub("", QUALIFIER.sub("", words)).strip()):
            return "score" if role == "total" and not self.settled else role
        if not (field := self.field(rest)) or field in self.flags:
            return field
        if field == self.rules.score_name or role == "roll":
            return {"": "score", "total": "score", "amount": "change"}.get(role, role)
        if role in ("amount", "change") or (not role and field in self.raised_by_deeds):
            return field
        if (role == "score" or (not role and field in self._starting_full)) and field not in self.settled:
            return f"{field}-after"
        return "total" if role == "total" and field in self.settled[:1] else ""

    def field(self, words: str) -> str:
        """The counter or flag that the words name. The score and the flags may be abbreviated."""
        score, short = self.rules.score_name, squeezed(words)
        if short in ("score", squeezed(score), squeezed(self.score_label)):
            return score
        known = [
            name for name in (score, *self.flags) if short[2:] and name.isalpha() and name.startswith(short)
        ]
        field = self.fields.field(words) or next(iter(known), "")
        return field if field in (score, *self.counters, *self.flags) else ""

    def header(self, cells: list[str]) -> list[Column]:
        """The columns that a row names, or none if it is no log's header."""
        columns = []
        for index, heading in enumerate(map(str.strip, cells)):
            role = self.chosen(Column(letter(index), heading)) or self._role(heading[:200])
            columns.append(Column(letter(index), heading, "" if role == "ignore" else role))
        roles = {column.field for column in columns}
        is_header = roles & {"character", "session", "date"} or len(number_roles(roles)) > 1
        return columns if is_header and any(cells[1:]) and not cells[0].endswith(":") else []

    def columns(self, table: Table, numeric: set[str]) -> list[Column]:
        """The header's columns, read together. `numeric` has the letters of those that hold numbers.

        Where a sheet has columns for each character, a column's `key` is that character's name.
        """
        columns = table.columns
        for roles, headings in _FALLBACKS.items():
            if table.fields().isdisjoint(roles):
                fitting = [
                    one for one in columns if squeezed(one.heading) in headings and not self.chosen(one)
                ]
                columns = [structs.replace(one, field=roles[0]) if one in fitting else one for one in columns]
        if any(one.field == "character" for one in columns):
            return self._without_duplicates(columns)
        if table.above and len({one.heading for one in columns if one.heading}) < len(columns) - 1:
            # The same headings come again under each name, which stands above them in a merged cell.
            name, merged = "", []
            for over, one in zip(chain(table.above[-1], repeat("")), columns, strict=False):
                name = over or name
                merged.append(one.heading if one.field in WORD_ROLES else f"{name} {one.heading}")
            columns = self.header(merged) or columns
        if number_roles({self._role(one.heading[:200]) for one in columns}) - {"total", *self.flags}:
            return self._without_duplicates(columns)
        # The role that the GM gives to one character's plain column goes for the others' too.
        plain = [self.chosen(one) for one in columns if not self._role(one.heading[:200])]
        chosen = next((role for role in plain if role and role not in WORD_ROLES), None)
        owned = [self._with_character(one, chosen, has_numbers=one.letter in numeric) for one in columns]
        groups = [[one for one in owned if one.key == key] for key in {one.key for one in owned}]
        by_letter = {one.letter: one for group in groups for one in self._without_duplicates(group)}
        return [by_letter[one.letter] for one in columns]

    def _with_character(self, column: Column, plain: str | None, *, has_numbers: bool) -> Column:
        """Finds the character in a heading such as `Kira`, `Kira's Conflict` or `Roll (Kira)`."""
        chosen, heading = self.chosen(column), column.heading[:200]
        if column.field == "total" or squeezed(heading) in ("", "total", "average", "avg", "sum", "party"):
            return Column(column.letter, column.heading)
        if self._role(heading) or chosen in WORD_ROLES:
            return column
        words = re.sub(r"['’]s\b|[():]| - ", " ", heading).split()[:9]
        halves = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
        for name, rest in [*halves, *(half[::-1] for half in reversed(halves))]:
            if role := self._role(rest):
                return structs.replace(column, field=chosen or role, key=name)
        if not has_numbers:
            return column
        if plain and not chosen:
            self._chosen[fold(str(column))] = plain
        return structs.replace(column, field=chosen or plain or "score", key=heading)

    def _without_duplicates(self, columns: list[Column]) -> list[Column]:
        """Where two columns have one role, keeps the likelier and gives the other another role, or none."""
        roles = {column.field for column in columns}

        def having(role: str) -> list[Column]:
            return [one for one in columns if one.field == role and not secrets.GM_WORDS.search(one.heading)]

        scores = sorted(having("score"), key=lambda one: bool(QUALIFIER.search(one.heading)))
        names = sorted(having("character"), key=lambda one: squeezed(one.heading) == "name")
        deeds = sorted(having("deed"), key=lambda one: squeezed(one.heading) not in ("deed", "move"))
        changed = dict.fromkeys(scores[:-1], "" if "before" in roles else "before")
        changed |= dict.fromkeys(names[1:], "") | dict.fromkeys(deeds[1:], "note")
        if roles & {"amount", *self.counters}:
            changed |= dict.fromkeys(having("total"), "")
        if "loss" in roles:
            changed |= dict.fromkeys(having("amount"), "change")
        return [
            structs.replace(one, field=self.chosen(one) or changed[one]) if one in changed else one
            for one in columns
        ]


def number_roles(roles: set[str]) -> set[str]:
    return roles - {"", *WORD_ROLES}
