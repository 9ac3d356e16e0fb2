"""The Forecast page's pickers hold any habits and any setting of every rule set, and speak no shell."""

import re
from html.parser import HTMLParser

import pytest
from markupsafe import Markup
from msgspec import structs
from starlette.datastructures import FormData, QueryParams

from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.look import ListRules
from gloam.campaign.view.declarations import ReadChoices
from gloam.campaign.view.forecast import ReadRulesAndParty, ReadSubject
from gloam.engine.kinds import spelled
from gloam.engine.lines import join_words, split_words
from gloam.odds.forecast import ForecastRequest
from gloam.odds.habits import Alternative, Habits
from gloam.rules.house import playable_rules
from gloam.web.forecast import labels, versus
from gloam.web.forecast.habit_form import clock_acts, draft_of, fingerprint, read_draft, steps_of
from gloam.web.forms import Form
from gloam.web.rendering import prose, render
from tests.odds.test_campaign import THREE_EVENINGS

SHELL = re.compile(r"\w=|--\w|`|\b[a-z]+_[a-z]|\b[a-z]+\.[a-z]+\.[a-z]+")
SENT = re.compile(r"<(?:input|select|option[^>]* selected)[^>]*>")  # the other options are most of a page


class Submitted(HTMLParser):
    """What a browser would send for an untouched form."""

    def __init__(self, html):
        super().__init__()
        self.pairs = []
        self.feed("".join(SENT.findall(html)))
        self.form = Form(FormData(self.pairs), QueryParams())

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag in ("input", "select"):
            self.pairs.append((given["name"], given.get("value", "")))
        elif tag == "option" and "selected" in given:
            self.pairs[-1] = (self.pairs[-1][0], given["value"])


@pytest.fixture(params=playable_rules(), ids=lambda house: house.name, scope="module")
def demo(request, tmp_path_factory):
    """The open demo, and its first character."""
    with CampaignService.create_demo(
        tmp_path_factory.mktemp("demo") / "demo.gloam", request.param
    ) as service:
        yield service, service.ask(ReadSubject(service.ask(ReadChoices(None)).who[0]))


def every_act(service):
    """Each clock, and each move with all of its arguments, once for each value that a picker offers."""
    yield from clock_acts(service.ask(ReadRulesAndParty())[0])
    for move in service.ask(ReadChoices(())).moves:
        samples = {"flag": ("true", "false"), "text": ("1d4",), "character": ('Old "Ben", Jr',)}
        values = {one.name: samples.get(one.type) or one.options or (one.low,) for one in move.arguments}
        values |= {"loss": ("1/1d4",)} if move.name == "horror" else {}
        for n in range(max(map(len, values.values()), default=1)):
            yield join_words([move.name, *(f"{key}={some[n % len(some)]}" for key, some in values.items())])


def in_any_order(steps):
    return [[(one.weight, [sorted(split_words(act)) for act in one.do]) for one in step] for step in steps]


def test_habits_come_back_from_the_form_unchanged(demo):
    service, subject = demo
    rules, choices = subject.rules, service.ask(ReadChoices(()))
    everything = Habits(
        "", ((Alternative((*every_act(service), "next month", "next month"), 0.5), Alternative()),)
    )
    for habits in (subject.habits, *(subject.following(name).habits for name in rules.habits()), everything):
        draft = draft_of(rules, habits.steps)
        html = render(
            "forecast/habits.html",
            draft=draft,
            shown="",
            moves={move.name: move for move in choices.moves},
            clocks=clock_acts(rules),
            everyone=choices.names,
        )
        assert not SHELL.findall(Markup(html).striptags())
        read = read_draft(Submitted(html).form, rules)
        assert fingerprint(read) == fingerprint(draft)
        assert in_any_order(steps_of(rules, read)) == in_any_order(habits.steps)


def test_each_setting_given_its_present_value_is_the_rules_in_force(demo):
    service, subject = demo
    rules, settings = subject.rules, versus.settings_of(service.ask(ListRules()))
    for number, (path, one) in enumerate(settings.items()):
        if text := spelled(one.now):
            offered = {path: one} if number else settings  # the whole list is the same each time, and long
            shown = {"settings": offered, "picked": {path: text}}
            html = render("forecast/settings.html", **shown)
            (rival,) = versus.read_versus(Submitted(html).form, rules, settings)
            assert rival.over(rules).settings == rules.settings
            assert not SHELL.findall(one.label)
    assert len({one.label for one in settings.values()}) == len(settings) > 0


def test_moves_that_the_rules_never_allow_are_told_by_their_labels(demo):
    service, subject = demo
    rules, told = subject.rules, []
    for act in every_act(service):
        who = structs.replace(subject, timelines={}).following(Habits("", ((Alternative((act,)),),)))
        report = ForecastRequest([who], sessions=1, simulate=True, runs=2).run()
        told += [(act, prose(labels.with_labels(rules, line))) for line in report.assumed]
    assert [line for act, line in told if SHELL.search(line.striptags()) or f"&#34;{act}" in line] == []


def test_a_deed_that_the_rules_have_lost_is_named_in_words(new, serve):
    game = new()
    game.play(THREE_EVENINGS)
    game("rules deeds.theft=false")
    text = Markup(serve(game).seat().get("forecast").text).striptags()
    assert "the rules have changed: “Theft”." in text
    assert not SHELL.findall(text)
