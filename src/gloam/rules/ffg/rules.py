"""The moves, and the steps of a game session."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.amounts import Sides
from gloam.engine.dice import Die
from gloam.engine.kinds import Choice, Number, Other, Tag, Text
from gloam.engine.moves import Move, move
from gloam.engine.params import Param, Params, by_name
from gloam.engine.questions import AnswerMove, Question
from gloam.engine.refusal import Disallowed, Message, WayOut, quoted
from gloam.engine.turn import Turn
from gloam.engine.words import fold, listing
from gloam.rules.counting import moved
from gloam.rules.ffg import burdens, closing, force
from gloam.rules.ffg.morality import TRIALS, Morality
from gloam.rules.ffg.state import SIDES, Deed, Hero, PipPrice, Pool

PIPS = by_name(Param(side, Number(f"{side} pips used", 0, limits.COUNT), 0) for side in SIDES)
EMOTION = Param("emotion", Tag("the strength or weakness behind it", nullable=True), None)
ForceDice = Annotated[int, Number("Force dice", 1, limits.DICE)]
Kind = Annotated[str, Text("its kind, such as debt or support")]
Size = Annotated[int, Number("how much", 1)]


def _is_burden(move: Move) -> bool:
    """Whether it is a built-in move for Obligation or Duty, and not a house deed of the same name."""
    return move.gives_way and move.name in burdens.MOVES


def _is_destiny_die(move: Move) -> bool:
    return move.gives_way and move.name == "destiny-die"


class ForceAndDestiny(Morality):
    id = "ffg"
    title = "Morality and Conflict"
    summary = "Force and Destiny: deeds earn Conflict, and a d10 settles it into Morality each game session."
    forecasting = "gloam.rules.ffg.forecasting", "PartyOutlook"

    # Moves

    def cost(self, me: Hero, move: Move, arguments: Mapping[str, Any]) -> str | None:
        if (deed := self.settings.deeds.get(move.name)) and deed.gives != "morality":
            amount = arguments.get("amount")
            return f"{deed.price() if amount is None else amount} {deed.gives.capitalize()}"
        price = self.settings.pips.get(move.name)
        return str(force.cost_of(self.settings, price, me, **arguments)) if price else None

    def prompts(self, me: Hero) -> dict[str, str]:
        due = {"redeem": TRIALS} if self._can_redeem(me) else {}
        if not self._no_destiny_die_due(me) and _is_destiny_die(self.moves["destiny-die"]):
            due["destiny-die"] = "Joined after the Destiny pool was rolled"
        return due

    def die(self, why: str, sides: int) -> Die:
        return force.die_for(why, sides)

    def list_moves(self) -> Iterator[Move]:
        for name, deed in self.settings.deeds.items():
            meter = deed.gives.capitalize()
            run = partial(self._commit, deed)
            params = {**deed.params(meter), "emotion": EMOTION}
            yield Move(name, deed.title(name), run, params, worth=f"{deed.price()} {meter}")
        yield from super().list_moves()
        for name, price in self.settings.pips.items():
            one_pip = force.cost_of(self.settings, price, Hero(), light=0, dark=1)
            yield Move(
                name,
                price.label or name.replace("-", " ").capitalize(),
                partial(self._use_pips, price),
                PIPS,
                group="power",
                by="player",
                needs=partial(self._wrong_side_for, price),
                worth=f"{one_pip} for an opposed pip",
                asks=True,
                settings=("pip_conflict",),
                at_least_one=SIDES,
            )

    def why_not(self, me: Any, move: Move) -> str | None:
        if not (move.on_table or me.force_user or _is_burden(move) or _is_destiny_die(move)):
            change = WayOut("set", argument="NAME force_user=true")
            return Message("not a Force user, so has no Morality to move. Change that with ", change, ".")
        return super().why_not(me, move)

    def _commit(
        self, deed: Deed, turn: Turn[Pool], me: Hero, amount: int | None = None, emotion: str | None = None
    ) -> Hero:
        after = self._gain(turn, me, deed.gives, deed.value(turn, amount))
        if emotion:
            turn.note("driven by {emotion}", emotion=self._emotion(me, emotion))
        return after

    def _emotion(self, me: Hero, word: str) -> str:
        for emotion in self.tags(me):
            if fold(emotion) == fold(word):
                return emotion
        if not self.tags(me):
            raise Disallowed(
                Message.naming("has no emotions yet. Write their {} and {} first.", "strengths", "weaknesses")
            )
        raise Disallowed(f"{quoted(word)} is none of their emotions. Name {listing(self.tags(me), 'or')}.")

    @move("Play an emotion", group="power", by="player", worth="changes no number", gives_way=True)
    def moment(
        self, turn: Turn[Pool], me: Hero, *, emotion: Annotated[str, Tag("a strength or weakness")]
    ) -> Hero:
        turn.announce("{emotion}", emotion=self._emotion(me, emotion))
        return me

    def _gain(self, turn: Turn[Pool], me: Hero, field: str, amount: int) -> Hero:
        if field != "morality":
            return moved(turn, me, field, amount, title=field.title())
        after = closing.at_morality(self.settings, me, me.morality + amount)
        turn.say("{amount:+} → Morality {old} → {new}", amount=amount, old=me.morality, new=after.morality)
        return after

    @move("Roll Force dice", group="power", by="player", asks=True)
    def force_roll(self, turn: Turn[Pool], me: Hero, *, dice: ForceDice = 1) -> Hero:
        light, dark = force.roll_pips(turn, dice)
        turn.rolled = {"light": light, "dark": dark}
        if turn.facts is None:
            return me
        ways = {name: price for name, price in self.settings.pips.items() if force.can_pay_with(price, me)}
        for name, price in ways.items():
            for side, count in (("light", light), ("dark", dark)):
                for used in sorted({1, count}) if count else ():
                    pips = (used, 0) if side == "light" else (0, used)
                    cost = force.cost_of(self.settings, price, me, *pips)
                    turn.note(
                        "{way}: {used} {side} would cost {cost}",
                        way=self.moves[name].label,
                        side=side,
                        used=used,
                        cost=cost,
                    )
        return me

    def question(self, me: Hero, rolled: Mapping[str, int]) -> Question:
        ways = (name for name, price in self.settings.pips.items() if force.can_pay_with(price, me))
        uses = (AnswerMove(name, self.moves[name].label, name, most=dict(rolled)) for name in ways)
        pips = listing(f"{count} {side}" for side, count in rolled.items() if count)
        return Question(f"The Force dice show {pips}", (*uses, AnswerMove("none", "Use none")))

    def _wrong_side_for(self, price: PipPrice, me: Hero) -> str | None:
        return (
            None if force.can_pay_with(price, me) else f"already on the {me.side} side, so use pips plainly."
        )

    def _use_pips(self, price: PipPrice, turn: Turn[Pool], me: Hero, *, light: int, dark: int) -> Hero:
        cost = force.cost_of(self.settings, price, me, light, dark)
        turn.amount = cost.strain
        turn.announce("{light} light and {dark} dark, costing {cost}", light=light, dark=dark, cost=cost)
        turn.tell_others("")  # the pips alone would give the Conflict away
        side = "dark" if me.npc else "light"
        if cost.destiny and self._keeps_pool:
            turn.table = force.flipped(turn.table, side, cost.destiny)
            force.announce_pool(turn, turn.table)
        elif cost.destiny:
            force.ask_to_flip(turn, side, cost.destiny)
        return self._gain(turn, me, "conflict", cost.conflict) if cost.conflict else me

    @move(
        "Settle Conflict now",
        group="upkeep",
        worth="the closing roll",
        guide=("For play-by-post, where game sessions have no end.",),
        settings=("die", "roll_without_conflict"),
    )
    def resolve(
        self,
        turn: Turn[Pool],
        me: Hero,
        *,
        die: Annotated[int | None, Sides("sides of another die to roll", nullable=True)] = None,
    ) -> Hero:
        return closing.roll(turn, self.settings, me, die or self.settings.die)

    def _unredeemable(self, me: Hero) -> str | None:
        if me.side != "dark":
            return "not on the dark side, so needs no redemption."
        return None if self._can_redeem(me) else f"redemption needs Morality {self.settings.paragon_at}."

    @move("Pass the trials of redemption", group="upkeep", needs=_unredeemable, settings=("trials",))
    def redeem(self, turn: Turn[Pool], me: Hero) -> Hero:
        turn.announce("returns to the light side")
        return replace(me, side="light")

    def is_offered(self, me: Hero, move: Move) -> bool:
        if _is_destiny_die(move):
            return not self._no_destiny_die_due(me)
        if move.gives_way and move.name == "moment":
            return bool(self.tags(me))
        return not _is_burden(move) or bool(me.duty if move.name == "earn-duty" else me.obligation)

    def params_for(self, me: Hero, move: Move) -> Params:
        field = "duty" if move.name == "earn-duty" else "obligation"
        if not (_is_burden(move) and (held := dict(getattr(me, field)))):
            return move.params
        help = f"they have {burdens.in_words(field, getattr(me, field))}"
        kind = Choice(help, tuple(held)) if move.name == "settle" else burdens.Held(help, tuple(held))
        return {**move.params, "kind": Param("kind", kind)}

    def _no_destiny_die_due(self, me: Hero) -> str | None:
        if not self._keeps_pool:
            return "the Destiny pool is kept elsewhere, so roll the die there."
        is_due = me.newcomer and not (me.npc or me.absent)
        return (
            None if is_due else "only one who was added in this game session has a Destiny die still to roll."
        )

    @move(
        "Roll for Destiny",
        group="upkeep",
        by="player",
        needs=_no_destiny_die_due,
        worth="on joining in mid-session",
        gives_way=True,
    )
    def destiny_die(self, turn: Turn[Pool], me: Hero) -> Hero:
        return self.arrive(turn, me)

    @move("Take on Obligation", group="upkeep", gives_way=True)
    def take_on(self, turn: Turn[Pool], me: Hero, *, kind: Kind, amount: Size) -> Hero:
        return burdens.changed(turn, me, "obligation", kind, amount)

    @move("Settle Obligation", name="settle", group="upkeep", worth="never to under 5", gives_way=True)
    def pay_off(self, turn: Turn[Pool], me: Hero, *, kind: Kind, amount: Size) -> Hero:
        return burdens.changed(turn, me, "obligation", kind, -amount)

    @move("Earn Duty", group="upkeep", worth="a rank at 100 for the party", gives_way=True)
    def earn_duty(self, turn: Turn[Pool], me: Hero, *, kind: Kind, amount: Size) -> Hero:
        return burdens.changed(turn, me, "duty", kind, amount)

    def after_move(
        self, turn: Turn[Pool], move: Move, party: Callable[[], Sequence[Other]]
    ) -> dict[int, Hero]:
        return burdens.promote(turn, party()) if move.name == "earn-duty" and _is_burden(move) else {}

    @move(
        "Roll Force dice for no one",
        group="power",
        on_table=True,
        asks=True,
        aliases=("force-roll",),
        gives_way=True,
    )
    def force_die(self, turn: Turn[Pool], pool: Pool, *, dice: ForceDice = 1) -> Pool:
        force.roll_pips(turn, dice)
        return pool

    def _empty_pool(self, pool: Pool) -> str | None:
        return force.shortage(pool, "light") if self._keeps_pool and pool == force.emptied(pool) else None

    @move("Spend a Destiny Point", group="power", by="player", on_table=True, needs=_empty_pool)
    def flip(
        self,
        turn: Turn[Pool],
        pool: Pool,
        *,
        side: Annotated[str, Choice("the side spent", SIDES)],
        count: Annotated[int, Number("how many points", 1, limits.COUNT)] = 1,
    ) -> Pool:
        if not self._keeps_pool:
            force.ask_to_flip(turn, side, count)
            return pool
        pool = force.flipped(pool, side, count)
        turns = f"{count} {side} turn" if count > 1 else f"{side} turns"
        turn.announce("{turns} {other_side}", turns=turns, other_side=force.OPPOSITE[side])
        force.announce_pool(turn, pool)
        return pool

    # A game session

    def open_table(self, turn: Turn[Pool], party: Sequence[Other]) -> dict[int, Hero]:
        present = [hero for hero in party if not hero.state.npc and not hero.state.absent]
        open_pool = force.roll_pool if self._keeps_pool else force.ask_to_adjust_pool
        open_pool(turn, self.settings, present, [self.stage(hero.state) for hero in present])
        triggered = force.roll_trigger(
            turn, self.settings, [hero for hero in present if hero.state.force_user]
        )
        for hero in triggered:
            turn.subject = hero.id
            turn.note("triggered: {text}", text=force.trigger_text(self.settings, hero.state))
        changes: dict[int, dict[str, int]] = burdens.roll_charts(turn, party, present)
        for hero in triggered:
            changes.setdefault(hero.id, {})["triggered"] = True
        return {hero.id: replace(hero.state, **changes[hero.id]) for hero in present if hero.id in changes}

    def table_given(self, then: Pool, now: Pool) -> Pool:
        return replace(then, contribution_rank=now.contribution_rank)

    def retold(self, me: Hero, line: str) -> str:
        for stage, reason in force.STAGE_REASONS.items():
            if line.startswith(reason) and self.stage(me) != stage:
                return f"{line.removeprefix(reason)}, which stands as it was played"
        return line

    def can_be_triggered(self, me: Hero) -> bool:
        return me.force_user and not me.npc

    def arrive(self, turn: Turn[Pool], me: Hero) -> Hero:
        if not me.npc and self._keeps_pool:
            force.roll_for_destiny(turn)
            force.announce_pool(turn, turn.table)
        elif not me.npc:
            turn.announce("add a Force die to the Destiny pool")
        return replace(me, newcomer=False)

    def end(self, turn: Turn[Pool], me: Hero) -> Hero:
        if me.force_user and not me.npc and not me.absent:
            me = closing.roll(turn, self.settings, me, self.settings.die)
        elif me.absent and me.conflict:
            turn.say("absent, so keeps Conflict {conflict}", conflict=me.conflict)
        if me.triggered or me.obligation_strain or me.duty_wounds or me.newcomer:
            return replace(me, triggered=False, obligation_strain=0, duty_wounds=0, newcomer=False)
        return me

    def close_table(self, turn: Turn[Pool]) -> None:
        turn.table = force.emptied(turn.table)

    def habits(self) -> Mapping[str, Sequence[Mapping[str, int]]]:
        return dict(self._load("habits")(self.settings))
