"""Waiting for a job from a page: its progress, its refusal, or its answer as that page draws it."""

from collections.abc import Callable
from typing import Any

from starlette.responses import Response
from starlette.routing import Route

from gloam.campaign.view.header import ReadHeader
from gloam.campaign.view.standing import ReadOverview
from gloam.engine.kinds import Number
from gloam.engine.refusal import Refusal
from gloam.odds.worker import Request
from gloam.web.context import RequestContext, route
from gloam.web.forecast.jobs import JOBS, Job, Origin
from gloam.web.forecast.labels import with_labels

SESSIONS = Number("game sessions ahead", 1, 1_000)
PATIENCE = 0.8  # seconds that a request waits for the answer, before it shows progress instead


def job_asked_for(context: RequestContext, page: str) -> Job:
    return JOBS.find(context.token, page, context.form.text("job"))


def job_routes(
    page: str,
    read_request: Callable[[RequestContext], Request],
    draw: Callable[[RequestContext, Job, Any], Response],
) -> list[Route]:
    """The routes that start a job (a POST to `page`), wait for it and stop it."""

    def news(context: RequestContext, job: Job) -> Response:
        if not job.finished.wait(PATIENCE):
            return context.fragment("forecast/progress.html", page=page, job=job.id, percent=job.percent)
        if isinstance(refusal := job.result, Refusal):
            message = with_labels(context.ask(ReadOverview()).rules, refusal.text)
            return context.fragment("forecast/refused.html", message=message)
        return draw(context, job, job.result)

    def begin(context: RequestContext) -> Response:
        try:
            origin = Origin(
                token=context.token,
                campaign=context.table.path,
                revision=context.ask(ReadHeader()).revision,
                page=page,
                form=repr(context.form.body),
                shared=bool(context.server.club),
            )
            job = JOBS.start(origin, read_request(context))
        except Refusal as refusal:
            return context.fragment("forecast/refused.html", message=refusal.text)
        return news(context, job)

    def stop(context: RequestContext) -> Response:
        (job := job_asked_for(context, page)).stop()
        return news(context, job)

    return [
        route(page, begin, method="POST"),
        route(f"{page}-news", lambda context: news(context, job_asked_for(context, page))),
        route(f"{page}-stop", stop, method="POST"),
    ]
