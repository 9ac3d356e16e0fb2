"""House rules: the settings as a form, the shipped examples, and a file's text."""

from functools import cache

from starlette.responses import Response

from gloam.campaign.language.request import Request
from gloam.campaign.view.replies import RulesInForce
from gloam.engine.params import struct_params
from gloam.engine.state import Settings
from gloam.rules.house import Example, examples
from gloam.web.routing import route
from gloam.web.visit import Visit


@cache
def _examples(base: str) -> list[Example]:
    return [example for example in examples() if example.base == base]


def rules(visit: Visit) -> Response:
    in_force = visit.ask(Request("rules"), RulesInForce)
    manners = list(struct_params(Settings))
    offered = [
        example
        for example in _examples(in_force.base)
        if example.name in in_force.rules.split(" + ") or example.fits(in_force.settings)
    ]
    return visit.page("rules.html", rules=in_force, manners=manners, examples=offered)


def download(visit: Visit) -> Response:
    text = visit.ask(Request("rules", template=True), RulesInForce).template
    attached = {"Content-Disposition": 'attachment; filename="house.toml"'}
    return Response(text, media_type="application/toml", headers=attached)


ROUTES = [route("rules", rules), route("house.toml", download)]
