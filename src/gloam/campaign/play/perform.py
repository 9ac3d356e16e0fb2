"""Running a command, whether live, in a preview or in a replay. `roster.py` has those that roll no die."""

from __future__ import annotations  # or each move would build the types of its inner functions

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import Raw, convert, json, structs, to_builtins

from gloam.campaign.play import commands, roster
from gloam.campaign.play.differences import changed_fields
from gloam.campaign.play.steps import Play
from gloam.campaign.play.summaries import DISMISSALS
from gloam.campaign.play.world import CLOCK, TABLE, Asked, Member, World
from gloam.engine.clocks import TICKS, Clock
from gloam.engine.dice import DieRefusal, Faces, NeedsRoll, roller
from gloam.engine.kinds import Other
from gloam.engine.params import struct_params
from gloam.engine.refusal import Disallowed, Message, Refusal, TooMuch, WayOut
from gloam.engine.state import Settings
from gloam.engine.turn import Turn
from gloam.engine.words import label, pick
from gloam.ledger.records import OpeningRolls, Telling

MOST_NAMED_ABSENT = 6  # at an open table most are away


def perform(play: Play, command: commands.Played, *, secret: bool = False) -> None:
    """Changes the play's world, or refuses and leaves it as it was."""
    try:
        if isinstance(command, commands.Start):
            _start(play, command, secret=secret)
        else:
            _PERFORMERS[type(command)](play, command)
        if play.turn.table is not play.world.get(TABLE):
            play.world.put(TABLE, play.turn.table)
    except Refusal as refusal:
        _name_subject(play, refusal)
        play.world.roll_back()
        raise


def told(play: Play, command: commands.Played, hidden: tuple[int, ...] = (), **details: Any) -> Telling:
    """The telling of a finished play. Characters `hidden` in an earlier telling of it stay hidden."""
    telling = Telling(
        command=commands.stored(command),
        session=play.world.clock.session,
        named=command.named(),
        dice=tuple(play.dice.record),
        lines=tuple(play.lines),
        results=play.results(),
        changes=play.world.take_changes(),
        opening=play.opening,
        **details,
    )
    members = map(play.world.member, telling.characters())
    npcs = [one.id for one in members if one and (one.state.npc or one.id in hidden)]
    return structs.replace(telling, hidden=tuple(npcs)) if npcs else telling


def _do(play: Play, command: commands.Do) -> None:
    rules = play.world.rules
    move = pick(command.move, rules.moves, "move", prefix=False)

    def make(turn: Turn[Any], me: Any) -> Any:
        given = {**command.arguments}
        for key, other in command.others.items():
            given[key] = Other(other, play.in_play(other).state)
        return rules.play(turn, me, move, move.bind(given))

    def is_answered(me: Any, asked: Asked) -> bool:
        if asked.entry == command.answers:
            return True
        may_use = not move.params.keys().isdisjoint(asked.rolled)
        return may_use and any(
            answer.move == move.name for answer in rules.question(me, asked.rolled).answers
        )

    play.turn.others = []
    for member in map(play.in_play, command.ids):
        if member.asked:
            member = play.close(member, partial(is_answered, member.state))
        play.each(member, make, move.label)
    reaching, play.turn.others = play.turn.others, None  # so that these rules cannot add more
    for source, rule in reaching:
        for member in play.world.party():
            if member.id != source and not (member.state.npc or member.state.absent):
                play.each(member, rule)
    if not command.ids:
        play.turn.table = play.table(lambda turn: make(turn, turn.table), move.label)
    for character, state in play.table(lambda turn: rules.after_move(turn, move, play.world.others)).items():
        play.update(play.in_play(character), state)


def _name_subject(play: Play, refusal: Refusal) -> None:
    """Puts the character's name into a refusal, since the rules know only ids."""
    if isinstance(refusal, Disallowed | TooMuch):
        refusal.subject = play.turn.subject
    if not isinstance(refusal, Disallowed | DieRefusal):
        return
    if isinstance(refusal, DieRefusal):
        refusal.picks = [play.world.get(character).name for character in refusal.die.among]
    if refusal.subject is not None and (member := play.world.member(refusal.subject)):
        refusal.within(member.name)
        if isinstance(refusal, DieRefusal):
            refusal.details["die"]["for"] = member.name
    else:
        refusal.text = refusal.text.sentence()


