"""A request gives the same answer in a worker as in the process that built it."""

from contextlib import closing

import pytest

from gloam import Refusal
from gloam.campaign.service import CampaignService
from gloam.campaign.view.forecast import ReadPartySubjects
from gloam.engine.refusal import WayOut
from gloam.odds.forecast import ForecastRequest
from gloam.odds.tuning import TuningRequest
from gloam.odds.wishes import parse_wish
from gloam.odds.worker import Worker
from gloam.rules.house import playable_rules
from gloam.web.forecast import jobs
from tests.odds.support import habits, subject


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as started:
        yield started


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_a_request_needs_nothing_of_the_campaign_once_it_is_built(worker, tmp_path, house):
    with CampaignService.create_demo(tmp_path / "demo.gloam", house) as service:
        party = service.ask(ReadPartySubjects())
    (tmp_path / "demo.gloam").unlink()
    first, stage = party[0], party[0].rules.stages[-1].name
    for request in (
        ForecastRequest(
            [first.following("careful"), first], versus=[house], sessions=2, simulate=True, runs=5
        ),
        TuningRequest(
            first.rules,
            [parse_wish(f"saintly {stage} within 1 at most 5%")],
            {"player_dice": [True]},
            first.party,
        ),
    ):
        assert worker.run(request) == request.run()


def test_a_refusal_keeps_its_code_and_its_way_out(worker):
    with pytest.raises(Refusal) as caught:
        worker.run(ForecastRequest([subject("ffg").following(habits("lye"))]))
    assert caught.value.code == "unknown-move" and WayOut(act="lye") in caught.value.text.parts


def test_a_worker_that_is_killed_gives_a_refusal():
    request = ForecastRequest([subject("ffg").following("cruel")], simulate=True, runs=100_000)
    with closing(Worker()) as doomed, pytest.raises(Refusal, match="was stopped"):
        doomed.run(request, lambda done, total: doomed.process.kill())


def test_a_club_stops_a_forecast_at_its_time_limit_and_runs_a_repeated_one_once(monkeypatch, tmp_path):
    monkeypatch.setattr(jobs, "SHARED_SECONDS", 0)
    request = ForecastRequest([subject("ffg").following("cruel")], simulate=True, runs=100_000)
    origin, running = jobs.Origin("token", tmp_path, 1, "forecast", "", shared=True), jobs.Jobs()
    job = running.start(origin, request)
    assert running.start(origin, request) is job
    assert job.finished.wait(60) and "gives a forecast 0 seconds" in job.result.message
