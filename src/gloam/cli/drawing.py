"""Drawing the campaign's answers in a terminal."""

from collections.abc import Iterable, Mapping
from functools import singledispatch
from itertools import groupby
from typing import Any

import click

from gloam.campaign.replies import (
    Answer,
    Card,
    Input,
    Log,
    Moves,
    Option,
    Proposals,
    Reply,
    RulesInForce,
    Said,
    Standing,
    Told,
    Verdict,
    Waiting,
)
from gloam.campaign.story_replies import Story
from gloam.cli.terminal import echo, say, width
from gloam.engine import limits
from gloam.engine.display import Band, Meter, Shade, merged
from gloam.engine.kinds import dotted_pairs, spelled, spelled_setting
from gloam.engine.lines import join_words
from gloam.engine.refusal import printable
from gloam.engine.words import figure, listing

GROUPS = {"deed": "Deeds", "power": "Powers and spends", "upkeep": "Upkeep"}
DETAIL = " " * 6
# Each shade has a glyph as well as a colour, since piped output has no colours.
LOOKS: dict[Shade, tuple[str, str]] = {
    "light": ("░", "bright_yellow"),
    "bright": ("░", "bright_cyan"),
    "neutral": ("▒", "blue"),
    "dusk": ("▓", "magenta"),
    "dark": ("█", "red"),
}
INDENT = "  "
MOST_ANSWERED = 10  # proposals


@singledispatch
def draw(answer: Answer) -> None:
    assert isinstance(answer, Verdict)  # every other kind is registered below
    say(" ".join(answer.lines))


def _facts(facts: Iterable[Said], indent: str = "") -> None:
    for fact in facts:
        if fact.tone == "stage":
            say(f"★ {fact}", indent, colour="yellow", bold=True)
        else:
            say(str(fact), indent, dim=fact.tone == "note")


@draw.register
def _reply(reply: Reply) -> None:
    if reply.previously:
        say("Previously", colour="cyan", bold=True)
        for line in reply.previously:
            say(line, INDENT)
    _facts(reply.facts)
    if reply.dry_run:
        say("A dry run: nothing was rolled or recorded.", dim=True)
    elif reply.entry:
        say(f"Entry {reply.entry}", dim=True)
    for price in reply.price or ():
        say(price, bold=True)
    _waiting(reply.waiting or ())


@draw.register
def _log(log: Log) -> None:
    if not log.entries:
        say("There is nothing in the log for that.")
    elif log.more:
        say("Earlier entries are left out. `log --last 0` shows them all.", dim=True)
    for heading, entries in groupby(log.entries, log.heading):
        say(f"── {heading}", colour="cyan", bold=True)
        for entry in entries:
            _entry(entry)


def _entry(entry: Told) -> None:
    said = ", ".join(entry.tags() + ([] if entry.author == "GM" else [f"by {entry.author}"]))
    stands = entry.status in ("live", "meta")
    say(f"{entry.entry:>4}  {entry.command}{f'  [{said}]' if said else ''}", bold=stands, dim=not stands)
    if entry.note:
        say(f"“{entry.note}”", DETAIL)
    _facts(entry.facts, DETAIL)


@draw.register
def _story(story: Story) -> None:
    for title, lines in story.sections():
        say(title, colour="cyan", bold=True)
        for depth, line in lines:
            say(line, INDENT * (depth + 1), dim=bool(depth))


@draw.register
def _proposals(listed: Proposals) -> None:
    for proposal in listed.settled[-MOST_ANSWERED:]:
        say(f"{proposal.number:>4}  {proposal.with_note()}, {proposal.outcome}", dim=True)
    for proposal in listed.proposals:
        source = "prepared" if proposal.prepared else f"from {proposal.author}"
        say(f"{proposal.number:>4}  {proposal.with_note()}, {source}")
    echo("Answer with `approve N` or `decline N`." if listed.proposals else "No proposal is waiting.")


