"""Discord's limits, written out from its developer documentation and not from Gloam's own constants.

Each function yields what Discord would refuse, and is marked with the page that says so.
"""

import re

FIRST_RESPONSE_SECONDS = 3  # interactions/receiving-and-responding
GLOBAL_PER_SECOND = 50  # topics/rate-limits
PRIVILEGED_INTENTS = 1 << 1 | 1 << 8 | 1 << 15  # events/gateway: members, presences, message content
EPHEMERAL = 1 << 6


def size(text):
    return len(str(text).encode("utf-16-le")) // 2


def between(what, count, low, high):
    if not low <= count <= high:
        yield f"{what} is {count}, not {low} to {high}"


def command_faults(commands):
    """interactions/application-commands"""
    yield from between("commands", len(commands), 0, 100)
    yield from _names_differ(commands, "name")
    for command in commands:
        options = command.get("options", [])
        yield from between("options", len(options), 0, 25)
        yield from _names_differ(options, "name")
        required = [option.get("required", False) for option in options]
        if required != sorted(required, reverse=True):
            yield f"/{command['name']} has a required option after an optional one"
        total = 0
        for part in (command, *options):
            if not re.fullmatch(r"[-_'a-z0-9]{1,32}", part["name"]):
                yield f"{part['name']} is not a name"
            yield from between("a description", size(part["description"]), 1, 100)
            choices = part.get("choices", [])
            yield from choice_faults(choices)
            if choices and part.get("autocomplete"):
                yield f"{part['name']} has both choices and autocomplete"
            yield from between("max_length", part.get("max_length", 1), 1, 6000)
            total += size(part["name"] + part["description"])
            total += sum(size(choice["name"]) + size(choice["value"]) for choice in choices)
        yield from between(f"/{command['name']} in all", total, 0, 8000)


def choice_faults(choices):
    """interactions/application-commands"""
    yield from between("choices", len(choices), 0, 25)
    for choice in choices:
        yield from between("a choice's name", size(choice["name"]), 1, 100)
        yield from between("a choice's value", size(choice["value"]), 1, 100)


def message_faults(message):
    """resources/message and components/reference"""
    embeds, rows = message.get("embeds") or [], message.get("components") or []
    yield from between("content", size(message.get("content") or ""), 0, 2000)
    yield from between("embeds", len(embeds), 0 if message.get("content") else 1, 10)
    total = 0
    for embed in embeds:
        fields = embed.get("fields", [])
        yield from between("fields", len(fields), 0, 25)
        for text, low, high in (
            (embed.get("title", ""), 0, 256),
            (embed.get("description", ""), 0 if fields or embed.get("title") else 1, 4096),
            (embed.get("footer", {}).get("text", ""), 0, 2048),
            (embed.get("author", {}).get("name", ""), 0, 256),
            *((field["name"], 1, 256) for field in fields),
            *((field["value"], 1, 1024) for field in fields),
        ):
            yield from between("an embed's text", size(text.strip()), low, high)
            total += size(text.strip())
    yield from between("the embeds in all", total, 0, 6000)
    yield from between("rows", len(rows), 0, 5)
    for row in rows:
        yield from between("a row", len(row["components"]), 1, 5)
    buttons = [button for row in rows for button in row["components"]]
    yield from _names_differ(buttons, "custom_id")
    for button in buttons:
        yield from between("a label", size(button["label"]), 1, 80)
        yield from between("a custom_id", size(button["custom_id"]), 1, 100)


def modal_faults(modal):
    """interactions/receiving-and-responding and components/reference"""
    yield from between("a custom_id", size(modal["custom_id"]), 1, 100)
    yield from between("a title", size(modal["title"]), 1, 45)
    yield from between("a modal's parts", len(modal["components"]), 1, 5)
    for label in modal["components"]:
        yield from between("a label", size(label["label"]), 1, 45)
        yield from between("a label's description", size(label.get("description", "")), 0, 100)
        yield from between("max_length", label["component"].get("max_length", 1), 1, 4000)


def _names_differ(items, key):
    if len({item[key] for item in items}) < len(items):
        yield f"two share a {key}"