def _start(play: Play, command: commands.Start, *, secret: bool) -> None:
    world, rules, clock = play.world, play.world.rules, play.world.clock
    if clock.in_session:
        raise Refusal(
            "not-allowed",
            Message(f"Game session {clock.session} is under way already. Close it with ", WayOut("end"), "."),
        )
    for member in (one for one in world.party() if one.closing):  # only a correction leaves any so late
        play.each(play.close(member, lambda asked: asked.kind == "closing"), rules.end)
    ticks = () if command.same_scene else TICKS["scene"]
    opening = clock if clock == Clock() else clock.after(ticks)  # a campaign opens on scene 1
    world.put(CLOCK, structs.replace(opening, session=clock.session + 1, in_session=True, veiled=secret))
    title = f": “{command.title}”" if command.title else "."
    play.say(None, f"Game session {clock.session + 1} begins{title}")
    for member in map(play.in_play, command.absent):
        play.update(member, structs.replace(member.state, absent=True))
    if play.standing and play.standing.opening:
        _keep_opening(play, play.standing, play.standing.opening)
    elif command.opening:
        _open_table(play, command.trigger)
    for member in world.party():
        if member.state.absent and len(command.absent) <= MOST_NAMED_ABSENT:
            play.say(member.id, "absent")
        play.each(play.lapse(member), lambda turn, me: rules.start(turn, rules.pass_time(turn, me, ticks)))


def _open_table(play: Play, trigger: int | None) -> None:
    if trigger is not None:
        picked, play.turn.subject = play.in_play(trigger).state, trigger
        if picked.absent or not play.world.rules.can_be_triggered(picked):
            why = "away" if picked.absent else "not one whom these rules can trigger"
            raise Disallowed(f"{why}. Leave out ", WayOut(field="trigger"), ", or pick another.")
    play.turn.picked = trigger
    party = play.world.others()
    first_line, fields = len(play.lines), {}
    for character, state in play.table(lambda turn: play.world.rules.open_table(turn, party)).items():
        member = play.in_play(character)
        changes = changed_fields(structs.asdict(member.state), structs.asdict(state))
        fields[character] = {name: to_builtins(after) for name, (_, after) in changes.items()}
        play.update(member, state)
    table = Raw(json.encode(play.turn.table))
    play.opening = OpeningRolls(table, fields, len(play.dice.record), len(play.lines) - first_line)


def _keep_opening(play: Play, earlier: Telling, opening: OpeningRolls) -> None:
    """The table played by those opening rolls that evening, so a correction leaves them as they were."""
    world = play.world
    play.turn.table = world.rules.table_given(world.decode(TABLE, bytes(opening.table)), play.turn.table)
    for character, fields in opening.fields.items():
        if (member := world.member(character)) and not member.retired:
            play.update(member, convert(to_builtins(member.state) | fields, type(member.state)))
    play.dice.record += earlier.dice[: opening.faces]
    for line in earlier.lines[1 : 1 + opening.lines]:
        about = None if line.subject is None else world.member(line.subject)
        play.lines.append(
            structs.replace(line, text=world.rules.retold(about.state, line.text)) if about else line
        )
    play.opening = structs.replace(opening, stands=True)


def _arrive(play: Play, command: commands.Arrive) -> None:
    world = play.world

    def join(turn: Turn[Any], me: Any) -> Any:
        if not me.absent:
            raise Disallowed(
                "here already. Only one who was marked as away at ",
                WayOut("start", argument="absent=NAME"),
                " can arrive.",
            )
        me = structs.replace(me, absent=False)
        return world.rules.arrive(turn, me) if world.clock.in_session else me

    play.each(play.in_play(command.id), join, "Arrives")


def _end(play: Play, command: commands.End) -> None:
    world, rules, clock = play.world, play.world.rules, play.world.clock
    if not clock.in_session:
        raise Refusal("not-allowed", "No game session is under way. Open one with ", WayOut("start"), ".")

    def close(turn: Turn[Any], me: Any) -> Any:
        return structs.replace(rules.end(turn, me), absent=False)

    def skip(turn: Turn[Any], me: Any) -> Any:
        """Treats the character as away, with a silent turn so that the rules do not say that they are."""
        turn.say("makes no closing roll")
        return close(Turn(turn.dice, turn.table), structs.replace(me, absent=True))

    play.say(None, f"Game session {clock.session} ends.")
    waits = False
    for member in map(play.lapse, world.party()):
        if member.id in command.waiting and member.id not in command.skip and rolls_at_end(world, member):
            play.ask(member, Asked(play.entry, "closing"))
            play.say(member.id, "has the closing roll to make", "note")
            waits = True
        else:
            play.each(member, skip if member.id in command.skip else close)
    play.table(rules.close_table)
    # A secret trigger must not show before the roll that it doubles.
    world.put(CLOCK, structs.replace(clock, in_session=False, veiled=clock.veiled and waits))