def _usage(argument: Input) -> str:
    if argument.type == "number" and argument.high is not None:
        shape = f"{argument.low}..{argument.high}" if argument.high < limits.DICE else "N"
    else:
        shapes = {"choice": "|".join(argument.options), "flag": "true|false", "character": "NAME"}
        shape = shapes.get(argument.type, "…")
    return f"{argument.name}={shape}" if argument.required else f"[{argument.name}={shape}]"


@draw.register
def _moves(listed: Moves) -> None:
    sections = {
        title: [m for m in listed.moves if m.group == group and not m.on_table]
        for group, title in GROUPS.items()
    }
    sections["The table's (do table …)"] = [move for move in listed.moves if move.on_table]
    for title, moves in sections.items():
        if moves:
            say(title, colour="cyan", bold=True)
        for move in moves:
            _move(move)
    if not listed.moves:
        say("There are no such moves under these rules.")


def _move(move: Option) -> None:
    usage = " ".join([move.name, *map(_usage, move.arguments)])
    about = f"{move.label}: {move.worth}" if move.worth else move.label
    if len(usage) < 28:
        say(f"{usage:28}{about}", "  ", dim=not move.allowed)
    else:
        say(usage, "  ", dim=not move.allowed)
        say(about, " " * 30, dim=not move.allowed)
    if move.why_not:
        say(f"✗ {move.why_not}", DETAIL, dim=True)
        return
    for line in move.guide:
        say(line, DETAIL, dim=True)
    if move.settings:
        say(f"Changed by: {', '.join(move.settings)}", DETAIL, dim=True)


@draw.register
def _rules(rules: RulesInForce) -> None:
    if isinstance(rules.template, str):
        click.echo(rules.template, nl=False)
        return
    say(
        f"Rules: {rules.rules}" + (f", built on {rules.base}" if rules.base != rules.rules else ""), bold=True
    )
    for setting in rules.inputs:
        value = rules.settings[setting.name]
        if setting.type == "rows":
            say(f"{setting.name}: {setting.help}", bold=True)
            for name, row in value.items():
                say(f"{name}: {_row(row, setting)}", DETAIL)
            continue
        changed = " (changed)" if spelled(value) != spelled(setting.default) else ""
        say(f"{setting.name} = {spelled(spelled_setting(value)) or 'none'}{changed}", bold=True)
        say(setting.help + (f" ({setting.allowed})" if setting.type == "choice" else ""), DETAIL, dim=True)
    for warning in rules.warnings:
        say(warning, colour="yellow")
    say("Change one with `gloam rules SETTING=VALUE`, or a row with `TABLE.ROW.KEY=VALUE`.")
    _examples(rules)


def _examples(rules: RulesInForce) -> None:
    from gloam.rules.editions import GAINS, outdated_preset
    from gloam.rules.house import examples_for

    if preset := outdated_preset(rules.base, rules.settings):
        say(f"These rules have a new edition, with {GAINS[preset]}.", bold=True)
        say("`gloam rules edition=2` moves to it.", bold=True)
    if fitting := examples_for(rules.base, rules.settings):
        say("Ready-made house rules, to add with `gloam rules --file NAME`", colour="cyan", bold=True)
    for example in fitting:
        say(example.id, "  ")
        say(example.summary, DETAIL, dim=True)


def _row(row: Mapping[str, Any], setting: Input) -> str:
    defaults = {column.name: column.default for column in setting.columns}
    return "; ".join(dotted_pairs({key: value for key, value in row.items() if value != defaults.get(key)}))


