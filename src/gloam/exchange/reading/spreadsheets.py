"""A party's sheet: from rows under a header with a name column, to characters."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import islice

from gloam.campaign.imports.party import CharacterData
from gloam.engine import limits
from gloam.engine.kinds import Kind, Number
from gloam.engine.params import Params
from gloam.engine.refusal import Refusal, TooMuch, WayOut, quoted
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import listing
from gloam.exchange.reading.cell_cache import cell_cache
from gloam.exchange.reading.cells import number_of, plain_text, value_of
from gloam.exchange.reading.contents import TRACKS, Contents, bad_file, game_of
from gloam.exchange.reading.headings import NAME, STAGE, Headings, core_of
from gloam.exchange.reading.tables import Column, Table, squeezed
from gloam.rules.catalogue import BUILT_IN
from gloam.rules.house import named_rules

SUMS = ("total", "totals", "grandtotal", "sum", "average")
_OUT_OF = re.compile(r"(\d{1,6}) ?(?:/|of) ?(\d{1,6})")


def _check_header(table: Table, rules: AnyRules, playing: str) -> None:
    seen: dict[tuple[str, str], Column] = {}
    for column in table.columns:
        first = seen.setdefault((column.field, column.key.casefold()), column)
        if column.field and first is not column and not _holds_groups(column, rules.add_fields):
            raise bad_file(f"Columns {first} and {column} both hold {column.field}. Keep one.")
    headings = {squeezed(column.heading) for column in table.columns if not column.field}
    if headings & {"session", "date"} and headings & {"deed", "roll"}:
        history = WayOut(option="history")
        raise bad_file("It is a history, and no party sheet. Give it alone, with ", history, ".")
    ours = [rules.add_fields[field].kind for field in table.fields() & rules.add_fields.keys()]
    unknown = [column.heading for column in table.columns if column.heading and not column.field]
    if not unknown or any(kind.counter for kind in ours):
        return
    # None of this game's scores is here. Are another game's?
    headings = {column.heading for column in table.columns}
    games = {game: _fields_named(game, headings) for game in (*BUILT_IN, *TRACKS) if game != game_of(rules)}
    game = max(games, key=lambda game: len(games[game]))
    theirs = {heading: games[game][heading] for heading in unknown if heading in games[game]}
    scores = sum(kind.counter for kind in theirs.values())
    has_ours = any(isinstance(kind, Number) for kind in ours)
    is_theirs = scores > 1 or (scores and len(theirs) > 2) if has_ours else scores or len(theirs) > 1
    if is_theirs and len(theirs) > len(table.fields() - {NAME, "npc", "absent", "player", "groups"}):
        raise bad_file(
            f"It looks like a sheet for another game: this campaign plays {playing}, which has no "
            f"{listing(map(quoted, theirs), 'or')}. Use it with a campaign from ",
            WayOut("new", argument=game, host=True),
            f", or head its columns name, {', '.join(usual_columns(rules))}.",
        )


@cache
def _fields_of(game: str) -> Params:
    return named_rules(game).layered().add_fields


def _fields_named(game: str, headings: set[str]) -> dict[str, Kind]:
    known = Headings(fields := _fields_of(game))
    return {heading: fields[name].kind for heading in headings if (name := known.field(heading)) in fields}


def usual_columns(rules: AnyRules) -> list[str]:
    """The fields to suggest as headings. Rare fields and bookkeeping are left out."""
    return [
        name for name, one in rules.add_fields.items() if rules.labels.get(name) != "" and not one.kind.rare
    ]


def _totals(table: Table, rules: AnyRules) -> dict[str, str]:
    """The fields whose heading also names a derived value, as `Shadow` does for Shadow points."""
    derived = {core_of(name): name for name in rules.labels.keys() - rules.fields.keys()}
    known = Headings(rules.add_fields)
    loose = {one.field: core_of(one.heading) for one in table.columns if not known.exact(one.heading)}
    return {field: derived[core] for field, core in loose.items() if field and core and core in derived}


def _holds_groups(column: Column, fields: Params) -> bool:
    """Groups alone may come from several columns, such as Faction and Group."""
    return column.field == "groups" and fields["groups"].kind.public


def read_sheet(table: Table | None, rules: AnyRules, playing: str) -> Contents:
    if table is None:
        raise bad_file(
            "It is no character file, and no party sheet either, since no column is headed name. "
            f"Put a row above the characters, such as: name, {', '.join(islice(rules.add_fields, 3))}."
        )
    contents = Contents("a party sheet")
    _check_header(table, rules, playing)
    names = next(column for column in table.columns if column.field == NAME)
    unknown = {column for column in table.columns if column.heading and not column.field}
    # What a workbook hides must not reach the players, who see every name, player and group.
    public = {name for name, param in rules.add_fields.items() if param.kind.public}
    hidden = [one for one in table.columns if one.letter in table.hidden_columns and one.field in public]
    totals, maximums, unused_maximums = _totals(table, rules), rules.maximums(), dict[str, None]()
    for number, filled in table.filled_rows():
        if len(contents.characters) > limits.CHARACTERS:
            raise TooMuch(f"It has over {limits.CHARACTERS:,} characters. Trim it.")
        unknown.update(column for column in filled if not column.field)
        shown = {column: cell for column, cell in filled.items() if column not in hidden}
        character = _row(number, shown, rules.add_fields, table.decimal_comma)
        character.columns = _by_path(*shown, names)
        character.totals = {field: total for field, total in totals.items() if field in character.values}
        if _is_footer(character):
            contents.left.append(f"row {number}, {quoted(character.name)}, which is no character")
        elif number in table.hidden_rows and character.name:
            contents.left.append(f"row {number}, {quoted(character.name)}, which is hidden")
        # A column of tick boxes fills every row below the party with "false".
        elif character.name or any(
            str(value).casefold() not in ("false", "no") for value in character.values.values()
        ):
            contents.characters.append(character)
            unused_maximums.update(dict.fromkeys(_split_maximums(character, maximums)))
    contents.left += (f"the column {column}" for column in table.columns if column in unknown)
    contents.left += (f"the column {column}, which is hidden" for column in hidden)
    contents.left += (f"the maximums in the column {column}" for column in unused_maximums)
    return contents


@cell_cache  # rows that fill the same columns share one
def _by_path(*columns: Column) -> Mapping[str, str]:
    return {column.path: str(column) for column in columns}


def _row(number: int, filled: dict[Column, str], fields: Params, decimal_comma: bool) -> CharacterData:
    character = CharacterData("", {}, row=number)
    for column, cell in filled.items():
        path, text = column.path, plain_text(cell)
        if column.field == NAME:
            character.name = text
        elif column.key:
            character.values[path] = number_of(text, decimal_comma=decimal_comma)
        elif column.field in fields:
            if path in character.values:
                text = f"{character.values[path]},{text}"
            character.values[path] = value_of(fields[path].kind, text, decimal_comma=decimal_comma)
        elif column.field == STAGE:
            character.stage = text
    return character


def _split_maximums(character: CharacterData, maximums: Mapping[str, str]) -> list[str]:
    """Reads `48/60`, and returns the columns whose maximum no field holds."""
    unused = []
    for field, top in maximums.items():
        if not (found := _OUT_OF.fullmatch(str(character.values.get(field)))):
            continue
        current, most = found.groups()
        with character.blaming(field):
            if int(current) > int(most):
                raise Refusal(
                    "ambiguous",
                    f"{quoted(found[0])} is above its own maximum. Write the current value alone.",
                )
            if top and (held := character.values.setdefault(top, most)) != most:
                raise Refusal(
                    "ambiguous",
                    f"{quoted(found[0])} has a maximum of {most}, but column {character.columns[top]} "
                    f"has {quoted(held)}. Make them agree.",
                )
        character.values[field] = current
        if top:
            character.columns = {top: character.columns[field], **character.columns}
        else:
            unused.append(character.columns[field])
    return unused


def _is_footer(character: CharacterData) -> bool:
    """Whether the row is a `#` remark or a row of totals. A character called Total has more than numbers."""
    if character.name.startswith("#"):
        return not character.values
    is_number = (re.fullmatch(r"[-\d.,]+", str(value)) for value in character.values.values())
    return squeezed(character.name) in SUMS and all(is_number) and not character.stage