def due_before(world: World, command: commands.Played) -> list[Member]:
    """The characters whose closing roll must be made first, because the command would change them."""
    match command:
        case commands.Note() | commands.Rename() | commands.Offer() | commands.Dismiss():
            return []
        case commands.ChangeRules(changes, None) if changes.keys() <= struct_params(Settings).keys():
            return []
        case commands.Start() | commands.ChangeRules():
            return [member for member in world.party() if member.closing]
        case commands.Next(clock, ids):
            turn = Turn(Faces(roller(lambda sides: 1)), world.table)
            waiting = (one for one in world.party() if one.closing and one.id in (ids or (one.id,)))
            return [
                one for one in waiting if world.rules.pass_time(turn, one.state, TICKS[clock]) != one.state
            ]
    return [one for one in map(world.member, dict.fromkeys(command.named())) if one and one.closing]


def rolls_at_end(world: World, member: Member) -> bool:
    try:
        world.rules.end(Turn(Faces(), world.table), member.state)
    except NeedsRoll:
        return True
    return False


def _advance(play: Play, command: commands.Next) -> None:
    world, rules = play.world, play.world.rules
    ticks = pick(command.clock, rules.ticks, "clock", prefix=False)
    if command.clock not in TICKS:  # the rule set's own, of which no count is kept
        play.say(None, f"{rules.labels.get(command.clock) or label(command.clock)}.")
    elif not command.ids:
        world.put(CLOCK, world.clock.after(ticks))
        reached = f"{ticks[0].capitalize()} {getattr(world.clock, ticks[0])} begins."
        play.say(None, f"A year passes. {reached}" if command.clock == "year" else reached)
    for member in map(play.in_play, command.ids) if command.ids else world.party():
        lead = f"A new {command.clock}" if command.ids and command.clock in TICKS else ""
        play.each(play.lapse(member), lambda turn, me: rules.pass_time(turn, me, ticks), lead)


def _set(play: Play, command: commands.Set) -> None:
    roster.set_fields(play, command)
    fields = {edit.field for edit in command.edits}
    play.table(lambda turn: play.world.rules.after_edit(turn, fields, play.world.others))


def _note(play: Play, command: commands.Note) -> None:
    if command.id is not None:
        play.in_play(command.id, or_retired=True)
    play.say(command.id, f"“{command.text}”")


def _dismiss(play: Play, command: commands.Dismiss) -> None:
    play.close(play.in_play(command.id), lambda asked: asked.entry == command.entry)
    play.say(command.id, DISMISSALS[command.answer], "event" if command.answer == "refuse" else "note")


def try_out(world: World, me: Any, deed: commands.Do) -> None:
    """Refuses one character's move if the rules would not take it now. It changes nothing."""
    from gloam.engine.branches import Middling

    if (move := world.rules.moves.get(deed.move)) is None:
        raise Disallowed("the rules no longer have that move.")
    named = {key: world.member(other) for key, other in deed.others.items()}
    others = {key: Other(other.id, other.state) for key, other in named.items() if other}
    turn = Turn(Faces(otherwise=Middling()), world.table)
    turn.subject = deed.ids[0]
    world.rules.play(turn, me, move, move.bind(deed.arguments | others))


def _offer(play: Play, command: commands.Offer) -> None:
    rules, (character,) = play.world.rules, command.move.ids
    move, member = pick(command.move.move, rules.moves, "move", prefix=False), play.in_play(character)
    play.turn.subject = character
    if member.state.npc:
        raise Disallowed("an NPC has no player to tempt.")
    try_out(play.world, member.state, command.move)
    play.ask(member, Asked(play.entry, "offer"))
    play.say(character, f"is offered: {move.label}")


_PERFORMERS: dict[type, Callable[[Play, Any], None]] = {
    commands.Do: _do,
    commands.End: _end,
    commands.Note: _note,
    commands.Dismiss: _dismiss,
    commands.Offer: _offer,
    commands.Arrive: _arrive,
    commands.Next: _advance,
    commands.Add: roster.add,
    commands.Set: _set,
    commands.Rename: roster.rename,
    commands.Retire: roster.retire,
    commands.ChangeRules: roster.change_rules,
    commands.Import: roster.import_party,
}
