"""What a command would or could do: the reply to its dry run, and the warning that a page gives first."""

from collections.abc import Mapping, Sequence

from msgspec import UNSET, structs

from gloam.campaign.play import commands
from gloam.campaign.play.chances import (
    CERTAIN,
    Chances,
    States,
    by_name,
    chance_lines,
    chances_of,
    chances_tonight,
    in_words,
    states_after,
    states_after_closing,
    warning_lines,
)
from gloam.campaign.play.world import Member
from gloam.campaign.replies import Reply, Said
from gloam.campaign.request import Request, Risk, Unconfirmed
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.price import closing_risks, price_of_deed
from gloam.engine.turn import Fact
from gloam.ledger.records import Telling


def exact(tx: Transaction, command: commands.Played, telling: Telling, reply: Reply) -> Reply:
    """The dry run of a command that needed no further die. It puts back what the command changed."""
    states: dict[int, States] = {one.id: {tx.world.get(one.id).state: 1.0} for one in telling.results}
    tx.world.load({change.key: bytes(change.before) for change in telling.changes})
    return _with_chances(tx, command, states, reply)


def unrolled(tx: Transaction, command: commands.Played, faces: Sequence[str]) -> Reply:
    return _counted(tx, command, *states_after(tx.world, command, tuple(faces)))


def after_closing(tx: Transaction, command: commands.Played, due: Sequence[Member]) -> Reply:
    """The dry run of a command that closing rolls must precede. It can give only chances."""
    return _counted(tx, command, states_after_closing(tx.world, command, due, tx.visibility.veiled()), [])


def _counted(
    tx: Transaction, command: commands.Played, states: Mapping[int, States] | None, warnings: list[Fact]
) -> Reply:
    chances = _shown(tx, chances_of(tx.world.rules, states))
    facts = tx.visibility.facts([*chance_lines(tx.world, chances), *warning_lines(warnings)])
    reply = Reply(revision=tx.revision, lines=[*map(str, facts)], facts=facts, dry_run=True)
    return _with_chances(tx, command, states, reply)


def closing(tx: Transaction, member: Member) -> Reply:
    view = tx.visibility.character(member)
    facts = [Said(None, "note", risk) for risk in closing_risks(view)]
    chances = by_name(_tonight(tx, {member.id: {view.state: 1.0}}), tx.visibility.name)
    return Reply(revision=tx.revision, lines=[*map(str, facts)], facts=facts, dry_run=True, chances=chances)


def _shown(tx: Transaction, chances: Chances | None) -> Chances | None:
    return chances and {one: stages for one, stages in chances.items() if tx.visibility.sees_chances(one)}


def _tonight(tx: Transaction, states: Mapping[int, States]) -> Chances:
    """Each stage's chance after the closing roll, for those of whom the actor may have a figure."""
    seen = (one for one in states if tx.world.member(one) and tx.visibility.sees_chances(one))
    return {one: stages for one in seen if (stages := chances_tonight(tx.world, states[one]))}


def _with_chances(
    tx: Transaction, command: commands.Played, states: Mapping[int, States] | None, reply: Reply
) -> Reply:
    world, visibility = tx.world, tx.visibility
    deed, ahead, price = command.move if isinstance(command, commands.Offer) else command, states, []
    if deed is not command:  # an offer is weighed as if it were accepted
        ahead, _ = states_after(world, deed, ())
    elif isinstance(command, commands.Dismiss):
        ahead = {command.id: {world.get(command.id).state: 1.0}}
    if isinstance(deed, commands.Do):
        for member in map(world.get, deed.ids):
            said = price_of_deed(visibility, visibility.character(member), deed)
            price.append(f"{member.name}: {said}" if said and deed.ids[1:] else said)
    if not all(map(visibility.sees_numbers, command.named())):
        # Trying moves out must not find the numbers that the table hides.
        reply, states, ahead = Reply(revision=tx.revision, dry_run=True), {}, {}
    tonight = chances = _shown(tx, chances_of(world.rules, states))
    if ahead and not isinstance(command, commands.End):
        tonight = _tonight(tx, ahead)
    return structs.replace(
        reply,
        chances=by_name(chances, visibility.name),
        tonight=by_name(tonight, visibility.name) if world.clock.in_session else UNSET,
        price=[*filter(None, price)] or UNSET,
    )


def warn_before_rolling(tx: Transaction, request: Request, command: commands.Played) -> None:
    """Counts how the dice can fall, and stops for any stage at risk."""
    world = tx.world
    states, warnings = states_after(world, command, request.roll or ())
    if states is None and tx.actor.is_gm:
        raise Unconfirmed
    changing = [
        (who, stage, chance)
        for who, stages in (chances_of(world.rules, states) or {}).items()
        for stage, chance in stages.items()
        if stage != world.rules.stage(world.get(who).state)
    ]
    if isinstance(command, commands.Do) and world.rules.moves[command.move].usual:
        # An everyday roll is made to find out whether the stage changes, so only a fall is worth a stop.
        falls = [stage.name for stage in world.rules.stages if stage.shade == "dark"]
        changing = [way for way in changing if way[1] in falls]
    warn(tx, request, changing, warnings)


def warn(
    tx: Transaction, request: Request, chances: Sequence[tuple[int, str | None, float]], warnings: list[Fact]
) -> None:
    """Stops for each character, new stage and chance. A player is warned only of what their numbers show."""
    visibility = tx.visibility
    chances = [one for one in chances if visibility.owns(one[0]) and visibility.sees_numbers(one[0])]
    warnings = [one for one in warnings if one.subject is None or visibility.sees_numbers(one.subject)]
    if chances or warnings or request.seen is not None:
        risks = [
            Risk(visibility.name(who), name, stage.shade, stage.meaning, chance > CERTAIN, in_words(chance))
            for who, name, chance in chances
            for stage in tx.world.rules.stages
            if stage.name == name
        ]
        raise Unconfirmed(risks, tuple(map(str, visibility.facts(warning_lines(warnings, prefix="")))))
