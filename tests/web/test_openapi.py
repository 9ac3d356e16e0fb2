"""Schemathesis drives a real server from its own OpenAPI description."""

import pytest
import requests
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


@pytest.fixture
def session():
    """Keeps its connections, and looks for no proxy."""
    with requests.Session() as opened:
        opened.trust_env = False
        yield opened


def test_no_request_gets_a_500_or_an_undescribed_reply(new, serve, session, effort):
    """Each request is sent by the GM of one campaign, and by a player of another."""
    statuses = {}
    for player in (None, "Kira"):
        game = new("ffg")
        game.campaign.run("add Kira\nadd Dax\nstart\ndo Kira force-roll\npropose Kira lie")
        server = serve(game)
        statuses[server.url, server.token(player) if player else server.gm_token] = set()
    schema = schemathesis.openapi.from_dict(server.client().get("/api/openapi.json").json())

    def send(case):
        for (url, token), seen in statuses.items():
            case.headers["Authorization"] = f"Bearer {token}"
            seen.add(case.call_and_validate(base_url=url, session=session, checks=CHECKS).status_code)

    for verb in VERBS.values():
        for example in verb.examples:
            send(schema["/api/commands"]["POST"].Case(body={"command": example}))
    for path, method in (("/api/state", "GET"), ("/api/log", "GET"), ("/api/commands", "POST")):
        for mode in schemathesis.GenerationMode:
            if (path, mode) != ("/api/state", schemathesis.GenerationMode.NEGATIVE):  # any text is a name
                cases = schema[path][method].as_strategy(generation_mode=mode)
                settings(max_examples=effort(40, 200, quick=6))(given(cases)(lambda case: send(case)))()
    assert all({200, 422} <= seen for seen in statuses.values())
