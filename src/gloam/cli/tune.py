from pathlib import Path
from typing import Any

import click
from msgspec import structs

from gloam.campaign.view.forecast import ReadRulesAndParty
from gloam.cli.common import campaigns_here, named_campaign, open_campaign, shell_command
from gloam.cli.odds import method_options
from gloam.cli.odds_charts import columns
from gloam.cli.terminal import echo, print_json, progress_bar, say, wants_json
from gloam.engine.kinds import spelled
from gloam.engine.lines import join_words, split_words
from gloam.engine.outlook import Party
from gloam.engine.refusal import Misuse
from gloam.engine.ruleset import AnyRules
from gloam.odds.habits import HabitsFile, is_file_name, read_habits
from gloam.odds.subject import rules_of
from gloam.odds.tuning import Tuning, TuningRequest
from gloam.odds.wishes import FORM, parse_vary, parse_wish
from gloam.odds.wording import method, percent

SHOWN = 10


@shell_command(
    "tune",
    'tune --want "reckless dark within 12 about 50%"',
    'tune --rules ffg --vary die=4..12 --vary start=40,50,60 --want "careful dark within 12 at most 1%"',
)
@click.option(
    "--want",
    multiple=True,
    metavar="WISH",
    help="HABITS STAGE [at any point] within N at least|at most|about P%. Repeatable.",
)
@click.option(
    "--vary", multiple=True, metavar="SETTING=VALUES", help="Such as die=4..12, die=4..12:2 or die=6,8."
)
@click.option("--rules", metavar="RULES", help="An id or a TOML file, if not the campaign's rules.")
@click.option("--character", metavar="FIELDS", help="Whom the wishes are about, as `add` takes them.")
@method_options
def tune_command(
    want: tuple[str, ...], vary: tuple[str, ...], rules: str | None, character: str | None, **fields: Any
) -> None:
    """Find the house rule that gives the story you want. It changes nothing.

    Each wish is about a new character, or the one in its file of habits. "About" means within 5 points.
    """
    if not want:
        raise Misuse(f"Give a wish with --want. {FORM}")
    wishes, files = [], {}
    for wish in map(parse_wish, want):
        if is_file_name(wish.habits):
            file = files[Path(wish.habits)] = read_habits(Path(wish.habits))
            wish = structs.replace(wish, given=file.habits, character=file.character)
        wishes.append(structs.replace(wish, character=tuple(split_words(character))) if character else wish)
    in_force, party = _rules(rules, files)
    with progress_bar("Searching") as progress:
        tuning = TuningRequest(in_force, wishes, parse_vary(in_force, vary), party, **fields).run(progress)
    if wants_json():
        print_json(tuning)
    else:
        _draw(tuning)


def _rules(named: str | None, files: dict[Path, HabitsFile]) -> tuple[AnyRules, Party]:
    if named:
        words = (named,) if named.lower().endswith(".toml") else split_words(named)
        return rules_of(words, Path())[1], Party()
    if named_campaign() or campaigns_here():
        with open_campaign() as service:
            return service.ask(ReadRulesAndParty())
    found = [rules_of(file.rules, path.parent)[1] for path, file in files.items() if file.rules]
    if not found:
        raise Misuse("There is no campaign here. Say which rules to tune, as in --rules ffg.")
    if any(one.settings != found[0].settings for one in found):
        raise Misuse("The files of habits name different rules. Say which to tune, with --rules.")
    return found[0], Party()


def _draw(tuning: Tuning) -> None:
    best = tuning.candidates[0]
    say(tuning.verdict, bold=True, colour=None if best.meets else "yellow")
    for number, wish in enumerate(tuning.wishes, 1):
        say(f"Wish {number}: {wish}")
    echo()
    rows = [[*tuning.varied, *(f"wish {n}" for n, _ in enumerate(tuning.wishes, 1)), ""]]
    for one in tuning.candidates[:SHOWN]:
        marks = ["meets"] * one.meets + ["as now"] * (one.settings == tuning.now)
        rows.append([*map(spelled, one.settings.values()), *map(percent, one.chances), ", ".join(marks)])
    for line in columns(rows):
        echo(f"  {line}".rstrip())
    if rest := len(tuning.candidates[SHOWN:]):
        say(f"and {rest:,} more, which --json lists", "  ", dim=True)
    if tuning.skipped:
        say(f"{len(tuning.skipped):,} could not be tried. The first: {tuning.skipped[0].why}", dim=True)
    echo()
    pairs = (f"{path}={spelled(value)}" for path, value in best.settings.items())
    say(method(tuning.simulated), colour="yellow" if tuning.simulated else None, dim=not tuning.simulated)
    say(f"To play by the first: `gloam rules {join_words(pairs)}`")
