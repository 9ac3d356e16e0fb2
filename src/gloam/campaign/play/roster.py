"""`add`, `set`, `rename`, `retire`, `import` and `rules`. None of them rolls a die."""

from typing import Any

from msgspec import structs

from gloam.campaign.play import commands
from gloam.campaign.play.differences import (
    change_lines,
    changed_fields,
    changed_settings,
    in_words,
    setting_line,
)
from gloam.campaign.play.steps import Play
from gloam.campaign.play.world import CLOCK, SEATS, TABLE, Rulebook, StoredCharacter
from gloam.engine import limits
from gloam.engine.clocks import Clock
from gloam.engine.edits import edited_values
from gloam.engine.lines import make_character
from gloam.engine.params import plain_values, struct_params
from gloam.engine.refusal import Disallowed, Refusal, TooMuch, WayOut, refused_within
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import figure, label
from gloam.ledger.records import Line
from gloam.rules.catalogue import default_rules, rules_in_words


def _check_free(play: Play, name: str, character: int) -> None:
    holder = play.world.named(name)
    if holder and holder.id != character:
        retired = " by a retired character" if holder.retired else ""
        raise Refusal(
            "exists",
            f"The name {holder.name} is taken{retired}. Pick another, or ",
            WayOut("rename"),
            " them.",
        )


def add(play: Play, command: commands.Add) -> None:
    world, rules = play.world, play.world.rules
    _check_free(play, command.name, command.id)
    if added := world.member(command.id):
        raise Refusal("exists", f"{added.name} is in the campaign already.")
    if (seat := world.get(SEATS) + 1) > limits.CHARACTERS:
        raise TooMuch(f"A campaign holds {limits.CHARACTERS:,} characters. Start another for more.")
    play.turn.subject = None
    with refused_within(command.name):
        state = make_character(rules, edited_values(rules.add_fields, command.edits))
    state = rules.join(state) if world.clock.in_session else state
    play.watch(command.id)
    world.put(SEATS, seat)
    world.seat(StoredCharacter(command.id, command.name, seat, False, state))
    if play.quiet:
        return
    meter = rules.meter(state)
    standing = f"{rules.stage(state)}, {meter.label} {figure(meter.value)}" if meter else ""
    play.lines.append(
        Line(command.id, "working", standing, "Joins as an NPC" if state.npc else "Joins the party")
    )
    for move, reason in rules.prompts(state).items():
        play.say(command.id, f"{reason}, so has the move “{rules.moves[move].label}”.", "gm")
    for reminder in rules.reminders(state):
        play.say(command.id, reminder, "gm")


def set_fields(play: Play, command: commands.Set) -> None:
    if command.id is None:
        _set_table(play, command)
        return
    rules, member = play.world.rules, play.in_play(command.id, or_retired=True)
    play.turn.subject = member.id
    values = edited_values(rules.fields, command.edits, member.state, rules.shifted)
    shifted = {edit.field for edit in command.edits if edit.operator != "="}
    state = rules.edit_by_hand(member.state, values, shifted)
    before = play.world.sheet(member.id)
    play.update(member, state)
    sheet = play.world.sheet(member.id)
    given = {edit.field for edit in command.edits if edit.operator == "="}
    asked = {name: rules.fields[name].kind.plain(value) for name, value in values.items() if name in given}
    lines = change_lines(rules, member.id, changed_fields(before, sheet), values)
    for name, pair in changed_fields(asked, sheet).items():
        wanted, got = (in_words(rules.fields, name, value) for value in pair)
        if not rules.fields[name].kind.beside:  # what overflows into the field beside it is not lost
            text = f"{rules.called(name)} is {got}, not {wanted}, because of the other fields"
            lines.append(Line(member.id, "gm", text))
    play.lines += lines or [Line(member.id, "working", "was so already")]
    play.tell_standing(member, state)


def _set_table(play: Play, command: commands.Set) -> None:
    changes: dict[str, list[Any]] = {}
    for key, before in ((TABLE, play.turn.table), (CLOCK, play.world.clock)):
        edits = [edit for edit in command.edits if (edit.field in struct_params(Clock)) == (key == CLOCK)]
        after = structs.replace(before, **edited_values(struct_params(type(before)), edits, before))
        play.world.put(key, after)
        changes |= changed_fields(plain_values(before), plain_values(after))
    play.turn.table = play.world.get(TABLE)
    play.lines += change_lines(play.world.rules, None, changes) or [
        Line(None, "working", "The table was so already.")
    ]


