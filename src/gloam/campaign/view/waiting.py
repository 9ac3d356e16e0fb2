"""The questions that wait for an answer, whatever put them there."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import structs

from gloam.campaign.play import commands
from gloam.campaign.play.summaries import summary
from gloam.campaign.play.world import Asked, Member
from gloam.campaign.replies import Waiting, WaitingAnswer
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.inputs import describe
from gloam.campaign.view.price import closing_risks, price_of, price_of_offer
from gloam.campaign.visibility import CharacterView
from gloam.engine.questions import AnswerMove, Question

ROLL, ACCEPT, REFUSE, WITHDRAW = (
    AnswerMove(word, word.capitalize()) for word in ("roll", "accept", "refuse", "withdraw")
)


def questions_of(tx: Transaction, member: Member) -> Iterator[tuple[int | None, Question]]:
    """The questions that the actor may answer for a character, each with the entry that asked it, if any."""
    if member.retired or not tx.visibility.owns(member.id):
        return
    if pending := tx.world.rules.pending(tx.visibility.state(member)):
        yield None, pending
    for asked in _seen(tx, member):
        yield asked.entry, _question(tx, member, asked)


def waiting_for(tx: Transaction, members: Iterable[Member], *, counts: bool = True) -> list[Waiting]:
    """The same questions with their prices. `counts` also prices each count of an answer's arguments."""
    visibility, found = tx.visibility, []
    for member in members:
        if member.retired or not visibility.owns(member.id):
            continue
        if not (member.asked or tx.world.rules.pending(visibility.state(member))):
            continue
        view = visibility.character(member)
        found.append(asked_by_rules(view, counts=counts))
        for asked in _seen(tx, member):
            if asked.kind == "roll":
                found.append(asked_by_rules(view, asked.entry, tuple(asked.rolled.items()), counts=counts))
                continue
            offer = commands.loaded(tx.entry(asked.entry).telling.command)
            if isinstance(offer, commands.Offer):
                prices = {ACCEPT.id: price_of_offer(visibility, view, offer.move)}
            else:
                prices = {ROLL.id: " ".join(closing_risks(view))}
            question = _question(tx, member, asked)
            answers = [_answer(view, asked.entry, one, prices.get(one.id, "")) for one in question.answers]
            found.append(Waiting(member.name, question.text, answers, asked.entry))
    return [*filter(None, found)]


def _seen(tx: Transaction, member: Member) -> Iterable[Asked]:
    if tx.visibility.is_gm:
        return member.asked
    return (one for one in member.asked if tx.visibility.sees_entry(tx.entry(one.entry).telling, member.id))


def _question(tx: Transaction, member: Member, asked: Asked) -> Question:
    if asked.kind == "roll":
        return tx.world.rules.question(member.state, asked.rolled)
    visibility, telling = tx.visibility, tx.entry(asked.entry).telling
    if not isinstance(offer := commands.loaded(telling.command), commands.Offer):
        return Question(f"The closing roll of game session {telling.session}", (ROLL,))
    deed = summary(offer.move, tx.world.rules, visibility.name).removeprefix(f"{member.name}: ")
    answers = (ACCEPT, REFUSE, WITHDRAW) if visibility.is_gm else (ACCEPT, REFUSE)
    note = visibility.note(telling)
    return Question(f"“{note}” · {deed}" if note else f"An offer · {deed}", answers)


@lru_cache(maxsize=1024)  # pricing runs the move and the closing roll for each answer
def asked_by_rules(
    view: CharacterView,
    entry: int | None = None,
    rolled: tuple[tuple[str, int], ...] = (),
    *,
    counts: bool = True,
) -> Waiting | None:
    """The question about what an entry rolled, or with no entry the one that the character's state poses."""
    rules, answers = view.rules, []
    if not (question := rules.question(view.state, dict(rolled)) if entry else rules.pending(view.state)):
        return None
    for one in question.answers:
        if not one.most:
            price = price_of(view, rules.moves[one.move], one.arguments) if one.move else ""
            answers.append(_answer(view, entry, one, price))
            continue
        move = rules.moves[one.move]
        arguments = [structs.replace(describe(move.params[name]), high=one.most[name]) for name in one.most]
        prices = {
            name: [price_of(view, move, one.arguments | {name: used}) for used in range(1, most + 1)]
            for name, most in (one.most.items() if counts else ())
        }
        answers.append(structs.replace(_answer(view, entry, one), arguments=arguments, prices=prices))
    return Waiting(view.name, question.text, answers, entry)


def _answer(view: CharacterView, entry: int | None, answer: AnswerMove, price: str = "") -> WaitingAnswer:
    line = commands.spelled_line(["answer", view.name, answer.id], ["--entry", str(entry)] if entry else [])
    return WaitingAnswer(answer.id, answer.label, line, price=price)
