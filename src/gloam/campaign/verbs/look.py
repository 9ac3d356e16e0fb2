"""`show`, `moves`, `log`, `story` and `rules`."""

from pathlib import Path
from typing import Any

from msgspec import structs

from gloam.campaign.actor import Forbidden
from gloam.campaign.names import Resolver, find_ids, find_member, is_table
from gloam.campaign.play import commands
from gloam.campaign.play.world import table_fields
from gloam.campaign.recording import Playable
from gloam.campaign.replies import Moves, RulesInForce, Standing
from gloam.campaign.request import ANY, CHANGING, Command, Query, Words, verb
from gloam.campaign.shown import Shown, check_shown
from gloam.campaign.story_replies import Story
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.declarations import moves
from gloam.campaign.view.inputs import describe_all, describe_fields, describe_settings
from gloam.campaign.view.log import LogQuery
from gloam.campaign.view.standing import standing
from gloam.campaign.view.story import stories_of
from gloam.engine.lines import read_settings
from gloam.engine.params import Params
from gloam.engine.refusal import Misuse

SECTION = "Look"


@verb(SECTION, "show [NAME]", words=(0, 1), options=(), least="viewer")
class Show(Query[Standing], frozen=True):
    """Show where everyone stands."""

    examples = ("show", "show Kira")
    name: str | None = None

    def run(self, tx: Transaction) -> Standing:
        name = self.name
        members = None if name is None else [] if is_table(name) else [find_member(tx.visibility, name)]
        return standing(tx, members, waiting=True)


@verb(SECTION, "moves [NAME|table]", words=(0, 1), options=(), least="player")
class ListMoves(Query[Moves], frozen=True):
    """List what may be done now, and why not."""

    examples = ("moves", "moves Kira")
    name: str | None = None
    in_list: bool = False  # `name` may be a list that is being typed, whose first character is meant

    def run(self, tx: Transaction) -> Moves:
        name = self.name
        if name and self.in_list and not is_table(name):
            name = tx.visibility.name(find_ids(tx.visibility, name)[0])
        member = None if name is None or is_table(name) else find_member(tx.visibility, name)
        options = moves(tx, member, on_table=None if name is None else is_table(name))
        kept = (one for one in options if one.offered or not one.on_table)
        # JSON takes a reason as plain text.
        plain = [structs.replace(one, why_not=one.why_not and str(one.why_not)) for one in kept]
        return Moves(revision=tx.revision, character=member.name if member else None, moves=plain)


NARROWING = ("all", "session", "month", "last", "before", "entry", "search", "move")


@verb(SECTION, "log [NAME]", words=(0, 1), options=NARROWING, least="viewer")
class ReadLog(LogQuery, frozen=True):
    """Tell the story so far, with its working."""

    examples = ("log", "log Kira", "log --session 2", "log --search speeder", "log Dax --move theft")


@verb(SECTION, "story NAME", words=(1, 1), options=(), least="viewer")
class ReadStory(Query[Story], frozen=True):
    """Tell one character's arc: where they began, how they turned, and what they do most."""

    examples = ("story Kira",)
    name: str

    def run(self, tx: Transaction) -> Story:
        return stories_of([tx], find_member(tx.visibility, self.name))[0]


class ListRules(Query[RulesInForce], frozen=True):
    template: bool = False

    def run(self, tx: Transaction) -> RulesInForce:
        rules, book = tx.world.rules, tx.world.book
        listing = RulesInForce(
            revision=tx.revision,
            rules=book.name,
            base=book.base,
            settings=rules.setting_values(),
            inputs=describe_settings(rules),
            fields=describe_fields(rules, rules.fields),
            add_fields=describe_fields(rules, rules.add_fields),
            table_fields=[one for one in describe_all(table_fields(rules)) if one.name not in rules.unkept()],
            warnings=rules.warnings(),
        )
        if not self.template:
            return listing
        from gloam.rules.template import template

        return structs.replace(listing, template=template(rules, book.base, book.name))


@verb(SECTION, "rules [SETTING=VALUE]...", words=(0, ANY), options=(*CHANGING, "file", "template"))
class ChangeRules(Playable, frozen=True):
    """List the settings, or change them from now on."""

    examples = (
        "rules",
        "rules dice=ask",
        "rules deeds.fear=1-5",
        "rules --template -o house.toml",
        "rules --file house.toml",
        "rules --file small-die",
    )
    changes: dict[str, Any] | tuple[str, ...] = ()  # nested as in a file, or as someone typed them
    file: str | None = None
    document: str | None = None  # the file's text; without it, the file is read from the host's disk
    shown: Shown = ()

    @classmethod
    def from_words(
        cls, words: Words, file: str | None = None, template: bool = False, **options: Any
    ) -> Command:
        if template and (words or file):
            raise Misuse("--template writes the settings as they are. Change them in a command of their own.")
        return cls(words, file) if words or file else ListRules(template)

    def needs_preview(self) -> bool:
        return self.file is not None or any(key.partition("=")[0] == "edition" for key in self.changes)

    def resolve(self, resolver: Resolver) -> commands.ChangeRules:
        rules = resolver.rules
        if self.shown:
            check_shown(self.shown, rules.setting_values())
        if self.file is None and "edition" not in self._settings(rules.setting_params):
            return commands.ChangeRules(self._settings(rules.setting_params))
        from gloam.rules.editions import new_edition
        from gloam.rules.house import find_rules, parse_house_rules

        if self.file is None:
            if not (house := new_edition(rules.id, rules.setting_values())):
                return commands.ChangeRules(self._settings(rules.setting_params))
        elif self.document is not None:
            house = parse_house_rules(self.document, self.file)
        elif resolver.visibility.actor.local:
            house = find_rules(str(Path(self.file).absolute()) if Path(self.file).suffix else self.file)
        else:
            raise Forbidden("A command from here cannot name a file on the host's machine.")
        inlined = commands.House(
            house.base, house.name, house.additions or house.layers, bool(house.additions)
        )
        return commands.ChangeRules(self._settings(house.build().setting_params), inlined)

    def _settings(self, params: Params) -> dict[str, Any]:
        return self.changes if isinstance(self.changes, dict) else read_settings(params, self.changes)
