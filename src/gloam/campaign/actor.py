"""Who gives a command, and which verbs are the host's alone."""

from typing import Literal

from msgspec import Struct

from gloam.engine.refusal import CodedRefusal
from gloam.ledger.records import Telling

Role = Literal["gm", "player", "viewer"]


class Actor(Struct, frozen=True):
    role: Role
    name: str  # recorded as an entry's author
    characters: frozenset[int] = frozenset()  # a player's own
    local: bool = False  # sits at the host's machine, so may name its files
    by_link: bool = False  # a GM who came by a link, and is asked before undoing another's change

    @property
    def is_gm(self) -> bool:
        return self.role == "gm"

    def may_take_back(self, telling: Telling) -> bool:
        """Whether a player may undo it: it is their own move, rolled no die and came with no closing roll."""
        is_own = bool(telling.by_player) and self.characters >= {*telling.by_player}
        return is_own and not (telling.dice or telling.made_with)


PLAYER_OF = "'s player"
HOST = Actor("gm", "GM", local=True)
AUDIENCE = Actor("viewer", "a viewer")  # sees what every player may see, and no more


def player_of(character: int) -> Actor:
    return Actor("player", "a player", frozenset({character}))


HOST_VERBS = {
    "app": ("Begin", "Open your campaigns in the browser, as a double click does."),
    "new": ("Begin", "Start a campaign."),
    "demo": ("Begin", "Play a sample party into a new campaign."),
    "serve": ("Begin", "Open the live web table."),
    "host": ("Begin", "Serve the campaigns of a whole club."),
    "run": ("Play", "Run a script, a command a line."),
    "odds": ("Look", "Forecast where a character is heading."),
    "tune": ("Look", "Find the house rule that gives the story you want."),
    "invite": ("Begin", "Make, list or revoke links to the table."),
    "import": ("The party", "Bring in characters, or a table's past, from files."),
    "export": ("Files", "Write out the log, the party or a recap."),
    "restore": ("Files", "Make a campaign from a backup or a JSON export, or go back to one."),
    "backup": ("Files", "Copy the campaign safely while it is in use."),
    "bot": ("Begin", "Run the Discord bot."),
    "completion": ("Begin", "Print the script that completes commands in your shell."),
}
"""The help section and summary of each verb that touches files or the network, and so needs the shell."""


class Forbidden(CodedRefusal):
    code = "forbidden"
