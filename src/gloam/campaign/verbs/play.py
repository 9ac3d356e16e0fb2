"""`start`, `do`, `each`, `arrive`, `next`, `note` and `end`."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET, structs

from gloam.campaign.actor import Forbidden
from gloam.campaign.dispatch import check_move
from gloam.campaign.names import Names, Resolver, is_table
from gloam.campaign.play import commands
from gloam.campaign.play.perform import rolls_at_end
from gloam.campaign.recording import Playable, play_command
from gloam.campaign.replies import Reply
from gloam.campaign.request import ANY, WITHOUT_DICE, Action, Request, Unconfirmed, Words, read_keys, verb
from gloam.campaign.transaction import Transaction
from gloam.campaign.verbs.parsing import own_keys
from gloam.engine import limits
from gloam.engine.deed_amounts import named_arguments
from gloam.engine.kinds import Choice, Flag, MidMonth, Text, Who, clean_text
from gloam.engine.lines import read_pairs
from gloam.engine.refusal import Misuse, Refusal
from gloam.engine.words import pick

SECTION = "Play"


def _without_warnings(request: Request) -> Request:
    """`start` and `end` are expected to change stages, and go ahead once dice are on the table."""
    if request.confirm and request.seen is not None and not request.thrown:
        raise Unconfirmed
    return structs.replace(request, confirm=None)


@verb(SECTION, "start [title=TEXT] [absent=NAME,...|present=NAME,...] [KEY=VALUE]...", words=(0, 7))
class Start(Playable, frozen=True):
    """Open a game session."""

    examples = (
        "start",
        "start absent=Dax --roll LL,42",
        'start title="The docks" date=2026-03-14 trigger=Kira',
        "start same_scene=true opening=false",
    )
    keys = own_keys(
        absent=Who(""),
        present=Who(""),
        same_scene=Flag(""),
        title=Text(""),
        date=Text(""),
        trigger=Who(""),
        opening=Flag(""),
    )
    absent: Names = ()
    same_scene: bool = False
    title: str = ""
    date: str = ""
    trigger: str = ""
    opening: bool = True
    present: Names | None = None  # everyone else is absent

    def resolve(self, resolver: Resolver) -> commands.Start:
        from gloam.engine.dates import read_day

        if self.trigger and not self.opening:
            raise Misuse("Without the opening rolls no one is triggered. Leave one of the two out.")
        absent = resolver.ids(self.absent or ())
        if self.present is not None:
            if absent:
                raise Misuse("Give those who are absent, or those who are present, and not both.")
            here, world = resolver.ids(self.present), resolver.visibility.then or resolver.visibility.world
            absent = tuple(one.id for one in world.party() if not (one.state.npc or one.id in here))
        return commands.Start(
            absent,
            self.same_scene,
            clean_text(self.title, "The title", limits.NAME),
            str(read_day(self.date)) if self.date.strip() else "",
            resolver.id(self.trigger) if self.trigger else None,
            self.opening,
        )

    def run(self, tx: Transaction, request: Request) -> Reply:
        from gloam.campaign.view.sessions import previously

        last, reply = tx.world.clock.session, Playable.run(self, tx, _without_warnings(request))
        return structs.replace(reply, previously=previously(tx, last) or UNSET)


@verb(SECTION, "do NAME[,NAME...]|table MOVE [KEY=VALUE]...", words=(2, ANY), least="player")
class Do(Playable, frozen=True):
    """Make a move. `moves` lists them."""

    examples = ("do Kira lie", 'do Kira,Dax theft amount=3 --note "The speeder"', "do table flip side=light")
    who: Names
    move: str
    arguments: dict[str, Any] | tuple[str, ...] = ()  # values, or `key=value` as someone typed it
    # Set by a page or the bot, which can ask questions. A player's move may then become a proposal.
    in_person: bool = False

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Do":
        return cls(words[0], words[1], words[2:])

    @classmethod
    def after_another_verb(cls, words: Sequence[str]) -> "Do":
        """Reads the move after `propose`, `approve` or `offer`, with or without a leading `do`."""
        if len(words) > 2 and words[0].casefold() == "do" and "=" not in words[2]:
            words = words[1:]
        if len(words) < 2:
            raise Misuse("Give a name and a move, as in `Kira lie`.")
        return cls(words[0], words[1], tuple(words[2:]))

    def resolve(self, resolver: Resolver) -> commands.Do:
        if self.who == ():
            raise Misuse("No one is chosen. Tick at least one name.")
        ids = () if is_table(self.who) else resolver.ids(self.who)
        move, arguments, others = resolver.move(self.move, on_table=not ids), {}, {}
        for name, given in named_arguments(resolver.rules, move, self.arguments).items():
            kind = move.params[name].kind
            if not isinstance(kind, Who):
                arguments[name] = kind.plain(kind.read(given, name))
            elif given or not kind.nullable:
                others[name] = resolver.id(str(given))
        return commands.Do(ids, move.name, arguments, others)

    def run(self, tx: Transaction, request: Request) -> Reply:
        command = self.resolve(Resolver(tx.visibility, tx.world.rules))
        if self.in_person and not tx.actor.is_gm and tx.world.rules.moves[command.move].by == "gm":
            from gloam.campaign.proposing import propose

            return propose(tx, request, command)
        check_move(tx.visibility, command)
        return play_command(tx, request, dated(tx, command, request.date or "", asks=self.in_person))


def dated(tx: Transaction, command: commands.Do, day: str, *, asks: bool = False) -> commands.Do:
    """Sets a move's mid-month argument if the entries' dates call for it. Only the GM can overrule them."""
    params = tx.world.rules.moves[command.move].params
    for name in (name for name, param in params.items() if isinstance(param.kind, MidMonth)):
        from gloam.campaign.view.timeline import Timeline

        if name in command.arguments and tx.actor.is_gm:
            continue
        # A player cannot save the month by giving an earlier day.
        if any(map(Timeline(tx).month_is_partly_gone, {day, day if tx.actor.is_gm else ""})):
            return structs.replace(command, arguments=command.arguments | {name: True})
        if asks and name not in command.arguments:
            raise Refusal("missing-value", "Is this month partly gone? Then it does not count.", flag=name)
    return command


@verb(SECTION, "each MOVE NAME=N...", words=(2, ANY), options=WITHOUT_DICE)
class Each(Action, frozen=True):
    """Make one move for several characters, each with an amount of their own, as one change."""

    examples = ("each earn Kira=3 Dax=5", "each conflict @Rebels=1")
    move: str
    amounts: dict[str, str]

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Each":
        return cls(words[0], read_pairs(words[1:]))

    def needs_preview(self) -> bool:
        return True

    def run(self, tx: Transaction, request: Request) -> Reply:
        resolver = Resolver(tx.visibility, tx.world.rules)
        moves = [
            Do(who, self.move, {"amount": amount}).resolve(resolver) for who, amount in self.amounts.items()
        ]
        if not moves:
            raise Misuse("No one is given an amount. Give at least one.")
        replies = [play_command(tx, request, move) for move in moves]
        parts = ("lines", "facts", "dice", "results")
        joined = {part: [one for reply in replies for one in getattr(reply, part)] for part in parts}
        tonight = {name: stages for reply in replies for name, stages in (reply.tonight or {}).items()}
        return structs.replace(replies[-1], chances=UNSET, tonight=tonight or UNSET, price=UNSET, **joined)


@verb(SECTION, "arrive NAME", words=(1, 1))
class Arrive(Playable, frozen=True):
    """An absent character joins the game session."""

    examples = ("arrive Dax",)
    who: str

    def resolve(self, resolver: Resolver) -> commands.Arrive:
        return commands.Arrive(resolver.id(self.who))


@verb(SECTION, "next round|scene|adventure|day|month|year [for=NAME,...]", words=(1, 2))
class Next(Playable, frozen=True):
    """Advance a clock, for everyone or for some."""

    examples = ("next scene", "next month for=Kira")
    keys = own_keys(for_=Who(""))
    clock: str
    who: Names = ()  # everyone

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Next":
        return cls(words[0], read_keys(words[1:], cls.keys).get("for", ()))

    def resolve(self, resolver: Resolver) -> commands.Next:
        return commands.Next(
            pick(self.clock, {name: name for name in resolver.rules.ticks}, "clock"), resolver.ids(self.who)
        )

    def run(self, tx: Transaction, request: Request) -> Reply:
        rules, month = tx.world.rules, tx.world.clock.month
        command = self.resolve(Resolver(tx.visibility, rules))
        if command.ids or "month" not in rules.ticks[command.clock] or rules.settings.play != "posts":
            return play_command(tx, request, command)
        from gloam.campaign.view.sessions import previously

        if request.confirm:
            raise Unconfirmed(preview=True)
        news, reply = previously(tx, month, by_month=True), play_command(tx, request, command)
        return structs.replace(reply, previously=news or UNSET)


@verb(SECTION, "note NAME|table TEXT", words=(2, ANY), least="player")
class Note(Playable, frozen=True):
    """Write down something that changes no number."""

    examples = ('note Kira "Swore never to draw first"', 'note table "The governor knows" --secret')
    who: Names  # a note on several, or on no one, is the table's
    text: str

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Note":
        return cls(words[0], " ".join(words[1:]))

    def resolve(self, resolver: Resolver) -> commands.Note:
        ids, visibility = self.ids(resolver), resolver.visibility
        character = ids[0] if len(ids) == 1 else None
        if not (visibility.is_gm or (character and visibility.owns(character))):
            raise Forbidden("You may write a note only for your own character.")
        if not (text := clean_text(self.text, "The note", limits.NOTE)):
            raise Misuse("The note is empty. Write something in it.")
        return commands.Note(character, text)

    def ids(self, resolver: Resolver) -> tuple[int, ...]:
        return () if is_table(self.who) else resolver.ids(self.who)

    def guarded(self, tx: Transaction, request: Request) -> Request:
        """A note on several characters becomes the table's, so it is made secret if one is an NPC."""
        ids = self.ids(Resolver(tx.visibility, tx.world.rules))
        hides = len(ids) > 1 and any(tx.world.get(one).state.npc for one in ids)
        return structs.replace(request, secret=request.secret or hides)

    def run(self, tx: Transaction, request: Request) -> Reply:
        return Playable.run(self, tx, self.guarded(tx, request))


