"""Starting a campaign: `gloam new` for an empty one, and `gloam demo` for a sample."""

import os
from pathlib import Path

import click
from msgspec import structs

from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.look import ListRules, ReadLog, Show
from gloam.cli.common import campaigns_here, named_campaign, shell_command
from gloam.cli.drawing import draw
from gloam.cli.terminal import done, echo, say
from gloam.engine.lines import quote_word, read_settings
from gloam.engine.refusal import Misuse, printable
from gloam.ledger.paths import free_path
from gloam.rules.catalogue import BUILT_IN
from gloam.rules.house import find_rules, playable_rules


def complete_rules(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    return [house.name for house in playable_rules() if house.name.startswith(incomplete.lower())]


class WithRuleSets(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Rule sets"):
            formatter.write_dl([(house.name, house.summary) for house in playable_rules()])
        super().format_epilog(ctx, formatter)


@shell_command("new", "new ffg", "new d20 dice=ask -c sith.gloam", "new house.toml", cls=WithRuleSets)
@click.argument("rules", required=False, metavar="RULES", shell_complete=complete_rules)
@click.argument("settings", nargs=-1, metavar="[SETTING=VALUE]...")
def new_command(rules: str | None, settings: tuple[str, ...]) -> None:
    """Start a campaign under a rule set, or a TOML file of house rules. It never overwrites."""
    if rules is None:
        ids = ", ".join(house.name for house in playable_rules())
        raise Misuse(f"Say which rules to play: {ids}, or a TOML file. `gloam new --help` explains each.")
    house = find_rules(rules)
    changes = read_settings(house.build().setting_params, settings)
    with CampaignService.create(named_campaign() or Path("campaign.gloam"), house, changes) as service:
        standing, warnings = service.ask(Show()), service.ask(ListRules()).warnings
    path = printable(str(service.path))
    more = {"warnings": warnings} if warnings else {}
    done(revision=standing.revision, campaign=path, rules=standing.rules, **more)
    say(f"Started {path}, under {standing.title} ({standing.rules}).")
    for warning in warnings:
        say(warning, colour="yellow")
    say("Next: `gloam add NAME` for each character, or `gloam serve` for the web table.", dim=True)
    if campaigns_here() != [service.path] and not os.environ.get("GLOAM_CAMPAIGN"):
        say(f"Give each command `-c {quote_word(path)}`, so that it finds this campaign.", dim=True)


@shell_command("demo", "demo", "demo marks", cls=WithRuleSets)
@click.argument("rules", default=next(iter(BUILT_IN)), shell_complete=complete_rules)
def demo_command(rules: str) -> None:
    """Play a sample party into a new campaign, demo.gloam unless you name one, and show the result."""
    path = named_campaign() or free_path(Path(), "demo")
    with CampaignService.create_demo(path, find_rules(rules)) as service:
        draw(service.ask(ReadLog()))
        echo()
        draw(standing := service.ask(Show()))
    done(**structs.asdict(standing), campaign=printable(str(path)))
    echo()
    say(f"That is now {path}. To carry on at the web table:")
    say(f"gloam serve -c {quote_word(str(path))}", "  ", bold=True)
