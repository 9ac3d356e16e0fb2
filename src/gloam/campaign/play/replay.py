"""Running stored entries again with their dice: as they were, or from a corrected point."""

from collections.abc import Sequence

from msgspec import DecodeError, Raw, structs

from gloam.campaign.play import commands
from gloam.campaign.play.perform import perform, told
from gloam.campaign.play.steps import Play
from gloam.campaign.play.world import Snapshot, World
from gloam.engine.branches import TooManyBranches
from gloam.engine.dice import TYPED_RANGE, Dice, Die, DieRefusal, Face, Faces, Hand, Kept, NeedsRoll, Source
from gloam.engine.refusal import Message, Refusal
from gloam.ledger.records import Entry, Telling

# The fields of a telling that playing its command works out.
_OUTCOME = ("session", "named", "hidden", "dice", "spare", "lines", "results", "changes", "opening")


def played(command: Raw) -> commands.Played:
    loaded = commands.loaded(command)
    if isinstance(loaded, commands.Meta):
        raise DecodeError("an undo or a correction stands in the story")
    return loaded


def _kept_faces(telling: Telling, *, opening_stands: bool) -> Kept:
    """Opening rolls that stand are not made again, so their faces are left out."""
    skipped = telling.opening.faces if opening_stands and telling.opening else 0
    return Kept((*telling.dice[skipped:], *telling.spare))


def rerun(world: World, entry: Entry, command: commands.Played) -> tuple[Play, Refusal | None]:
    """Runs an entry just as it was recorded, to see whether today's rule code agrees."""
    telling = entry.telling
    stands = bool(telling.opening and telling.opening.stands)
    dice = (
        Faces(_possible(_kept_faces(telling, opening_stands=stands)))
        if telling.dice or telling.spare
        else Faces()
    )
    play = Play(world, dice, entry.number, quiet=True, standing=telling if stands else None)
    try:
        perform(play, command, secret=telling.secret)
    except Refusal as refusal:
        return play, refusal
    return play, None


def _possible(kept: Kept) -> Source:
    """The stored faces, each only if its die could show it."""

    def take(who: int | None, die: Die) -> Face | None:
        face = kept(who, die)
        if face and not (
            face.face in (TYPED_RANGE if die.typed else range(1, die.sides + 1))
            and face.shows == (die.names[face.face - 1] if die.names else "")
            and face.by in ("hand", "gloam")
        ):
            raise Refusal("differs", f"What is stored as {die.describe()} is no face of that die.")
        return face

    return take


class Retelling:
    """Plays the story again from `start`. A missing die comes from `otherwise`, or is asked for."""

    def __init__(
        self,
        start: Snapshot,
        later_roll: tuple[str, ...],
        own_dice: Sequence[Source],
        *,
        full: bool,
        otherwise: Dice | None = None,
    ) -> None:
        self.world = World(start)
        self.later = Hand(later_roll, "--later-roll")
        self.full = full
        self.refused: list[tuple[int, Message]] = []  # entries, and why
        self.fresh: list[tuple[int | None, Face]] = []  # newly rolled or typed, each with its entry
        self.set_aside: list[Face] = []
        self.number: int | None = None  # of the later entry being retold
        self._own_dice = own_dice
        self._otherwise = otherwise

    def _noting(self, *sources: Source) -> Source:
        def take(who: int | None, die: Die) -> Face | None:
            if face := next(filter(None, (source(who, die) for source in sources)), None):
                self.fresh.append((self.number, face))
            return face

        return take

    def _retold(self, old: Telling, play: Play, command: commands.Played, kept: Kept) -> Telling:
        """The telling with the outcome of a new play. Faces that it no longer needs are set aside."""
        new = told(play, command, old.hidden, spare=tuple(kept.unused()))
        self.set_aside += [face for face in new.spare if face not in old.spare]
        return structs.replace(old, **{name: getattr(new, name) for name in _OUTCOME}, imported=())

    def first(self, number: int, draft: Telling, hand: Hand, *own_dice: Source, overrules: bool) -> Telling:
        """Plays the command that a correction puts in. With `overrules`, no face of `draft` is used."""
        command, kept = played(draft.command), _kept_faces(draft, opening_stands=False)
        dice = Faces(*([] if overrules else [kept]), self._noting(hand, *own_dice), otherwise=self._otherwise)
        play = Play(self.world, dice, number)
        try:
            perform(play, command, secret=draft.secret)
        except NeedsRoll as wanted:
            wanted.remaining = len(draft.dice) - len(dice.record) if overrules else 0
            raise
        hand.check_used_up()
        # A face that the GM has overruled was a mistake, and must never come back.
        for face in dice.record if overrules else ():
            kept(face.who, Die(face.why, face.sides))
        return self._retold(draft, play, command, kept)

    def follow(self, entry: Entry, command: commands.Played, *, later: bool = True) -> Telling | None:
        """The entry as it now comes out, or None if the rules now refuse it."""
        old, self.number = entry.telling, entry.number
        kept = _kept_faces(old, opening_stands=not self.full)
        used, noted = self.later.used, len(self.fresh)
        dice = Faces(kept, self._noting(self.later, *self._own_dice), otherwise=self._otherwise)
        play = Play(self.world, dice, entry.number, standing=None if self.full else old)
        try:
            perform(play, command, secret=old.secret)
        except TooManyBranches:
            raise
        except DieRefusal as refusal:
            if not later:
                raise
            raise refusal.within(f"Entry {entry.number}", entry=entry.number, later=True) from None
        except Refusal as refusal:
            self.later.used = used
            del self.fresh[noted:]
            self.refused.append((entry.number, self.world.rules.labelled(refusal.text)))
            return None
        return self._retold(old, play, command, kept)
