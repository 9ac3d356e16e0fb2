"""What a pressed button does."""

from msgspec import structs

from gloam.bot.acting import act, resume
from gloam.bot.drawing import proposal_lines
from gloam.bot.posts import Call, Post, Response, notice
from gloam.bot.shelf import Shelf, Visit
from gloam.bot.slash import explaining, proposed_if_needed
from gloam.bot.telling import Teller
from gloam.campaign.actor import Forbidden
from gloam.campaign.language.names import TABLE
from gloam.campaign.language.request import make_request
from gloam.campaign.proposals import listed
from gloam.engine.refusal import Refusal


def press(shelf: Shelf, call: Call, button: str) -> Response:
    tag, group, action = button.split(":", 2)
    with shelf.visit(call) as visit, explaining(visit):
        if tag != visit.seating.tag:
            return structs.replace(
                notice("That button is for a campaign that was bound here before."), spent=True
            )
        kind, number, *_ = group.split(".")
        match kind:
            case "held":
                return resume(visit, int(number), action)
            case "proposal":
                return _proposal(visit, int(number), action)
            case "entry":
                with visit.desk.sitting(visit.actor) as sitting:
                    return Response(Teller(visit, sitting).own_view(int(number)))
        return _move(visit, group, int(number), action.split("|"))


def _move(visit: Visit, group: str, character: int, words: list[str]) -> Response:
    with visit.desk.sitting(visit.actor) as sitting:
        if character and not sitting.sight.owns(character):
            raise Forbidden("That button is for the character's own player, or the GM.")
        if character and not sitting.world.member(character):
            raise Refusal("unknown-name", "That character is no longer in the campaign.")
        who = sitting.sight.name(character) if character else TABLE
    request = proposed_if_needed(visit, make_request("do", [who, *filter(None, words)]))
    return act(visit, request, key=group if character else f"{group}/{visit.call.user}")


def _proposal(visit: Visit, number: int, action: str) -> Response:
    if action != "read":
        try:
            return act(visit, make_request(action, [str(number)]))
        except Refusal as refusal:
            if refusal.code != "unknown-proposal":
                raise
            return structs.replace(notice(f"Proposal {number} has been answered already."), spent=True)
    with visit.desk.sitting(visit.actor) as sitting:
        for proposal in listed(sitting).proposals:
            if proposal.number == number:
                verdicts = Teller(visit, sitting).buttons.verdicts(number) * visit.actor.is_gm
                return Response(Post(proposal_lines(proposal), verdicts))
    return notice("Only the GM and its author may read a proposal, and only while it waits.")