def import_party(play: Play, command: commands.Import) -> None:
    for step in command.steps:
        if isinstance(step, commands.Add):
            add(play, step)
        else:
            set_fields(play, step)


def rename(play: Play, command: commands.Rename) -> None:
    member = play.in_play(command.id, or_retired=True)
    _check_free(play, command.name, member.id)
    play.watch(member.id)
    play.world.seat(structs.replace(member, name=command.name))
    # An old name may have been an NPC's secret.
    play.say(member.id, f"renamed from {member.name}", "gm")


def session_marks(rules: AnyRules) -> dict[str, Any]:
    """The fields that last for one game session, with their ordinary values."""
    return rules.veiled_defaults() | {"absent": False}


def retire(play: Play, command: commands.Retire) -> None:
    member = play.in_play(command.id, or_retired=True)
    play.turn.subject = member.id
    if member.retired != command.back:
        raise Disallowed("in play already." if command.back else "retired already.")
    state = play.world.rules.settle(member.state) if command.back else member.state
    unmarked = structs.replace(state, **session_marks(play.world.rules)) if command.unmarks else state
    play.update(structs.replace(member, retired=not command.back, asked=()), unmarked)
    leaves = "dies" if command.died else "retires"
    play.say(member.id, "returns to play" if command.back else f"{leaves}, and keeps their history")
    play.tell_standing(member, state)


def _setting_lines(old: AnyRules, rules: AnyRules, changes: dict[str, list[Any]]) -> list[str]:
    """A new edition rewrites most of a track, so only what the table will see of it is named."""
    if "edition" not in changes:
        return [setting_line(rules, *change) for change in changes.items()]
    added = {
        "moves": [move.label for name, move in rules.moves.items() if name not in (*old.moves, "answer")],
        "fields": [rules.labels.get(name, "") for name in rules.fields if name not in old.fields],
        "settings": [rules.called(name) for name in rules.setting_params if name not in old.setting_params],
    }
    changed = [
        name for name in changes if name in old.setting_params and not isinstance(changes[name][1], list)
    ]
    lines = [setting_line(rules, name, changes[name]) for name in changed]
    return lines + [
        f"New {what}: {' · '.join(filter(None, some))}" for what, some in added.items() if any(some)
    ]


def change_rules(play: Play, command: commands.ChangeRules) -> None:
    world, old, house = play.world, play.world.rules, command.house
    rules, title = old, world.book.name
    if house:
        if house.base != world.book.base:
            raise Refusal(
                "bad-settings",
                f"{house.name} builds on {house.base}, and this campaign plays {world.book.base}. "
                "Start a new campaign to play it.",
            )
        if house.adds:
            title = " + ".join(dict.fromkeys([*title.split(" + "), house.name]))
        else:
            table_settings = {name: getattr(old.settings, name) for name in old.settings.of_the_table()}
            rules, title = default_rules(house.base).changed(table_settings), house.name
        with refused_within(f"{house.name} does not fit the rules in force"):
            for layer in house.layers:
                rules = rules.changed(layer)
            rules.checked()
    rules = rules.changed(command.changes).checked()
    before = {member.id: member.state for member in world.party()}
    for character in before:
        play.watch(character)
    world.change_rules(Rulebook.of(world.book.base, title, rules))
    play.turn.table = world.get(TABLE)
    if house:
        play.say(None, f"The rules are now {rules_in_words(title, world.rules)}.")
    changes = changed_settings(old, world.rules)
    names = world.rules.new_names(old)
    for was, name in names.items():
        play.say(None, f"{label(was)} is now called {label(name)}, and everyone keeps what they have.")
    rest = {
        path: one for path, one in changes.items() if path.partition(".")[2] not in (*names, *names.values())
    }
    for line in _setting_lines(old, world.rules, rest):
        play.say(None, line)
    if not changes:
        play.say(None, "No setting changes.")
    for warning in () if play.quiet else world.rules.warnings():
        play.say(None, warning, "gm")
    for member in world.party():
        play.turn.subject = member.id
        state = world.rules.settle(member.state)
        play.update(member, state)
        play.tell_standing(member, state, (old, before[member.id]))
