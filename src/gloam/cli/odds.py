from functools import partial
from pathlib import Path
from typing import Any

import click

from gloam.cli.common import complete, open_campaign, output_option, shell_command
from gloam.cli.output import write_result
from gloam.cli.terminal import progress_bar, wants_json
from gloam.engine.refusal import Misuse
from gloam.odds.forecast import DEFAULT_SESSIONS, ForecastRequest
from gloam.odds.habits import as_toml, is_file_name, read_habits
from gloam.odds.method import DEFAULT_RUNS, DEFAULT_SEED
from gloam.odds.report import as_json
from gloam.odds.subject import Subject, subject_of
from gloam.rules.house import HouseRules, read_house_rules


def method_options(command: Any) -> Any:
    """Adds the options that choose between counting and estimating, which `tune` takes too."""
    for option in (
        click.option(
            "--seed", type=int, metavar="N", help=f"The seed of an estimate's dice: {DEFAULT_SEED}."
        ),
        click.option("--runs", type=int, metavar="N", help=f"Futures in an estimate: {DEFAULT_RUNS:,}."),
        click.option("--simulate", is_flag=True, help="Estimate with seeded dice, without trying to count."),
        click.option(
            "--exact", is_flag=True, help="Refuse what cannot be counted, in place of estimating it."
        ),
    ):
        command = option(command)
    return command


@shell_command(
    "odds",
    "odds Kira",
    "odds Kira --habits reckless --sessions 40",
    "odds Kira --habits careful --habits reckless",
    "odds Kira --vs die=8 --vs house.toml",
    "odds --party",
    "odds Kira --template -o kira.toml",
    "odds --habits mixed.toml --until dark --json",
)
@click.argument("name", required=False, shell_complete=partial(complete, like="story"))
@click.option(
    "--habits",
    multiple=True,
    metavar="FILE|NAME",
    help="A TOML file, or saintly, careful, reckless or cruel. Repeat it to compare.",
)
@click.option(
    "--sessions",
    type=int,
    default=DEFAULT_SESSIONS,
    metavar="N",
    help=f"Game sessions ahead: {DEFAULT_SESSIONS}.",
)
@click.option("--until", metavar="STAGE", help="The stage whose average wait you want.")
@click.option(
    "--vs",
    multiple=True,
    metavar="RULES",
    help="Compare with a TOML file, an id or SETTING=VALUE. Repeatable.",
)
@click.option("--party", is_flag=True, help="Every player's character, and the chance that anyone falls.")
@click.option("--follow", metavar="FIELD", help="A number to chart in place of the main one.")
@method_options
@click.option("--csv", is_flag=True, help="Print a table for a spreadsheet.")
@click.option("--template", is_flag=True, help="Print the habits as a file to edit, and forecast nothing.")
@output_option
def odds_command(
    name: str | None,
    habits: tuple[str, ...],
    vs: tuple[str, ...],
    party: bool,
    csv: bool,
    template: bool,
    target: Path | None,
    **fields: Any,
) -> None:
    """Forecast where a character is heading, if they keep to their habits.

    With NAME it starts from that character as they stand, and learns the habits from recent game sessions
    unless you give some. Without, the file of habits says who they are, and no campaign is needed.
    """
    if csv + template + wants_json() > 1:
        raise Misuse("Give only one of --json, --csv and --template.")
    if target and not (csv or template or wants_json()):
        raise Misuse("Say what -o should write, with --template, --csv or --json.")
    if party and (name or vs or csv or template or fields["follow"] or habits[1:]):
        raise Misuse("--party takes no name, --vs, --follow, --csv or --template, and only one --habits.")
    subjects = _from_files(habits) if name is None and not party else _from_campaign(name, habits)
    if template:
        write_result(as_toml(subjects[-1].plan().spelled_out()), target)
        return
    request = ForecastRequest(subjects, party=party, versus=[*map(_other_rules, vs)], **fields)
    with progress_bar("Forecasting") as progress:
        report = request.run(progress)
    if wants_json():
        write_result(as_json(report), target)
    elif csv:
        from gloam.odds.wording import as_csv

        write_result(as_csv(report), target, encoding="utf-8-sig")  # Excel needs the mark
    else:
        from gloam.cli.odds_charts import draw_party, draw_report

        (draw_party if party else draw_report)(report)


def _from_files(words: tuple[str, ...]) -> list[Subject]:
    """A subject for each of the habits. Those that name no rules use the last file that does."""
    files = {word: read_habits(Path(word)) for word in words if is_file_name(word) or Path(word).exists()}
    if not files:
        raise Misuse("Say whom to forecast: `gloam odds NAME`, or `gloam odds --habits FILE.toml`.")
    ruled = [word for word in words if word in files and files[word].rules] or list(files)
    subjects = {word: subject_of(files[word], Path(word).parent) for word in ruled}
    usual = subjects[ruled[-1]]
    return [
        subjects.get(word) or usual.following(files[word].habits if word in files else word) for word in words
    ]


def _other_rules(word: str) -> HouseRules | str:
    is_file = word.casefold().endswith(".toml") or (is_file_name(word) and "=" not in word)
    return read_house_rules(Path(word)) if is_file else word


def _from_campaign(name: str | None, words: tuple[str, ...]) -> list[Subject]:
    """A subject for each of the habits, and with no name for each member of the party too."""
    from gloam.campaign.view.forecast import ReadPartySubjects, ReadSubject

    if name and name.casefold().endswith(".toml"):
        raise Misuse(f"A file of habits goes after --habits, as in `gloam odds --habits {name}`.")
    with open_campaign() as service:
        subjects = service.ask(ReadPartySubjects()) if name is None else [service.ask(ReadSubject(name))]
    habits = [read_habits(Path(word)).habits if is_file_name(word) else word for word in words]
    return [subject.following(one) for subject in subjects for one in habits] or subjects
