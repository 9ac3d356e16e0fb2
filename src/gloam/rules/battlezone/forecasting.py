"""Ready-made habits, and whom a forecast assumes to speak and to witness."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from gloam.engine import Flag, Number, Param, Turn
from gloam.engine.outlook import Assume, Outlook, Party, Uses
from gloam.engine.params import Params, by_name
from gloam.rules.battlezone.state import Hero, Settings

ATONING = [{"begin-atonement": 1}, {"": 3, "next month": 1}, {"atone": 1}]  # the table meets weekly
HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"": 19, "break-code": 1}, {"doubt": 3, "sacrifice": 1}, *ATONING],
    "careful": [{"": 16, "break-code": 3, "offence": 1}, {"doubt": 9, "sacrifice": 1}, *ATONING],
    "reckless": [{"": 1, "break-code": 1}, {"": 1, "offence": 1}],
    "cruel": [{"break-code": 3, "break-code count=2": 1}, {"offence": 1}],
}
USUAL_RANK = 30


class CompanionOutlook(Outlook[Settings]):
    def assumptions(self, party: Party) -> Params:
        ranks = (max(one.knowledge, one.sense) for one in party.others if not (one.consumed or one.npc))
        kind = Number("the Knowledge or Sense of whoever stirs doubt")
        at_hand = Param("points_at_hand", Flag("each game session starts with enough points to atone"), False)
        return by_name([Param("speaker_rank", kind, max(ranks, default=USUAL_RANK)), at_hand])

    def ready_assumptions(self, habits: str) -> dict[str, Any]:
        return {"points_at_hand": True} if ATONING[-1] in HABITS[habits] else {}

    def assumed_of_sessions(self, assume: Assume, uses: Uses) -> list[str]:
        pays = assume["points_at_hand"] and any(name == "atone" for name, _ in uses)
        return ["There are always character points enough to atone."] if pays else []

    def stand_in(self, turn: Turn[Any], me: Hero, assume: Assume) -> Hero:
        price = me.limit * self.settings.atonement_price  # no one who can atone holds more than the limit
        return replace(me, character_points=price) if assume["points_at_hand"] else me

    def assumed(self, assume: Assume, uses: Uses) -> list[str]:
        sentences = {
            "doubt": f"Whoever stirs doubt has Knowledge or Sense {assume['speaker_rank']}.",
            "sacrifice": "A witness is always at hand, Force-sensitive and not consumed.",
        }
        return [sentence for move, sentence in sentences.items() if any(name == move for name, _ in uses)]

    def companion(self, me: Hero, assume: Assume) -> Hero:
        return Hero(knowledge=assume["speaker_rank"], force_sensitive=True)

    def newcomer(self) -> tuple[str, ...]:
        return f"knowledge={USUAL_RANK}", "force_sensitive=true"

    def worth_tuning(self, uses: Uses) -> list[str]:
        return ["infraction", "doubt_percent", "atonement_months", *self.amounts_of(uses)]

    def condenser(self, uses: Uses) -> Callable[[Hero], Hero] | None:
        moves = {name for name, _ in uses}
        spends, redeems = "atone" in moves, bool(moves & {"doubt", "sacrifice"})

        def condensed(me: Hero) -> Hero:
            # Only redemption takes this month's points, and only redemption lets the consumed spend again.
            if not spends or (me.consumed and not redeems):
                return replace(me, character_points=0, month_points=0)
            return me if redeems else replace(me, month_points=0)

        return condensed