@verb(SECTION, "end [skip=NAME,...] [rolls=gm|players]", words=(0, 2))
class End(Playable, frozen=True):
    """Close the game session."""

    examples = ("end", "end --roll 9,5", "end --dry-run", "end skip=Dax")
    keys = own_keys(skip=Who(""), rolls=Choice("", ("gm", "players")))
    session: int | None = None  # the game session that a page showed
    skip: Names = ()
    rolls: str = ""  # who rolls, which becomes the setting

    def resolve(self, resolver: Resolver) -> commands.End:
        if self.session not in (None, resolver.visibility.world.clock.session):
            raise Refusal("stale", f"Game session {self.session} is no longer the one under way. Look again.")
        return commands.End(resolver.ids(self.skip or ()))

    def run(self, tx: Transaction, request: Request) -> Reply:
        request, world = _without_warnings(request), tx.world
        ending = self.resolve(Resolver(tx.visibility, world.rules))
        rolls = self.rolls or world.rules.settings.closing_rolls
        if rolls != world.rules.settings.closing_rolls and world.clock.in_session and not request.dry_run:
            play_command(tx, Request.of(self), commands.ChangeRules({"closing_rolls": rolls}))
        # A GM who gives the dice has rolled for everyone, and a dry run shows what hangs on them.
        # No player would see that a secret `end` waits for them.
        if rolls == "players" and request.roll is None and not (request.dry_run or request.secret):
            players = (one for one in world.party() if not one.state.npc and rolls_at_end(world, one))
            ending = structs.replace(ending, waiting=tuple(one.id for one in players))
        return play_command(tx, request, ending)
