"""`/odds` and `/tune`."""

from contextlib import closing
from typing import Any

from gloam.bot.campaign_files import OpenCampaign
from gloam.bot.commands import Given
from gloam.bot.posts import Post, Response, bold, plain
from gloam.campaign.view.forecast import ReadPartySubjects, ReadRulesAndParty, ReadSubject
from gloam.engine.lines import split_words
from gloam.engine.refusal import Misuse
from gloam.odds import party, wording
from gloam.odds.forecast import ForecastRequest
from gloam.odds.tuning import Tuning, TuningRequest, in_words
from gloam.odds.wishes import parse_vary, parse_wish
from gloam.odds.worker import Request, Worker

BEST = 5  # candidates that are listed


def odds(campaign: OpenCampaign, given: Given) -> Response:
    is_party = "who" not in given
    if is_party and ("vs" in given or "follow" in given):
        raise Misuse("The options vs and follow are for one character. Say which with the option who.")
    subjects = campaign.ask(ReadPartySubjects()) if is_party else [campaign.ask(ReadSubject(given["who"]))]
    subjects = [one.following(given.get("habits")) for one in subjects]
    fields = {name: given[name] for name in ("sessions", "follow", "simulate", "exact") if name in given}
    versus = [given["vs"]] if "vs" in given else []
    request = ForecastRequest(subjects, party=is_party, versus=versus, **fields)
    return _response(*(party.summary if is_party else wording.summary)(_run(request)))


def tune(campaign: OpenCampaign, given: Given) -> Response:
    rules, others = campaign.ask(ReadRulesAndParty())
    wishes = [parse_wish(text) for text in given["want"].split(";") if text.strip()]
    varied = parse_vary(rules, tuple(split_words(given.get("vary", ""))))
    tuning: Tuning = _run(TuningRequest(rules, wishes, varied, others, exact=given.get("exact", False)))
    best = (
        f"{in_words(one.settings)}: {', '.join(map(wording.percent, one.chances))}{' (meets)' * one.meets}"
        for one in tuning.candidates[:BEST]
    )
    return _response(tuning.verdict, *best, wording.method(tuning.simulated))


def _run(request: Request) -> Any:
    with closing(Worker()) as worker:
        return worker.run(request)


def _response(heading: str, *lines: str) -> Response:
    return Response(Post([bold(heading), *map(plain, lines)]))
