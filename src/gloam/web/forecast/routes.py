"""The GM's forecast page: habits to adjust, house rules to compare, and what comes of them."""

from collections.abc import Callable
from typing import Any

from msgspec import structs
from starlette.responses import Response
from starlette.routing import Route

from gloam.campaign.verbs.look import ListRules
from gloam.campaign.view.declarations import ReadChoices
from gloam.campaign.view.forecast import ReadSubject
from gloam.campaign.view.standing import ReadOverview, ReadStanding
from gloam.engine.kinds import Flag
from gloam.engine.refusal import Refusal
from gloam.odds import wording
from gloam.odds.forecast import DEFAULT_SESSIONS, ForecastRequest
from gloam.odds.habits import Habits, as_toml, ready_made
from gloam.odds.numbers import numbers_of
from gloam.odds.report import Report, as_json
from gloam.odds.subject import Subject
from gloam.web.context import RequestContext, attached, route
from gloam.web.forecast import party, versus, wishes
from gloam.web.forecast.chart import fan_of, layers_of
from gloam.web.forecast.habit_form import Draft, clock_acts, draft_of, fingerprint, read_draft, steps_of
from gloam.web.forecast.jobs import JOBS, Job
from gloam.web.forecast.labels import OURS, with_labels
from gloam.web.forecast.waiting import SESSIONS, job_asked_for, job_routes

ADJUSTED = "the habits as you adjusted them"


def page(context: RequestContext) -> Response:
    cards = context.ask(ReadStanding()).cards
    names = [one.name for one in sorted(cards, key=lambda one: one.npc) if one.stage]
    if not (wanted := context.form.text("name") or next(iter(names), "")):
        return context.page("forecast/page.html", name=None)
    JOBS.prepare()
    subject = context.ask(ReadSubject(wanted))
    rules, source = subject.rules, _source(context, subject)
    chosen = _unedited(context, subject)
    routine = chosen.plan()
    draft = draft_of(rules, routine.habits.steps)
    return context.page(
        "forecast/page.html",
        name=subject.name,
        names=list(dict.fromkeys([*names, subject.name])),
        subject=subject,
        ready=list(rules.habits()),
        asked=context.form.text("habits"),
        source=source,
        left_out=[with_labels(rules, line) for line in chosen.left_out],
        habits=routine.spelled_out(),
        assumptions=[(one, isinstance(one.kind, Flag)) for one in routine.assumptions.values()],
        numbers=list(numbers_of(rules, subject.me).values()),
        sessions=DEFAULT_SESSIONS,
        most_sessions=SESSIONS.high,
        ready_rules=versus.ready_rules(rules),
        **_habit_pickers(context, draft, fingerprint(draft)) | _setting_pickers(context),
    )


def _source(context: RequestContext, subject: Subject) -> str:
    """The name of the ready-made habits to start from, or none for those learnt from play."""
    ready = list(subject.rules.habits())
    return context.form.text("habits") or ("" if subject.has_habits else next(iter(ready[1:] or ready), ""))


def _unedited(context: RequestContext, subject: Subject) -> Subject:
    """The subject with the habits that the page would start from if it were opened now."""
    return subject.following(_source(context, subject) or (None if subject.has_habits else subject.habits))


def _habit_pickers(context: RequestContext, draft: Draft, shown: str) -> dict[str, Any]:
    choices = context.ask(ReadChoices(()))
    return {
        "draft": draft,
        "shown": shown,
        "moves": {move.name: move for move in choices.moves},
        "clocks": clock_acts(context.ask(ReadOverview()).rules),
        "everyone": choices.names,
    }


def _setting_pickers(context: RequestContext) -> dict[str, Any]:
    settings = versus.settings_of(context.ask(ListRules()))
    picked = versus.picked_settings(context.form, settings)
    return {"settings": settings, "picked": picked}


def redraw_habits(context: RequestContext) -> Response:
    """With `follow` the campaign has changed, and only habits that the GM has not edited are redrawn."""
    subject, shown = context.ask(ReadSubject(context.form.text("name"))), context.form.text("shown")
    rules, follows = subject.rules, "follow" in context.form
    draft = read_draft(context.form, rules)
    if follows:
        latest = draft_of(rules, _unedited(context, subject).habits.steps)
        if fingerprint(draft) != shown or latest == draft:
            return Response(status_code=204)
        draft, shown = latest, fingerprint(latest)
    drawn = context.fragment("forecast/habits.html", **_habit_pickers(context, draft, shown))
    if "add" in context.form or "remove" in context.form:
        drawn.headers["HX-Trigger"] = "reshaped"
    return drawn


def redraw_settings(context: RequestContext) -> Response:
    return context.fragment("forecast/settings.html", **_setting_pickers(context))


def _asked_habits(context: RequestContext, subject: Subject) -> Habits:
    """The habits in the form, or while the GM has not edited those, the latest from the campaign."""
    form, habits = context.form, _unedited(context, subject).habits
    if fingerprint(draft := read_draft(form, subject.rules)) != form.text("shown"):
        habits = Habits(ADJUSTED, steps_of(subject.rules, draft), each=habits.each)
    assume = {}
    for name, param in subject.rules.outlook().assumptions(subject.party).items():
        if text := form.text(f"assume.{name}").strip():
            param.kind.read(text, name)
            assume[name] = text
    return structs.replace(habits, assume=assume)


def _request(context: RequestContext) -> ForecastRequest:
    form, subject = context.form, context.ask(ReadSubject(context.form.text("name")))
    habits = _asked_habits(context, subject)
    others = [ready_made(subject.rules, name) for name in form.texts("vs_habits")]
    return ForecastRequest(
        [subject.following(structs.replace(one, assume=habits.assume)) for one in (*others, habits)],
        sessions=SESSIONS.read(form.text("sessions"), "The number of game sessions"),
        versus=versus.read_versus(form, subject.rules, versus.settings_of(context.ask(ListRules()))),
        follow=form.text("follow_number"),
        exact="exact" in form,
    )


def _draw(context: RequestContext, job: Job, report: Report) -> Response:
    assert isinstance(job.request, ForecastRequest)
    rules, named = job.request.subjects[-1].rules, _rules_renamed(report)
    return context.fragment(
        "forecast/report.html",
        job=job.id,
        report=named,
        assumed=[with_labels(rules, line) for line in wording.assumptions(named)],
        fan=fan_of(report),
        stack=layers_of(report),
        say=wording,
    )


def _rules_renamed(report: Report) -> Report:
    """Calls the campaign's own rules “Your rules”, and not by their id."""
    others = [
        one if one.habits.source == report.habits.source else structs.replace(one, rules=OURS)
        for one in report.versus
    ]
    return structs.replace(report, rules=OURS, versus=others)


def _download(name: str, media_type: str, write: Callable[[Report], str | bytes]) -> Route:
    def download(context: RequestContext) -> Response:
        if not isinstance(report := job_asked_for(context, "forecast").result, Report):
            raise Refusal("stale", "That forecast did not finish. Ask for it again.")
        return attached(name, media_type, write(report))

    return route(name, download)


ROUTES = [
    route("forecast", page),
    *job_routes("forecast", _request, _draw),
    *party.ROUTES,
    *wishes.ROUTES,
    route("forecast-rows", redraw_habits, method="POST"),
    route("forecast-settings", redraw_settings, method="POST"),
    _download("forecast.csv", "text/csv", wording.as_csv),
    _download("forecast.json", "application/json", as_json),
    _download("habits.toml", "application/toml", lambda report: as_toml(report.habits)),
]
