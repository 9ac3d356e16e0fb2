"""The campaign's answers and refusals, in Discord's markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping

from gloam.bot.commands import COMMANDS
from gloam.bot.posts import Post, Response, bold, plain
from gloam.campaign.replies import Card, Log, Moves, Option, Proposal, RulesInForce, Said, Standing, Told
from gloam.campaign.request import Confirmation
from gloam.campaign.story_replies import Story
from gloam.engine.display import Meter, Shade
from gloam.engine.kinds import spelled, spelled_setting
from gloam.engine.refusal import Message, Refusal, WayOut
from gloam.engine.words import name_of

LOOKS: dict[Shade, tuple[str, int]] = {
    "light": ("🟨", 0xF2D16B),
    "bright": ("⬜", 0xCFE3F0),
    "neutral": ("🟦", 0x5B8DD6),
    "dusk": ("🟪", 0x9467BD),
    "dark": ("🟥", 0xC8413B),
}
MARKER = "🔘"
CELLS = 10  # a row that fits a phone
MOST_PRICES = 8  # of one kind of pip
REFUSAL_COLOUR = 0xE0823D
_OPTIONS = {option.name for command in COMMANDS.values() for option in command.options}


def bar(meter: Meter, shades: Mapping[str, Shade]) -> str:
    low, high = meter.bands[0].low, meter.bands[-1].high
    count = min(CELLS, high - low + 1)
    span = (high - low + 1) / count
    middles = (low + int((cell + 0.5) * span) for cell in range(count))
    stages = (next(band.stage for band in meter.bands if value <= band.high) for value in middles)
    cells = [LOOKS[shades.get(stage, "neutral")][0] for stage in stages]
    cells[max(0, min(count - 1, int((meter.value - low + 0.5) / span)))] = MARKER
    return "".join(cells)


def card_lines(card: Card, standing: Standing, *, whole: bool = False) -> Iterator[str]:
    on_meter = card.meter and card.meter.bands and card.metered
    counters = [
        f"{card.called(name)} {value}"
        for name, value in card.counters.items()
        if (value or whole) and name != on_meter
    ]
    about = [card.stage or "no stage", *card.tags(), *counters]
    yield " · ".join([bold(card.name), *map(plain, about)])
    if (meter := card.meter) and meter.bands:
        shades = {stage.name: stage.shade for stage in standing.stages}
        yield f"{bar(meter, shades)} {plain(meter.label)} **{meter.value}**"
    if card.distances:
        yield plain(" · ".join(distance.text for distance in card.distances))
    if whole:
        yield from (f"• {plain(text)}" for text in (*card.other_effects(), *card.reminders))
    yield from (plain(f"❗ {prompt.text}: “{prompt.label}” in /do") for prompt in card.prompts)


def colour_of(standing: Standing) -> int | None:
    shades = {card.shade for card in standing.cards}
    return LOOKS[shade][1] if len(shades) == 1 and (shade := shades.pop()) else None


def pool_lines(standing: Standing) -> list[str]:
    piles = [f"{LOOKS[pile.shade][0]} {pile.count} {plain(pile.label)}" for pile in standing.piles]
    return [" · ".join(piles)] if piles else []


def standing_lines(standing: Standing) -> Iterator[str]:
    yield f"{bold(standing.title)} · {standing.when()}"
    yield from (plain(line) for chart in standing.charts for line in chart.lines())
    if any(pile.count for pile in standing.piles):
        yield from pool_lines(standing)
    for card in standing.cards:
        yield ""
        yield from card_lines(card, standing, whole=True)
        if len(standing.cards) == 1 and card.particulars:
            yield plain(" · ".join(f"{name}: {value}" for name, value in card.particulars.items()))
    if not standing.cards:
        yield "No characters here. The GM adds one with /add."


def fact_lines(facts: Iterable[Said], *, news: bool = False) -> Iterator[str]:
    """In `news`, a change of stage is a headline."""
    for fact in facts:
        if fact.tone == "stage" and news:
            turn, _, meaning = fact.text.partition(". ")
            yield from (f"## ★ {plain(fact.who)}: {plain(turn)}", plain(meaning))
        elif fact.tone == "stage":
            yield f"★ {bold(fact)}"
        else:
            yield f"{bold(fact.who)}: {plain(fact.text)}" if fact.who else plain(fact.text)


def waiting_lines(standing: Standing) -> Iterator[str]:
    for question in standing.waiting:
        yield f"❗ {bold(question.who)}: {plain(question.text)}"
        for answer in question.answers:
            prices = {answer.label: answer.price}
            for name, each in answer.prices.items():
                prices |= {f"{count} {name}": price for count, price in enumerate(each[:MOST_PRICES], 1)}
            yield from (f"• {bold(choice)}: {plain(price)}" for choice, price in prices.items() if price)


def warning_lines(asked: Confirmation) -> list[str]:
    """What a change would do or could lead to, before it is made."""
    if asked.preview:
        return [*fact_lines(asked.preview.facts), *map(plain, asked.preview.price or ())]
    risks = (
        f"{one.name} becomes {one.stage}: {'certain' if one.certain else one.chance}"
        for one in asked.risks or ()
    )
    return [f"⚠ {plain(line)}" for line in (*risks, *asked.warnings)]


def note_lines(note: str | None) -> list[str]:
    return [f"“{plain(note)}”"] if note else []


def entry_lines(entry: Told, *, news: bool = False) -> list[str]:
    # A restored campaign can hold any text as a link.
    is_ours = re.fullmatch(r"https://discord\.com/channels/[\d/]+", entry.link or "")
    number = f"[Entry {entry.entry}]({entry.link})" if is_ours else f"Entry {entry.entry}"
    about = [entry.author, *entry.tags()]
    return [
        f"**{number}** · {plain(' · '.join(about))}",
        *fact_lines(entry.facts, news=news),
        *note_lines(entry.note),
    ]


def log_lines(log: Log) -> Iterator[str]:
    if not log.entries:
        yield "There is nothing in the log for that."
    elif log.more:
        yield f"*For earlier entries, give before: {log.entries[0].entry}.*"
    for entry in log.entries:
        yield ""
        yield from entry_lines(entry)


def story_lines(story: Story) -> Iterator[str]:
    for title, lines in story.sections():
        yield from ("", bold(title))
        yield from (("• " if depth else "") + plain(line) for depth, line in lines)


def previously_lines(lines: Iterable[str]) -> list[str]:
    shown = [f"• {plain(line)}" for line in lines]
    return ["**Previously**", *shown, ""] if shown else []


def move_summary(move: Option) -> str:
    return f"{move.label} ({move.worth})" if move.worth else move.label


def moves_lines(listed: Moves) -> Iterator[str]:
    for move in listed.moves:
        usage = " ".join(f"{one.name}={'|'.join(one.options) or '…'}" for one in move.arguments)
        whose = "the table's" if move.on_table else "the GM approves it" if move.may == "propose" else ""
        about = [move_summary(move), f"✗ {move.why_not}" if move.why_not else usage, whose, move.price]
        yield " · ".join([bold(move.name), *map(plain, filter(None, about))])
    if not listed.moves:
        yield "There are no such moves under these rules."


def rules_lines(rules: RulesInForce) -> Iterator[str]:
    yield f"Rules: {bold(rules.rules)}"
    for setting in rules.inputs:
        value = rules.settings[setting.name]
        shown = ", ".join(value) if setting.type == "rows" else spelled(spelled_setting(value))
        yield f"{bold(setting.name)} = {plain(shown or 'none')} · {plain(setting.help)}"


def proposal_lines(proposal: Proposal) -> list[str]:
    source = "prepared by" if proposal.prepared else "from"
    heading = f"**Proposal {proposal.number}** {source} {plain(proposal.author)}"
    return [heading, plain(proposal.summary), *note_lines(proposal.note)]


def refused(refusal: Refusal) -> Response:
    return Response(Post([plain(in_discord(refusal.text))], colour=REFUSAL_COLOUR))


def in_discord(message: str) -> str:
    """The message, with each `WayOut` spelled as a slash command or an option."""
    return Message(message).spelled(_spell)


def _spell(way: WayOut) -> str:
    """A verb or an option that Discord lacks keeps the shell's spelling."""
    if way.move:
        return f"“{name_of(way)}”" + (f" ({way.argument})" if way.argument else "")
    option = f"the option {way.option}" if way.option in _OPTIONS else ""
    if way.verb in COMMANDS and bool(option) == bool(way.option):
        words = (f"/{way.verb}", option and f"with {option}", way.argument, way.who and f"for {way.who}")
        return " ".join(filter(None, words))
    return f"{option} {way.argument}".strip() if option and not way.verb else str(way)
