"""Completing a command while it is being typed."""

from collections.abc import Sequence

from gloam.campaign.names import TABLE, find_ids, find_member, is_table
from gloam.campaign.play.world import table_fields
from gloam.campaign.request import VERBS, Query
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.waiting import questions_of
from gloam.campaign.visibility import Visibility
from gloam.engine.kinds import Choice, Flag, Number, Tag, Who
from gloam.engine.params import Params
from gloam.engine.state import groups_of
from gloam.engine.words import fold, pick

FEW_NUMBERS = 20  # a range this narrow is worth listing


class ReadHints(Query[list[str]], frozen=True):
    """Whole words that begin as `typed` does, to follow `words`, which may be refused."""

    least = "viewer"
    words: tuple[str, ...]
    typed: str

    def run(self, tx: Transaction) -> list[str]:
        candidates = _candidates(tx, self.words, self.typed)
        return [word for word in candidates if fold(word).startswith(fold(self.typed))]


def _candidates(tx: Transaction, words: Sequence[str], typed: str) -> list[str]:
    visibility, rules = tx.visibility, tx.world.rules
    match words:
        case []:
            return list(VERBS)
        case ["amend" | "insert", _, *rest]:
            return _candidates(tx, rest, typed)
        case ["do" | "propose" | "set" | "moves" | "note"]:
            return [*_names(visibility, typed), TABLE]
        case ["show" | "log" | "story" | "rename" | "retire" | "arrive" | "answer"]:
            return _names(visibility, typed)
        case ["do" | "propose" | "offer", who]:
            member = None if is_table(who) else visibility.world.member(find_ids(visibility, who)[0])
            moves = [move for move in rules.moves.values() if move.on_table == (member is None)]
            usable = (move for move in moves if not (member and rules.why_not(member.state, move)))
            return [move.name for move in usable if member or move.name not in rules.unkept()]
        case ["do" | "propose" | "offer", who, move, *_]:
            owned = () if is_table(who) else filter(visibility.owns, find_ids(visibility, who)[:1])
            tags = [tag for one in owned for tag in rules.tags(tx.world.get(one).state)]
            made = pick(move, rules.move_words(on_table=is_table(who)), "move")
            params = {k: p for k, p in made.params.items() if tags or not isinstance(p.kind, Tag)}
            usual = (f"{key}={value}" for _, given in made.usual for key, value in given.items())
            return _pairs(visibility, params, typed, tags) or list(dict.fromkeys(usual))
        case ["answer", who]:
            return [
                one.id for _, asked in questions_of(tx, find_member(visibility, who)) for one in asked.answers
            ]
        case ["next"]:
            return list(rules.ticks)
        case ["add", _, *_]:
            return _pairs(visibility, rules.add_fields, typed)
        case ["set", who, *_]:
            fields = table_fields(rules) if is_table(who) else rules.fields
            return _pairs(
                visibility, {k: p for k, p in fields.items() if visibility.is_gm or p.kind.own}, typed
            )
        case ["rules", *_]:
            return _pairs(visibility, rules.setting_params, typed)
    return _pairs(visibility, VERBS[words[0]].keys if words[0] in VERBS else {}, typed)


def _names(visibility: Visibility, typed: str) -> list[str]:
    earlier = typed[: typed.rfind(",") + 1]
    party = [member for member in visibility.everyone() if not member.retired]
    groups = (f"@{group}" for member in party for group in groups_of(member.state) if "@" in typed)
    return [earlier + name for name in dict.fromkeys([*(member.name for member in party), *groups])]


def _pairs(visibility: Visibility, params: Params, typed: str, tags: Sequence[str] = ()) -> list[str]:
    params = {name: param for name, param in params.items() if visibility.is_gm or not param.kind.gm_only}
    key, equals, value = typed.partition("=")
    if not equals:
        return [f"{name}=" for name in params]
    match pick(key, params, "argument").kind:
        case Choice(options=options):
            values: Sequence[str] = options
        case Number(low=low, high=high) if high - low < FEW_NUMBERS:
            values = [str(number) for number in range(low, high + 1)]
        case Flag():
            values = ("true", "false")
        case Tag():
            values = tags
        case Who():
            values = _names(visibility, value)
        case _:
            values = ()
    return [f"{key}={one}" for one in values]
