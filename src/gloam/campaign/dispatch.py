"""Checking who may give a command, however it was spelled, and running its handler."""

from collections.abc import Callable

from gloam.campaign.actor import Forbidden
from gloam.campaign.play.commands import Do
from gloam.campaign.replies import Answer
from gloam.campaign.request import Action, Command, Request, T
from gloam.campaign.transaction import Transaction
from gloam.campaign.visibility import Visibility
from gloam.engine.dice import ROLLED_MARK
from gloam.engine.refusal import Disallowed, Message, Refusal, TooMuch, WayOut

TRUST = ("viewer", "player", "gm")
NOT_AT_TABLE = "Only a player whose character is in play may act for the table. Ask the GM."


def _check_options(visibility: Visibility, request: Request) -> None:
    if visibility.is_gm:
        return
    if request.secret:  # which `show_to` sets too
        option = "secret" if request.show_to is None else "show-to"
        raise Forbidden("Only the GM may use ", WayOut(option=option), ". Leave it out.")
    faces = [*(request.roll or ()), *(one.face for one in request.thrown or ())]
    if (faces or request.roll is not None or request.ask) and not visibility.world.rules.settings.player_dice:
        setting = WayOut("rules", argument="player_dice=true")
        raise Forbidden("At this table Gloam rolls for players. The GM can change that with ", setting, ".")
    if any(face.startswith(ROLLED_MARK) for face in faces) or (faces and request.roll_rest):
        raise Forbidden("Give only dice that you rolled yourself, or none for Gloam to roll them all.")


def check_move(visibility: Visibility, command: Do, *, proposing: bool = False) -> None:
    if visibility.is_gm:
        return
    move = visibility.world.rules.moves[command.move]
    if move.on_table and not visibility.is_at_table():
        raise Forbidden(NOT_AT_TABLE)
    if move.actor and move.actor not in command.others:
        raise move.params[move.actor].missing()
    if not all(map(visibility.owns, (command.others[move.actor],) if move.actor else command.ids)):
        raise Forbidden("You may act only for your own character.")
    if move.by == "gm" and not proposing:
        raise Forbidden(
            "The GM records ", WayOut(move=move.name), ". Suggest it with ", WayOut("propose"), " instead."
        )
    for name in (*command.arguments, *command.others):
        if move.params[name].kind.gm_only:
            raise Forbidden(Message.naming("Only the GM may give {}. Leave it out.", f"{name}="))


def checked(tx: Transaction, command: Command, work: Callable[[], T]) -> T:
    """Does the work if the actor's role allows the command, and words any refusal for that actor."""
    try:
        if TRUST.index(tx.actor.role) < TRUST.index(command.least):
            if tx.actor.role == "viewer":
                raise Forbidden("This link only watches.")
            raise Forbidden("Only the GM may use ", WayOut(command.verb) if command.verb else "that", ".")
        return work()
    except Refusal as refusal:
        subject = refusal.subject if isinstance(refusal, Disallowed | TooMuch) else None
        refusal.message = tx.visibility.reason(subject, refusal.text)
        refusal.revision = tx.revision
        raise


def answer(tx: Transaction, request: Request) -> Answer:
    def work() -> Answer:
        _check_options(tx.visibility, request)
        check_fresh(tx, request.if_revision)
        return command.run(tx, request) if isinstance(command, Action) else command.run(tx)

    command, tx.first_entry = request.command, None
    return checked(tx, command, work)


def check_fresh(tx: Transaction, revision: int | None) -> None:
    if revision not in (None, tx.revision):
        raise Refusal(
            "stale", "The campaign has changed since you last looked, so nothing was done. Look again."
        )
