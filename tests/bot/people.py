"""People in Discord's client, as the stand-in relays them, and what they then see."""

import copy
import re
import time
from dataclasses import dataclass, replace

from tests.bot import stand_in

PATIENCE = 60  # seconds; only a hung test waits it out

# What Discord would turn into something else: a mention, a link, an emoji, a block or an inline style.
_MARKDOWN = re.compile(
    r"\\(?P<escaped>[^\w\s]|_)|<@(?P<mention>&?\d+)>|\[(?P<label>Entry \d+)\]\(https://discord.com/[^)]*\)"
    r"|https?://\S+|discord\.gg/\S+|<[#:t/a][^ ]*>|@everyone|@here|:\w+:|\[[^\]\\]*\]\([^)]*\)"
    r"|^ *(?:>+|#+|-#|[-+]|\d+\.) |[*_~`]|\|\|",
    re.MULTILINE,
)


def rendered(markdown):
    """The letters that reach the screen, with all formatting gone and a mention as `«id»`.

    That is the bare number, which is all that a client may have for a user who is mentioned in an embed.
    """
    return _MARKDOWN.sub(
        lambda m: m["escaped"] or m["label"] or (f"«{m['mention']}»" if m["mention"] else ""), markdown
    )


def wait_until(happened):
    deadline = time.monotonic() + PATIENCE
    while not happened():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def text_of(messages):
    embeds = [embed for message in messages for embed in message["embeds"]]
    return "\n".join(
        f"{rendered(e['description'])}\n{e.get('footer', {}).get('text', '')}".strip() for e in embeds
    )


def heard(discord):
    """All that the channel has been told."""
    return text_of(message for message in discord.messages if not message["only_for"])


def buttons_of(message):
    return {b["label"]: b["custom_id"] for row in message["components"] for b in row["components"]}


class Seen:
    """What one interaction has left on the screen."""

    def __init__(self, interaction):
        self.interaction = interaction

    def messages(self, *, private):
        standing = {m["id"]: m for m in self.interaction.touched if not m.get("deleted")}
        return [message for message in standing.values() if bool(message["only_for"]) == private]

    @property
    def private(self):
        return text_of(self.messages(private=True))

    @property
    def public(self):
        return text_of(self.messages(private=False))

    def labels(self, *, private):
        return [label for message in self.messages(private=private) for label in buttons_of(message)]

    def with_button(self, label):
        messages = [*self.messages(private=False), *self.messages(private=True)]
        return next(message for message in messages if label in buttons_of(message))


@dataclass(frozen=True)
class Person:
    discord: stand_in.StandIn
    id: int
    name: str
    roles: tuple = ()
    server: int = 100
    channel: int = 101
    parent: int | None = None
    waits: bool = True

    def but(self, **changes):
        return replace(self, **changes)

    def __call__(self, command, /, **given):
        """Gives a slash command, as Discord's client would let them."""
        options = self._options(command, given)
        needed = {one["name"] for one in self.discord.commands[command]["options"] if one["required"]}
        assert needed <= {option["name"] for option in options}
        picked = [one for one in given.values() if isinstance(one, Person)]
        users = {
            str(one.id): {"id": str(one.id), "username": "user", "global_name": one.name} for one in picked
        }
        data = {"id": "1", "type": 1, "name": command, "options": options, "resolved": {"users": users}}
        return self._send(stand_in.COMMAND, data)

    @property
    def inbox(self):
        return [one for one in self.discord.messages if one["channel_id"] == str(stand_in.DIRECT + self.id)]

    def choices(self, command, /, **given):
        """The completions of the last option given."""
        *options, last = self._options(command, given)
        assert any(
            o["name"] == last["name"] and o.get("autocomplete")
            for o in self.discord.commands[command]["options"]
        )
        data = {"id": "1", "type": 1, "name": command, "options": [*options, last | {"focused": True}]}
        return self._send(stand_in.AUTOCOMPLETE, data).interaction.callback["data"]["choices"]

    def values(self, command, /, **given):
        return [choice["value"] for choice in self.choices(command, **given)]

    def press(self, source, label):
        message = source.with_button(label) if isinstance(source, Seen) else source
        assert message["only_for"] in (None, str(self.id))
        data = {"component_type": 2, "custom_id": buttons_of(message)[label]}
        return self._send(stand_in.COMPONENT, data, message=copy.deepcopy(message))

    def type_in(self, source, text):
        opened = self.press(source, "Type it").interaction
        modal = opened.callback["data"]
        field = {
            "type": 4,
            "id": 2,
            "custom_id": modal["components"][0]["component"]["custom_id"],
            "value": text,
        }
        data = {"custom_id": modal["custom_id"], "components": [{"type": 18, "id": 1, "component": field}]}
        return self._send(stand_in.MODAL_SUBMIT, data, message=opened.payload["message"])

    def _options(self, command, given):
        types = {one["name"]: one["type"] for one in self.discord.commands[command]["options"]}
        named = {name if name in types else name.strip("_").replace("_", "-"): v for name, v in given.items()}
        return [
            {"name": name, "type": types[name], "value": str(getattr(v, "id", v)) if types[name] > 5 else v}
            for name, v in named.items()
        ]

    def _send(self, kind, data, **more):
        number = next(self.discord.ids)
        user = {"id": str(self.id), "username": "user", "global_name": self.name, "discriminator": "0"}
        channel = {"id": str(self.channel), "type": 0, "name": "table", "position": 0}
        if self.parent:
            archive = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": None}
            channel |= {
                "type": 11,
                "parent_id": str(self.parent),
                "owner_id": "1",
                "thread_metadata": archive,
            }
            channel |= {"message_count": 0, "member_count": 0}
        payload = {
            **{
                "id": str(number),
                "application_id": stand_in.APPLICATION,
                "token": f"t{number}",
                "version": 1,
            },
            **{"type": kind, "data": data, "attachment_size_limit": 1, "guild_id": str(self.server), **more},
            "channel_id": str(self.channel),
            "channel": channel,
            "member": {"user": user | {"avatar": None}, "roles": [*map(str, self.roles)], "flags": 0},
        }
        if more.get("message", {}).get("channel_id") == (direct := stand_in.direct_channel(self.id))["id"]:
            del payload["guild_id"]
            payload |= {"channel_id": direct["id"], "channel": direct, "user": payload.pop("member")["user"]}
        seen = Seen(self.discord.deliver(payload))
        return self.await_answer(seen) if self.waits else seen

    def await_answer(self, seen, deliveries=1):
        number, discord = int(seen.interaction.payload["id"]), self.discord
        with discord.one_finished:
            assert discord.one_finished.wait_for(
                lambda: discord.finished.count(number) == deliveries, PATIENCE
            )
        return seen
