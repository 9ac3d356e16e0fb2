"""Which code answers which verb. Each part is loaded only when its verb is used."""

from gloam.campaign.language.names import find_member, is_table
from gloam.campaign.language.request import Request
from gloam.campaign.language.resolve import Resolver
from gloam.campaign.permissions import check_move, check_request
from gloam.campaign.play.commands import Do
from gloam.campaign.recording import play_command
from gloam.campaign.sitting import Sitting
from gloam.campaign.view.replies import Answer, Reply
from gloam.engine.refusal import Refusal


def answer(sitting: Sitting, request: Request) -> Answer:
    try:
        check_request(sitting.sight, request)
        check_fresh(sitting, request.if_revision)
        return _change(sitting, request) if request.changes_something else _read(sitting, request)
    except Refusal as refusal:
        sitting.sight.screen(refusal)
        refusal.revision = sitting.revision
        raise


def check_fresh(sitting: Sitting, revision: int | None) -> None:
    if revision not in (None, sitting.revision):
        raise Refusal("stale", "The campaign has moved on since you last looked. Look again, then retry.")


def _change(sitting: Sitting, request: Request) -> Reply:
    match request.verb:
        case "undo" | "redo":
            from gloam.campaign.history.undo import reverse

            return reverse(sitting, request)
        case "void" | "amend" | "insert":
            from gloam.campaign.history.corrections import correct

            return correct(sitting, request)
        case "propose" | "approve" | "decline":
            from gloam.campaign.proposals import approve, decline, propose

            return {"propose": propose, "approve": approve, "decline": decline}[request.verb](
                sitting, request
            )
    command = Resolver(sitting.sight, sitting.world.rules).resolve(request)
    if isinstance(command, Do):
        check_move(sitting.sight, command)
    return play_command(sitting, request, command)


def _read(sitting: Sitting, request: Request) -> Answer:
    sight, revision = sitting.sight, sitting.revision
    word = request.words[0] if request.words else None
    match request.verb:
        case "show":
            from gloam.campaign.view.standing import standing

            named = None if word is None else [] if is_table(word) else [find_member(sight, word)]
            return standing(sight, revision, named)
        case "moves":
            from gloam.campaign.view.forms import moves

            member = None if word is None or is_table(word) else find_member(sight, word)
            return moves(sight, revision, member, on_table=None if word is None else is_table(word))
        case "log":
            from gloam.campaign.view.log import log

            return log(sitting, request)
        case "proposals":
            from gloam.campaign.proposals import listed

            return listed(sitting)
        case "verify":
            from gloam.campaign.history.verify import verify

            return verify(sitting)
    from gloam.campaign.view.forms import rules_in_force

    return rules_in_force(sitting.world, revision, with_template=request.template)
