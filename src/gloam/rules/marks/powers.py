"""The Light, Grey and Dark powers. Each one's guide gives its effect, action, range and limits."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

from msgspec.structs import replace

from gloam.engine import Choice, Die, Disallowed, Flag, Move, Number, Other, Turn, Who
from gloam.engine.params import function_params
from gloam.engine.refusal import Message, WayOut
from gloam.engine.words import counted, listing
from gloam.rules.counting import moved
from gloam.rules.marks import soul
from gloam.rules.marks.state import OPPOSITE, SIDES, Settings, Soul

Side = Annotated[str, Choice("the side that pays", SIDES)]
Body = Annotated[str, Choice("what kind of creature is healed", ("living", "construct", "undead"))]
Gain = Annotated[bool, Flag("yes gains dark marks, and no sheds them")]
Target = Annotated[Other | None, Who("who is struck, if they are in the campaign", nullable=True)]
Hits = Annotated[int | None, Number("rays that hit, if not all", 0, 3, nullable=True)]
Reached = Annotated[bool, Flag("the character got next to them in time")]
LightSpent = Annotated[int, Number("light marks spent")]
DarkSpent = Annotated[int, Number("dark marks spent")]

BLASTS = {
    "light": ("holy", "glows as if under a Light spell"),
    "dark": ("unholy", "sheds gloom as if under a Darkness spell"),
}


def terms(effect: str, action: str, reach: str, limits: str) -> tuple[str, str]:
    return effect, f"Action: {action}. Range: {reach}. Limits: {limits}."


def power_moves(s: Settings) -> Iterator[Move]:
    light_lead, dark_lead = _Powers(s, "light", any_lead=True), _Powers(s, "dark", any_lead=True)
    light, grey, dark = _Powers(s, "light"), _Powers(s, "grey"), _Powers(s, "dark")
    striking = terms("Reroll a damage roll.", "none", "self", "every die of it is rolled again")
    take_over = "Become the target of a spell or effect that was aimed at another creature."

    yield light_lead.paid(
        "light-karma",
        "Light karma",
        terms("Reroll any roll of your own.", "none", "self", "only before the result is known"),
    )
    yield light_lead.paid("striking-light", "Striking light", striking)
    yield light.paid(
        "maximise",
        "Maximise a die",
        terms(
            "One die shows its highest face.",
            "none",
            "self",
            "just one die of a damage roll, and no critical threat on an attack",
        ),
        worth=f"costs 1 light for every {s.maximise_levels} levels",
        aliases=("maximize",),
    )
    yield light.healing(
        "acupressure",
        "Acupressure",
        terms(
            "Heal another creature.",
            "standard",
            "touch",
            "only the living, and only if healing works on them",
        ),
        bodies=("living",),
    )
    yield light.paid(
        "take-my-hand",
        "Take my hand",
        terms(
            take_over,
            "none",
            "adjacent, at any moment from the aiming to the end of your turn",
            "too late once they have failed a save",
        ),
        may_miss=True,
    )
    yield light.blast()

    yield grey.clouded_karma()
    yield grey.healing(
        "meditate",
        "Meditate",
        terms(
            "Heal yourself and every ally alongside.",
            "full round",
            "self and adjacent",
            "the living and constructs, never the undead",
        ),
        bodies=("living", "construct"),
    )
    yield grey.paid(
        "clear-mind",
        "Clear mind",
        terms(
            "Shake off mind-affecting effects, see through illusions, move as with Freedom of Movement, "
            "and suppress Light and Dark powers nearby.",
            "none",
            f"self, and {s.clear_mind_feet} feet around for the suppression",
            "ends as your next round begins",
        ),
    )
    yield grey.paid(
        "check-six",
        "Check six",
        terms(
            "Any creature, friend or foe, rerolls a saving throw.",
            "none",
            "close",
            "the effect must be one that you can observe, and the save's result not yet known",
        ),
    )

    yield dark_lead.gain_or_shed(
        "dark-karma",
        "Dark karma",
        terms("Gain or shed darkness, as you like.", "none", "self", "only after failing a roll"),
        marks=s.dark_karma_marks,
    )
    yield dark_lead.gain_or_shed(
        "throw-roll",
        "Fail on purpose",
        terms(
            "Choose to fail a roll, then gain or shed darkness.",
            "none",
            "self",
            "the challenge must suit your level",
        ),
        marks=s.throw_roll_marks,
    )
    yield dark_lead.paid("striking-darkness", "Striking darkness", striking)
    yield dark.healing(
        "maim-kill-burn",
        "Maim, kill, burn",
        terms(
            "Heal yourself or one other creature.",
            "move",
            "none is set, so the GM judges",
            "only after dealing melee damage, killing something alive or starting a fire; "
            "the living and the undead only",
        ),
        bodies=("living", "undead"),
    )
    yield dark.paid(
        "flee-fools",
        "Flee, fools",
        terms(
            f"{take_over} It spreads to any neighbour who is still adjacent when their next round ends.",
            "none",
            "close",
            "too late once they have failed a save",
        ),
    )
    yield dark.blast()


class _Powers:
    """Makes the moves of one shade of soul, or with `any_lead`, of anyone with more of that side's marks."""

    def __init__(self, s: Settings, shade: str, *, any_lead: bool = False) -> None:
        self.s, self.shade, self.any_lead = s, shade, any_lead

    def _not_eligible(self, me: Soul) -> str | None:
        shade = self.shade
        if self.any_lead:
            if getattr(me, shade) > getattr(me, OPPOSITE[shade]):
                return None
            return f"needs more {shade} marks than {OPPOSITE[shade]}, and has {me.marks_text}."
        if soul.shade(self.s, me) == shade:
            return None
        needed = soul.lead_needed(self.s, me)
        takes = f"a lead under {needed}" if shade == "grey" else f"a {shade} lead of {needed}"
        return f"not a {shade.title()} soul. That takes {takes}, and they have {me.marks_text}."

    def _move(self, name: str, label: str, run: Callable[..., Soul], **traits: Any) -> Move:
        settings = () if self.any_lead else ("grey_at_threshold",)
        traits = {"needs": self._not_eligible, "settings": settings, **traits}
        return Move(name, label, run, function_params(run), group="power", by="player", **traits)

    def paid(
        self, name: str, label: str, guide: tuple[str, str], *, may_miss: bool = False, **traits: Any
    ) -> Move:
        """A power that only spends marks. A Grey soul chooses the side that pays."""
        s, is_grey, price = self.s, self.shade == "grey", dict(self.s.costs).get(name, 0)

        def cost(me: Soul) -> int:
            return soul.maximise_cost(s, me) if name == "maximise" else price

        def unaffordable(me: Soul) -> str | None:
            if not is_grey:
                return soul.shortfall(me, self.shade, cost(me))
            if max(me.light, me.dark) < price:
                return f"needs {counted(price, 'mark')} of either side, and has {me.marks_text}."
            return None

        def spend(turn: Turn[Any], me: Soul) -> Soul:
            return soul.pay(turn, me, self.shade, cost(me))

        def spend_either(turn: Turn[Any], me: Soul, *, side: Side) -> Soul:
            return soul.pay(turn, me, side, price)

        def spend_if_reached(turn: Turn[Any], me: Soul, *, reached: Reached = True) -> Soul:
            if reached:
                return spend(turn, me)
            turn.announce("out of reach, so nothing is spent and the effect keeps its target")
            return me

        run: Any = spend_either if is_grey else spend_if_reached if may_miss else spend
        traits.setdefault("worth", f"costs {price} {'light or dark' if is_grey else self.shade}")
        return self._move(
            name,
            label,
            run,
            guide=guide,
            needs=lambda me: self._not_eligible(me) or unaffordable(me),
            **traits,
        )

    def healing(self, name: str, label: str, guide: tuple[str, str], *, bodies: tuple[str, ...]) -> Move:
        def heal(turn: Turn[Any], me: Soul, *, body: Body = "living") -> Soul:
            if body not in bodies:
                raise Disallowed(f"this heals only a body that is {listing(bodies, 'or')}, not {body}.")
            turn.amount = soul.healing(self.s, me)
            points = counted(turn.amount, "hit point")
            turn.say("heals {points} ({rank})", points=points, rank=me.rank_text)
            turn.tell_player("heals {points}", points=points)
            return me

        return self._move(name, label, heal, guide=guide, worth=f"heals {self.s.healing_per_level} a level")

    def gain_or_shed(self, name: str, label: str, guide: tuple[str, str], *, marks: int) -> Move:
        def shift(turn: Turn[Any], me: Soul, *, gain: Gain) -> Soul:
            return moved(turn, me, "dark", marks if gain else -marks)

        return self._move(name, label, shift, guide=guide, worth=f"±{marks} dark")

    def clouded_karma(self) -> Move:
        cost, uses = dict(self.s.costs).get("clouded-karma", 0), self.s.clouded_karma_uses

        def why_not(me: Soul) -> str | None:
            if reason := self._not_eligible(me):
                return reason
            if me.rerolls >= uses:
                wait = WayOut("next", argument="round")
                return Message("has used clouded karma in this round. It returns with ", wait, ".")
            held = me.light + me.dark
            return f"needs {counted(cost, 'mark')}, and has {held}." if held < cost else None

        def reroll(turn: Turn[Any], me: Soul, *, light: LightSpent = 0, dark: DarkSpent = 0) -> Soul:
            me = soul.pay(turn, soul.pay(turn, me, "light", light), "dark", dark)
            return replace(me, rerolls=me.rerolls + 1)

        return self._move(
            "clouded-karma",
            "Clouded karma",
            reroll,
            needs=why_not,
            worth=f"costs {cost} of any marks",
            guide=terms("Reroll your latest roll.", "none", "self", f"at most {uses} in a round"),
            asks=True,
            adds_up_to=cost,
        )

    def blast(self) -> Move:
        s, title, (damage, sign) = self.s, self.shade.title(), BLASTS[self.shade]
        guide = terms(
            f"As Scorching Ray, but the damage is {damage}, and whoever is hit {sign}.",
            "standard, with a ranged touch attack for each ray",
            "close",
            f"one ray, two from level or HD {s.second_ray}, three from {s.third_ray}; "
            f"{title} souls take no harm",
        )
        worth = f"{s.ray_dice}d{s.ray_sides} a ray"
        return self._move(
            f"{self.shade}-blast", f"{title} blast", self._blast, guide=guide, worth=worth, asks=True
        )

    def _blast(self, turn: Turn[Any], me: Soul, *, target: Target = None, hits: Hits = None) -> Soul:
        side, damage, rays = self.shade, BLASTS[self.shade][0], soul.rays(self.s, me)
        hits = rays if hits is None else hits
        if hits > rays:
            cause = f"casts {counted(rays, 'ray')} at {me.rank_text}. "
            raise Disallowed(cause, Message.naming(f"Give {{}} from 0 to {rays}.", "hits="))
        turn.amount = 0
        if target and soul.shade(self.s, target.state) == side:
            line = "{other} is a {soul} soul too → 0 {damage} damage"
            turn.announce(line, other=target.id, soul=side.title(), damage=damage)
        elif not hits:
            turn.announce("no ray hits → 0 {damage} damage", damage=damage)
        else:
            turn.amount = self._roll_rays(turn, hits, damage, target)
            opposite = OPPOSITE[side].title()
            turn.say("dispels {opposite} effects below caster level {rank}", opposite=opposite, rank=me.rank)
            turn.tell_player("dispels {opposite} effects below the caster's own level", opposite=opposite)
        return me

    def _roll_rays(self, turn: Turn[Any], hits: int, damage: str, target: Other | None) -> int:
        s, total, rolls = self.s, 0, []
        for _ in range(hits):
            total += turn.roll(Die("blast", s.ray_sides, idle=True), s.ray_dice)
            rolls.append(f"{s.ray_dice}d{s.ray_sides} ({', '.join(map(str, turn.dice.last))})")
        dealt = "{total} {damage} damage" + (" to {other}" if target else "")
        other = target.id if target else None
        turn.announce("{rolls} = " + dealt, rolls=" + ".join(rolls), total=total, damage=damage, other=other)
        turn.tell_others(dealt, total=total, damage=damage)  # the number of rays follows from the level
        return total
