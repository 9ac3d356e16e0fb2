"""The public surface, a promise a line. `python -m tests.surface` adds what is new to `surface.txt`."""

import inspect
import json
import re
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

import click
from msgspec import inspect as types

import gloam
from gloam import engine
from gloam.campaign.replies import Answer
from gloam.cli.main import gloam as shell
from gloam.engine.params import Rows, struct_params
from gloam.odds.party import PartyReport
from gloam.odds.report import Report
from gloam.odds.tuning import Tuning
from gloam.rules.catalogue import default_rules
from gloam.rules.house import examples, playable_rules
from gloam.web.api import description
from tests.forking import popen
from tests.support import GLOAM, ROOT, run_gloam

PINNED = ROOT / "tests/surface.txt"
SHELL_REPLIES = (
    "demo -c other.gloam",
    "new ffg",
    "import party.csv",
    "invite Kira",
    "invite Kira --revoke",
    "bot --code",
    "export --format csv",
    "export --format json -o all.json",
    "restore all.json -c restored.gloam",
    "backup",
    "start --roll L",
)


def arguments(member):
    """A positional argument's place is promised too."""
    given = [one for one in inspect.signature(member).parameters.values() if one.name != "self"]
    by_place = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return [f"{place}:{one.name}" if one.kind in by_place else one.name for place, one in enumerate(given, 1)]


def is_in_the_manual(owner, name):
    """A rule set's other members are private, and may change."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("## Adding a rule set")[2]
    table = page.partition("\n## ")[0]
    return owner is not engine.RuleSet or f"`{name}`" in table


def python_names():
    for module in (gloam, engine):
        yield f"python {module.__name__} {' '.join(module.__all__)}"
    for owner in (gloam.Campaign, gloam.Refusal, engine.RuleSet, engine.Turn):
        own = {name for base in owner.__mro__ if base.__module__.startswith("gloam") for name in vars(base)}
        for name, member in inspect.getmembers(owner):
            if not name.startswith("_") and name in own and is_in_the_manual(owner, name):
                yield f"python {owner.__name__}.{name} " + " ".join(
                    arguments(member) if callable(member) else ()
                )


def verbs_and_flags():
    context = click.Context(shell)
    for verb in shell.list_commands(context):
        options = (one for one in shell.get_command(context, verb).params if isinstance(one, click.Option))
        yield f"shell {verb} " + " ".join(sorted(flag for option in options for flag in option.opts))


def struct_fields(kind, seen):
    if isinstance(kind, types.StructType) and kind.cls not in seen:
        seen.add(kind.cls)
        yield f"json {kind.cls.__name__} " + " ".join(field.encode_name for field in kind.fields)
        inner = [field.type for field in kind.fields]
    else:
        held = (getattr(kind, key, None) for key in ("item_type", "value_type"))
        inner = [*getattr(kind, "types", ()), *held]
    for one in filter(None, inner):
        yield from struct_fields(one, seen)


def json_fields():
    seen = set()
    for reply in (*Answer.__subclasses__(), Report, PartyReport, Tuning):
        yield from struct_fields(types.type_info(reply), seen)
    with TemporaryDirectory() as folder:
        Path(folder, "party.csv").write_text("name\nKira\n")
        here = {"GLOAM_CAMPAIGN": "campaign.gloam"}
        for line in SHELL_REPLIES:
            reply = json.loads(run_gloam(folder, *line.split(), "--json", env=here).stdout)
            yield f"json {line.split()[0] if reply['ok'] else 'refusal'} {' '.join(reply)}"
        yield f"json error {' '.join(reply['error'])}"
        yield f"json error.die {' '.join(reply['error']['die'])}"
        yield f"json export-file {' '.join(json.loads(Path(folder, 'all.json').read_bytes()))}"
        serve = [GLOAM, "serve", "--port", "0", "--json", "-c", "campaign.gloam"]
        with popen(serve, cwd=folder, stdout=PIPE) as server:
            listening = server.stdout.readline()
            server.terminate()
        yield f"json serve {' '.join(json.loads(listening))}"


def routes():
    for path, methods in description()["paths"].items():
        yield f"route {path} {' '.join(methods)}"


def documented_codes():
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8").partition("| codes |")[2]
    return {code for row in page.splitlines()[2:] for code in re.findall("`(.+?)`", row.split("|")[1])}


def spellings(params):
    return [name for param in params.values() for name in (param.name, *param.kind.parts)]


def rule_words():
    yield "rules ids " + " ".join([house.name for house in playable_rules()] + [one.id for one in examples()])
    built = {house.name: house.build() for house in playable_rules()} | {"track": default_rules("track")}
    for name, rules in built.items():
        yield f"{name} settings {' '.join(rules.setting_params)}"
        for key, param in rules.setting_params.items():
            if isinstance(param.kind, Rows):
                yield f"{name} settings.{key} {' '.join(struct_params(param.kind.row))}"
        yield f"{name} fields {' '.join({**rules.fields, **rules.add_fields, **struct_params(rules.Table)})}"
        yield f"{name} stages {' '.join(stage.name for stage in rules.stages)}"
        yield f"{name} moves {' '.join(rules.moves)}"
        for move in filter(lambda move: move.params, rules.moves.values()):
            yield f"{name} moves.{move.name} {' '.join(spellings(move.params))}"


def promises(lines):
    """Each line is an area, a subject and its words. Each word is a promise of its own."""
    return {(area, subject, word) for area, subject, *words in map(str.split, lines) for word in ("", *words)}


def present():
    codes = "error codes " + " ".join(documented_codes())
    return promises([*python_names(), *verbs_and_flags(), *json_fields(), *routes(), codes, *rule_words()])


def pinned():
    return promises(PINNED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    # New words get lines of their own, so that no line is ever changed.
    lines = {}
    for area, subject, word in sorted(present() - pinned()):
        lines.setdefault(f"{area} {subject}", []).extend(filter(None, [word]))
    with PINNED.open("a", encoding="utf-8") as file:
        file.writelines(" ".join([start, *words]) + "\n" for start, words in lines.items())
