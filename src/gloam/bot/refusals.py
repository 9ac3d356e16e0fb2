"""A refusal, with the shell's verbs and options spelled as Discord has them."""

import re

from gloam.bot.commands import COMMANDS
from gloam.bot.posts import Post, Response, plain
from gloam.engine.refusal import Refusal

COLOUR = 0xE0823D
_COMMAND = re.compile(rf"`((?:{'|'.join(COMMANDS)})\b[^`]*)`")
_SLOTS = {slot.name for command in COMMANDS.values() for slot in command.slots}
_OPTION = re.compile(rf"(?<!\S)--({'|'.join(sorted(_SLOTS, reverse=True))})\b")


def refused(refusal: Refusal) -> Response:
    message = _OPTION.sub(r"the option \1", _COMMAND.sub(r"/\1", refusal.message))
    return Response(Post([plain(message)], colour=COLOUR))
