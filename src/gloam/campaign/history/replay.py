"""Running stored entries again, with the dice that were rolled."""

from msgspec import DecodeError, Raw

from gloam.campaign.play import commands
from gloam.campaign.play.perform import perform
from gloam.campaign.play.steps import Play
from gloam.campaign.play.world import World
from gloam.engine.dice import Faces, Kept
from gloam.engine.refusal import Refusal
from gloam.ledger.file import Ledger
from gloam.ledger.records import Key, Telling


def played(command: Raw) -> commands.Played:
    loaded = commands.loaded(command)
    if isinstance(loaded, commands.Undo | commands.Redo | commands.Correct):
        raise DecodeError("an undo or a correction stands in the story")
    return loaded


def cells_before(ledger: Ledger, place: int) -> dict[Key, bytes]:
    """The state before a place in the story, found from stored changes alone."""
    earliest: dict[Key, bytes] = {}
    for entry in ledger.story.entries(start=place):
        for change in entry.telling.changes:
            if change.key not in earliest:
                earliest[change.key] = bytes(change.before)
    return ledger.cells.read_all() | earliest


def kept_faces(telling: Telling, *, gift_stands: bool) -> Kept:
    """A gift that stands brings its own faces along."""
    skipped = telling.gift.faces if gift_stands and telling.gift else 0
    return Kept((*telling.dice[skipped:], *telling.spare))


def rerun(world: World, telling: Telling, command: commands.Played) -> Refusal | None:
    """Runs an entry just as it was recorded, to see whether today's rule code agrees."""
    stands = bool(telling.gift and telling.gift.stands)
    dice = Faces(kept_faces(telling, gift_stands=stands))
    try:
        perform(
            Play(world, dice, quiet=True, standing=telling if stands else None),
            command,
            secret=telling.secret,
        )
    except Refusal as refusal:
        return refusal
    return None


def stored_after(telling: Telling) -> dict[Key, bytes]:
    return {change.key: bytes(change.after) for change in telling.changes}