@draw.register
def _standing(standing: Standing) -> None:
    say(f"{standing.title} · {standing.when()}", bold=True)
    if any(pile.count for pile in standing.piles):
        say(" · ".join(f"{pile.count} {pile.label}" for pile in standing.piles))
    for heading, *rows in (chart.lines() for chart in standing.charts):
        say(heading, bold=True)
        for row in rows:
            say(row, INDENT)
    shades = {stage.name: stage.shade for stage in standing.stages}
    for card in standing.cards:
        echo()
        _card(card, shades)
        if len(standing.cards) == 1 and card.particulars:
            say(" · ".join(f"{name}: {value}" for name, value in card.particulars.items()), INDENT, dim=True)
    if not standing.cards and not standing.retired:
        say("No characters here. Add one with `gloam add NAME`.")
    if standing.retired:
        echo()
        say(f"Retired: {', '.join(standing.retired)}", dim=True)
    _waiting(standing.waiting)


def _waiting(questions: Iterable[Waiting]) -> None:
    for question in questions:
        say(f"! {question.who}: {question.text}", colour="yellow", bold=True)
        for answer in question.answers:
            say(" ".join([f"{answer.label}:", answer.command, *map(_usage, answer.arguments)]), INDENT)
            counts = (
                f"{used} {name}: {price}"
                for name, some in answer.prices.items()
                for used, price in enumerate(some, 1)
            )
            for price in filter(None, (answer.price, *(one for one in counts if " chance " in one))):
                say(price, DETAIL, dim=True)


def _card(card: Card, shades: Mapping[str, Shade]) -> None:
    on_meter = card.meter and card.meter.bands and card.metered
    counters = [
        f"{card.called(name)} {figure(value)}" for name, value in card.counters.items() if name != on_meter
    ]
    heading = " · ".join(
        [card.name, card.stage.upper() if card.stage else "no stage", *card.tags(), *counters]
    )
    say(heading, colour=LOOKS[card.shade][1] if card.shade else None, bold=True)
    if card.meter and card.meter.bands:
        for line in _meter_lines(card.meter, shades, min(60, width() - 2 * len(INDENT))):
            echo(INDENT + line)
    if card.distances:
        say(" · ".join(distance.text for distance in card.distances), INDENT)
    for effect in card.other_effects():
        say(f"• {effect}", INDENT)
    for prompt in card.prompts:
        say(f"! {prompt.text}: `{join_words(['do', card.name, prompt.move])}`", INDENT, colour="yellow")
    for reminder in card.reminders:
        say(reminder, INDENT, dim=True)


def _meter_lines(meter: Meter, shades: Mapping[str, Shade], cells: int) -> list[str]:
    low, high = meter.bands[0].low, meter.bands[-1].high
    scale = cells / (high - low + 1)
    bands = merged(meter.bands)
    starts: list[int] = []
    for index, band in enumerate(bands):
        # Every stage gets a cell, however narrow it is.
        starts.append(
            max(
                starts[-1] + 1 if starts else 0,
                min(round((band.low - low) * scale), cells - len(bands) + index),
            )
        )
    bar, at = "", 0 if meter.value < low else cells - 1
    for band, start, end in zip(bands, starts, [*starts[1:], cells], strict=True):
        glyph, colour = LOOKS[shades.get(band.stage, "neutral")]
        bar += click.style(glyph * (end - start), fg=colour)
        if band.low <= meter.value <= band.high:
            at = min(end - 1, max(start, int((meter.value - low + 0.5) * scale)))
    label = f"{meter.label} {figure(meter.value)}"
    pointer = f"{' ' * at}▼ {label}" if at < cells / 2 else f"{label} ▼".rjust(at + 1)
    steps = [f"with steps at {listing(map(figure, meter.steps))}"] if meter.steps else []
    return [printable(pointer), bar, *_legend(bands, starts), *steps]


def _legend(bands: list[Band], starts: list[int]) -> list[str]:
    """Each label stands under its stage's first cell, on a further row where it would crowd the last."""
    rows: list[str] = []
    for band, start in zip(bands, starts, strict=True):
        free = next((index for index, row in enumerate(rows) if len(row) + 1 < start), len(rows))
        if free == len(rows):
            rows.append("")
        rows[free] = f"{rows[free].ljust(start)}{figure(band.low)} {printable(band.stage)}"
    return rows
