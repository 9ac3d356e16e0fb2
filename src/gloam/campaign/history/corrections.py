"""`void`, `amend` and `insert`: change one entry, replay what followed, and say what came of it."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import UNSET, structs

from gloam.campaign.names import Resolver, summary_of
from gloam.campaign.play import commands
from gloam.campaign.play.chances import Chances, by_name, chance_lines
from gloam.campaign.play.differences import compare
from gloam.campaign.play.replay import Retelling, played, rerun
from gloam.campaign.play.world import World
from gloam.campaign.recording import Playable, other_dice, reply_to
from gloam.campaign.replies import Correction, Problem, Reply
from gloam.campaign.request import Request
from gloam.campaign.secrecy import check_shown_to, check_unchanged, npcs_named, secrecy_lines, secrecy_of
from gloam.campaign.transaction import Transaction
from gloam.campaign.visibility import Visibility
from gloam.engine import limits
from gloam.engine.branches import Middling, TooManyBranches, branches
from gloam.engine.dice import Dice, Die, Face, Hand
from gloam.engine.refusal import Message, Misuse, Refusal, WayOut
from gloam.engine.words import counted, in_plain_words
from gloam.ledger.records import Entry, Head, Line, Shift, Telling

MOST_SHOWN = 20


class Correcting:
    """One correction in progress."""

    def __init__(self, tx: Transaction, request: Request) -> None:
        self.tx = tx
        self.request = request
        self.asked = request.command
        self.story = tx.ledger.story
        self.how: commands.How = self.asked.verb
        self.target = self._target(self.asked.entry)
        self.start = tx.before(self.target)
        # An inserted command is an entry of its own, so that it can be corrected in its turn.
        self.number = tx.revision + (2 if self.how == "insert" else 1)
        self.draft = None if self.how == "void" else self._draft(self.asked.put_in, self.asked.version)
        self.total = self.story.count_from(self.target.place)

    def _target(self, number: int) -> Entry:
        entry = self.tx.entry(number)
        if self.how == "insert":  # needs only the entry's place
            return entry
        if entry.status == "meta":
            raise Refusal(
                "not-correctable",
                f"Entry {number} is not part of the story, so it cannot be corrected. Use ",
                WayOut("undo"),
                ".",
            )
        if entry.status != "live":
            raise Refusal(
                "not-correctable",
                *(f"Entry {number} was {entry.status}. ", WayOut("log"), " shows those that stand, and "),
                *(WayOut("insert", argument=f"{number} COMMAND"), " puts a command in its place."),
            )
        return entry

    def _draft(self, put_in: Request | None, version: str) -> Telling:
        """The telling to put in, before it is played. An amendment has the old entry's dice."""
        action, old, request = put_in and put_in.command, self.target.telling, self.request
        if not isinstance(action, Playable) and (action or self.how != "amend"):
            raise Misuse("That is not something that happens in the story. Give a command such as `do`.")
        amending, replaced = self.how == "amend", commands.loaded(old.command)
        same_id = replaced.id if amending and isinstance(replaced, commands.Add) else None
        tx, then = self.tx, World(self.start)
        visibility = Visibility(tx.actor, tx.world, tx.ledger, then)
        resolver = Resolver(visibility, then.rules, same_id)
        command = action.resolve(resolver) if isinstance(action, Playable) else played(old.command)
        if amending:
            check_unchanged(old, version, f"Entry {self.target.number}")
            command = commands.carried_over(command, replaced)
        secrecy = secrecy_of(tx, request, command, old if amending else None, edited=bool(version))
        return Telling(
            command=commands.stored(command),
            session=old.session,
            hidden=(*(old.hidden if amending else ()), *npcs_named(tx, command)),
            dice=old.dice if amending else (),
            spare=old.spare if amending else (),
            corrected_by=self.number,
            **structs.asdict(secrecy),
        )

    def _first(self, retelling: Retelling) -> Telling | None:
        request, hand = self.request, Hand(self.request.roll or ())
        if self.draft is None:
            hand.check_used_up()
            return None
        number = self.target.number if self.how == "amend" else self.number - 1
        own_dice = other_dice(self.tx, request, request.roll)
        overrules = request.roll is not None and not request.ask
        return retelling.first(number, self.draft, hand, *own_dice, overrules=overrules)

    def _retelling(self, otherwise: Dice | None) -> Retelling:
        later = self.asked.later_roll
        own_dice = other_dice(self.tx, self.request, later, later=True)
        return Retelling(self.start, later or (), own_dice, full=self.asked.full, otherwise=otherwise)

    def _entries(self) -> Iterator[tuple[Entry, commands.Played, bool]]:
        """Each entry from the target on, and whether it follows the correction."""
        for entry in self.story.entries(start=self.target.place):
            follows = self.how == "insert" or entry.number != self.target.number
            yield entry, played(entry.telling.command), follows

    def run(self) -> Reply:
        tx, request = self.tx, self.request
        unrolled = _Unrolled(lambda: retelling.number)
        retelling: Retelling = self._retelling(unrolled if request.dry_run else None)
        first = self._first(retelling)
        if first and request.show_to:
            check_shown_to(tx, first)
        baseline = World(self.start)  # shows what an upgrade alone would change
        shifts = self.story.retell(self._replay(retelling, baseline))
        retelling.later.check_used_up()
        if retelling.refused and not (self.asked.skip_refused or request.dry_run):
            raise _refusal_for(retelling.refused)
        before, after = tx.world, retelling.world
        ids = list(dict.fromkeys(member.id for world in (after, before) for member in world.everyone()))
        results, lines = compare(before, after, ids)
        upgrade = compare(before, baseline, ids)[1]
        command = commands.Correct(
            self.how, self.target.number, played(first.command) if first else None, self.asked.full
        )
        replayed = self.total - (self.how != "insert")
        telling = Telling(
            command=commands.stored(command),
            session=after.clock.session,
            note=request.note or "",
            secret=request.secret,
            dice=tuple(face for _, face in retelling.fresh),
            lines=(
                self._headline(first, replayed),
                *lines,
                *_outcome_lines(unrolled, differs=bool(lines)),
                *_dice_lines(retelling, unrolled),
                *_refused_lines(retelling.refused, skipping=self.asked.skip_refused),
                *_upgrade_lines(upgrade),
            ),
            results=tuple(results),
            changes=tx.changes_to(after, ids),
        )
        chances: Chances | None = {result.id: {result.stage: 1.0} for result in results if result.stage}
        more = secrecy_lines(tx, first) if first else []
        if unrolled.wanted:
            chances = self._chances()
            more += [line for line in chance_lines(before, chances) if line.tone != "working"]
        if not request.dry_run:
            tx.record(structs.replace(telling, shifts=(*shifts, self._put_in_story(first))), "meta")
        with tx.supposing(after) as visibility:
            reply = reply_to(tx, request, structs.replace(telling, secret=False), more, entry=self.number)
        return structs.replace(
            reply,
            amount=first.results[-1].amount if first and first.results and not unrolled.wanted else None,
            chances=by_name(chances, visibility.name) if request.dry_run else UNSET,
            correction=Correction(
                replayed,
                [Problem(entry, str(why)) for entry, why in retelling.refused],
                visibility.dice(retelling.set_aside),
                [*map(str, visibility.facts(upgrade))],
                bool(unrolled.wanted),
            ),
        )

    def _replay(self, retelling: Retelling, baseline: World) -> Iterator[tuple[Entry, Telling | None]]:
        """Yields the later entries that come out differently. `baseline` replays them uncorrected."""
        for done, (entry, command, follows) in enumerate(self._entries()):
            self.tx.progress(done, self.total)
            _, refusal = rerun(baseline, entry, command)
            if refusal:
                baseline.load(entry.telling.cells_after())
            baseline.take_changes()
            telling = retelling.follow(entry, command) if follows else entry.telling
            if telling != entry.telling and not self.request.dry_run:
                yield entry, telling

    def _chances(self) -> Chances | None:
        """Replays once for each way that the new dice can fall, if that is little work."""

        def attempt(dice: Dice) -> World:
            retelling = self._retelling(dice)
            self._first(retelling)
            for entry, command, follows in self._entries():
                if follows:
                    retelling.follow(entry, command)
            return retelling.world

        chances: Chances = {}
        try:
            for world, chance in branches(attempt, limits.BRANCHES // (4 * max(1, self.total))):
                for member in world.party():
                    if stage := world.rules.stage(member.state):
                        stages = chances.setdefault(member.id, {})
                        stages[stage] = stages.get(stage, 0.0) + chance
        except TooManyBranches:
            return None
        return chances

    def _headline(self, first: Telling | None, replayed: int) -> Line:
        visibility = self.tx.visibility
        old, new = summary_of(visibility, self.target.telling), first and summary_of(visibility, first)
        does, what = {
            "void": ("Voids", old),
            "amend": ("Amends", f"{old} → {new}"),
            "insert": ("Inserts before", new),
        }[self.how]
        later = counted(replayed, "later entry", "later entries")
        return Line(None, "gm", f"{does} entry {self.target.number}: {what}, replaying {later}.")

    def _put_in_story(self, first: Telling | None) -> Shift:
        tx, target = self.tx, self.target
        if first is None:
            return Shift(target.number, ("live", target.telling_id), ("voided", target.telling_id))
        if self.how == "amend":
            return self.story.retell([(target, first)])[0]
        tx.head = Head(tx.revision + 1, tx.head.done, tx.head.undone)
        self.story.append(tx.head, tx.stamp(), first, "undone", target.place)
        telling_id = tx.entry(tx.revision).telling_id
        return Shift(tx.revision, ("undone", telling_id), ("live", telling_id))


class _Unrolled(Middling):
    """Carries a dry run past the dice that it newly needs, and notes which they are."""

    def __init__(self, entry: Callable[[], int | None]) -> None:
        self._entry = entry
        self.wanted: list[tuple[int | None, int | None, Die]] = []

    def roll(self, who: int | None, die: Die, count: int = 1) -> int:
        self.wanted.append((self._entry(), who, die))
        return super().roll(who, die, count)


def _shortened(lines: Sequence[Line]) -> Iterator[Line]:
    yield from lines[:MOST_SHOWN]
    if len(lines) > MOST_SHOWN:
        yield Line(None, "gm", f"…and {len(lines) - MOST_SHOWN:,} more like these.")


def _where(entry: int | None) -> str:
    return "the corrected entry" if entry is None else f"entry {entry}"


def _outcome_lines(unrolled: _Unrolled, *, differs: bool) -> list[Line]:
    if any(not die.idle for _, _, die in unrolled.wanted):
        depends = (
            "These figures take a middling roll for"
            if differs
            else "Whether anyone ends up different depends on"
        )
        return [Line(None, "working", f"{depends} dice that are not rolled yet.")]
    return [] if differs else [Line(None, "working", "No one ends up any different.")]


def _dice_lines(retelling: Retelling, unrolled: _Unrolled) -> Iterator[Line]:
    def die(face: Face) -> str:
        return retelling.world.rules.die(face.why, face.sides).describe()

    fresh, wanted = retelling.fresh, unrolled.wanted
    yield from _shortened(
        [Line(f.who, "gm", f"{_where(at)} now takes {die(f)}: {f.shows or f.face}") for at, f in fresh]
    )
    yield from _shortened(
        [Line(who, "gm", f"{_where(at)} would need {one.describe()}") for at, who, one in wanted]
    )
    yield from _shortened(
        [Line(f.who, "gm", f"{die(f)} ({f.shows or f.face}) is set aside") for f in retelling.set_aside]
    )


def _refused_lines(refused: Sequence[tuple[int, Message]], *, skipping: bool) -> Iterator[Line]:
    fate = "is skipped" if skipping else "would be refused, and the correction too unless it is dropped"
    return _shortened(
        [Line(None, "gm", f"Entry {entry} {fate}. {in_plain_words(why)}") for entry, why in refused]
    )


def _refusal_for(refused: Sequence[tuple[int, Message]]) -> Refusal:
    entry, why = refused[0]
    more = f" So would {counted(len(refused) - 1, 'other')}." if refused[1:] else ""
    return Refusal(
        "later-refused",
        *(f"Entry {entry} would then be refused. ", why, f"{more} "),
        *("Correct that entry first, or drop it with ", WayOut(option="skip-refused"), "."),
        entry=entry,
        refused=[{"entry": number, "message": str(cause)} for number, cause in refused],
    )


def _upgrade_lines(differences: Sequence[Line]) -> list[Line]:
    if not differences:
        return []
    warning = "This Gloam plays the old entries differently. Even without the correction, a replay gives:"
    return [Line(None, "gm", warning), *(structs.replace(line, tone="gm") for line in differences)]
