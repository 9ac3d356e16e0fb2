"""`add`, `set`, `rename` and `retire`."""

from typing import Any

from msgspec import structs

from gloam.campaign.actor import Forbidden
from gloam.campaign.names import Resolver, checked_name, find_member, is_table
from gloam.campaign.play import commands
from gloam.campaign.play.differences import table_sheet
from gloam.campaign.play.world import table_fields
from gloam.campaign.recording import Playable
from gloam.campaign.replies import Reply
from gloam.campaign.request import ANY, Request, Words, verb
from gloam.campaign.shown import Shown, check_shown
from gloam.campaign.transaction import Transaction
from gloam.campaign.verbs.parsing import own_keys
from gloam.engine.edits import Edit, named_edits, parse_edits
from gloam.engine.kinds import Flag
from gloam.engine.refusal import Message, Misuse, WayOut
from gloam.engine.words import fold_word, listing

SECTION = "The party"


@verb(SECTION, "add NAME [FIELD=VALUE]...", words=(1, ANY))
class Add(Playable, frozen=True):
    """Add a character, as given."""

    examples = ("add Kira", "add Dax morality=44 strengths=Bravery", 'add "Moff Tarn" npc=true')
    name: str
    edits: tuple[Edit, ...] = ()

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Add":
        return cls(words[0], parse_edits(words[1:]))

    def resolve(self, resolver: Resolver) -> commands.Add:
        fields = resolver.rules.add_fields
        if "=" in self.name and fold_word(self.name.partition("=")[0]) in map(fold_word, fields):
            raise Misuse(f"The name comes first, before {self.name}.")
        name = checked_name(self.name)
        return commands.Add(resolver.new_id(name), name, named_edits(fields, self.edits, ["stage"]))


@verb(SECTION, "set NAME|table FIELD=VALUE...", words=(2, ANY), least="player")
class Set(Playable, frozen=True):
    """Override a character's fields, or the table's. A player may write only their own emotions."""

    examples = ("set Kira morality=60", "set Kira conflict-=2", "set table session=12")
    who: str
    edits: tuple[Edit, ...]
    shown: Shown = ()
    name: str | None = None  # a new name, which is recorded first as an entry of its own

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Set":
        return cls(words[0], parse_edits(words[1:]))

    def run(self, tx: Transaction, request: Request) -> Reply:
        if not tx.actor.is_gm:
            self._check_own(tx)
        if self.shown and is_table(self.who):
            check_shown(self.shown, table_sheet(tx.world))
        elif self.shown:
            check_shown(self.shown, tx.world.rules.editable(find_member(tx.visibility, self.who).state))
        if self.name is None:
            return Playable.run(self, tx, request)
        renamed = Rename(self.who, self.name).run(tx, request)
        reply = Set(renamed.results[0].name, self.edits).run(tx, request)
        return structs.replace(reply, lines=renamed.lines + reply.lines, facts=renamed.facts + reply.facts)

    def _check_own(self, tx: Transaction) -> None:
        own = [name for name, param in tx.world.rules.fields.items() if param.kind.own]
        is_theirs = not is_table(self.who) and tx.visibility.owns(find_member(tx.visibility, self.who).id)
        fields = [*(edit.field for edit in self.edits), *(path[0] if path else "" for path, _ in self.shown)]
        if self.name or not (own and is_theirs and {*map(fold_word, fields)} <= {*map(fold_word, own)}):
            but = f", but for your own character's {listing(own)}" if own else ""
            raise Forbidden(Message("Only the GM may use ", WayOut("set"), f"{but}."))

    def resolve(self, resolver: Resolver) -> commands.Set:
        rules = resolver.rules
        if is_table(self.who):
            return commands.Set(None, named_edits(table_fields(rules), self.edits))
        member = find_member(resolver.visibility, self.who)
        derived = resolver.visibility.world.rules.sheet(member.state).keys() - rules.fields.keys()
        return commands.Set(member.id, named_edits(rules.fields, self.edits, derived))


@verb(SECTION, "rename NAME NEW", words=(2, 2))
class Rename(Playable, frozen=True):
    """Rename a character. History follows."""

    examples = ('rename Kira "Darth Vesh"',)
    who: str
    name: str

    def resolve(self, resolver: Resolver) -> commands.Rename:
        return commands.Rename(resolver.id(self.who), checked_name(self.name))


@verb(SECTION, "retire NAME [died=true|back=true]", words=(1, 3))
class Retire(Playable, frozen=True):
    """Take a character out of play, or bring them back. The note is the reason that ends their story."""

    examples = ("retire Dax", 'retire Dax died=true --note "Held the bridge alone"', "retire Dax back=true")
    keys = own_keys(back=Flag(""), died=Flag(""))
    who: str
    back: bool = False
    died: bool = False

    def resolve(self, resolver: Resolver) -> commands.Retire:
        return commands.Retire(resolver.id(self.who), self.back, self.died and not self.back, unmarks=True)
