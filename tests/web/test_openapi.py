"""Schemathesis drives a real server from its own OpenAPI description."""

import pytest
import schemathesis
from hypothesis import given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from gloam.campaign.request import VERBS

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.mark.parametrize("player", [None, "Kira"])
def test_no_request_gets_a_500_or_an_undescribed_reply(new, serve, effort, player):
    game = new("ffg")
    game.campaign.run("add Kira\nadd Dax\nstart\ndo Kira force-roll\npropose Kira lie")
    server = serve(game)
    schema = schemathesis.openapi.from_dict(server.client().get("/api/openapi.json").json())
    token = server.token(player) if player else server.gm_token
    statuses = set()

    def send(case):
        case.headers["Authorization"] = f"Bearer {token}"
        statuses.add(case.call_and_validate(base_url=server.url, checks=CHECKS).status_code)

    for verb in VERBS.values():
        for example in verb.examples:
            send(schema["/api/commands"]["POST"].Case(body={"command": example}))
    for path, method in (("/api/state", "GET"), ("/api/log", "GET"), ("/api/commands", "POST")):
        for mode in schemathesis.GenerationMode:
            if (path, mode) != ("/api/state", schemathesis.GenerationMode.NEGATIVE):  # any text is a name
                cases = schema[path][method].as_strategy(generation_mode=mode)
                settings(max_examples=effort(40, 200, quick=6))(given(cases)(lambda case: send(case)))()
    assert {200, 422} <= statuses
