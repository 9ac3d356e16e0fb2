"""A stand-in for Discord's REST API and gateway on loopback, which refuses what Discord would."""

import asyncio
import json
import os
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from tests.bot import documented
from tests.bot.gateway import Gateway

TOKEN = f"stand.in.{os.getpid()}"  # a bot locks its token, and other processes run tests too
APPLICATION = "900"
BOT_USER = {"id": APPLICATION, "username": "Gloam", "discriminator": "0", "avatar": None, "bot": True}
COMMAND, COMPONENT, AUTOCOMPLETE, MODAL_SUBMIT = 2, 3, 4, 5
DEFERRED_MESSAGE, DEFERRED_UPDATE, CHOICES, MODAL = 5, 6, 8, 9
DIRECT = 1_000_000  # added to a user's id, it gives their channel of direct messages
ANSWERS = {COMMAND: {5}, COMPONENT: {5, 6, 9}, AUTOCOMPLETE: {8}, MODAL_SUBMIT: {5, 6}}


@dataclass
class Interaction:
    payload: dict
    born: float = field(default_factory=time.monotonic)
    callback: dict | None = None
    original: dict | None = None
    touched: list = field(default_factory=list)  # the messages that it made or rewrote


def direct_channel(user):
    recipient = {"id": str(user), "username": "user", "discriminator": "0", "avatar": None}
    return {"id": str(DIRECT + user), "type": 1, "recipients": [recipient]}


def reply(body, status=200, headers=None):
    # discord.py reads JSON only under exactly this content type.
    return web.Response(
        body=json.dumps(body).encode(), status=status, headers=headers, content_type="application/json"
    )


class StandIn:
    """It runs in a thread of its own, so that its clock goes on when the bot's loop is blocked."""

    def __init__(self):
        self.gateway = Gateway(TOKEN, BOT_USER)
        self.commands = {}
        self.reset()
        self.finished = []  # the interactions that a bot in this process is done with
        self.one_finished = threading.Condition()
        self._not_before = defaultdict(float)
        self._windows = {}
        self.ids = count(1 << 60)
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.run(self._listen())

    def reset(self):
        """Forgets what a test did and saw, and leaves a bot connected."""
        self.gateway.reset()
        self.interactions = {}
        self.messages = []
        self.faults = []  # every breach of a limit
        self.paths = []
        self.throttled = []  # the next request to a route with one of these names gets a 429
        self.closed_channels = set()
        self.closed_users = set()  # who take no direct messages
        self.lost_answers = 0  # so many posts arrive, but their senders are told of a failure
        self._nonces = {}
        self.told_to_wait = 0
        self.unplugged = ""  # requests to the route of this name are cut off
        self.webhook_limit = 5, 0.2  # requests in so many seconds; Discord's is given only in its headers

    def note_finished(self, interaction):
        with self.one_finished:
            self.finished.append(interaction)
            self.one_finished.notify_all()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)

    async def _listen(self):
        app = web.Application(middlewares=[self._police])
        hook = f"/api/webhooks/{APPLICATION}/{{token}}"
        app.add_routes(
            [
                web.get("/gateway", self.gateway.serve, name="gateway"),
                web.get("/api/users/@me", self._me, name="me"),
                web.get("/api/oauth2/applications/@me", self._application, name="application"),
                web.put(f"/api/applications/{APPLICATION}/commands", self._register, name="register"),
                web.post("/api/interactions/{id}/{token}/callback", self._callback, name="callback"),
                web.post("/api/channels/{channel}/messages", self._post, name="post"),
                web.post("/api/users/@me/channels", self._open_direct, name="direct"),
                web.post(hook, self._follow_up, name="follow-up"),
                web.patch(f"{hook}/messages/@original", self._edit, name="edit"),
                web.delete(f"{hook}/messages/@original", self._delete, name="delete"),
            ]
        )
        self.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        port = self.runner.addresses[0][1]
        self.api, self.socket_url = f"http://127.0.0.1:{port}/api", f"ws://127.0.0.1:{port}/gateway"

    def close(self):
        self.run(self.runner.cleanup())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    def deliver(self, payload):
        interaction = self.interactions.setdefault(payload["token"], Interaction(payload))
        self.run(self.gateway.dispatch("INTERACTION_CREATE", payload))
        return interaction

    @web.middleware
    async def _police(self, request, handler):
        name, token, now = request.match_info.route.name, request.match_info.get("token"), time.monotonic()
        self.paths.append(name)
        if name is None:
            return self._refuse([f"no route for {request.method} {request.path}"])
        if name == self.unplugged:
            request.transport.abort()
            return web.Response()
        if name == "gateway":
            return await handler(request)
        if not token and request.headers.get("Authorization") != f"Bot {TOKEN}":
            return reply({"message": "401: Unauthorized", "code": 0}, 401)
        if token and name != "callback" and not self.interactions[token].callback:
            return self._refuse(["a webhook was used before the first response"])
        most, seconds = self.webhook_limit if token else (documented.GLOBAL_PER_SECOND, 1)
        bucket = token, name == "callback"
        opened, used = self._windows.get(bucket, (now, 0))
        opened, used = self._windows[bucket] = (opened, used + 1) if now < opened + seconds else (now, 1)
        headers = {
            "Via": "1.1 stand-in",  # without it, discord.py takes a 429 for a ban
            "X-RateLimit-Limit": str(most),
            "X-RateLimit-Remaining": str(max(0, most - used)),
            "X-RateLimit-Reset-After": f"{opened + seconds - now + 0.01:.3f}",
        }
        if used > most or now < self._not_before[bucket]:
            self.faults.append(f"{name} was sent while rate limited")
        elif name in self.throttled:
            self.throttled.remove(name)
            self.told_to_wait += 1
        else:
            response = await handler(request)
            response.headers.update(headers)
            return response
        self._not_before[bucket] = now + 0.29
        body = {"message": "You are being rate limited.", "retry_after": 0.3, "global": False}
        return reply(body, 429, headers | {"Retry-After": "1"})

    def _refuse(self, faults):
        self.faults += faults
        return reply({"message": f"Invalid Form Body: {faults}", "code": 50035}, 400)

    async def _me(self, request):
        return reply(BOT_USER)

    async def _application(self, request):
        about = {"id": APPLICATION, "name": "Gloam", "description": "", "icon": None, "verify_key": ""}
        return reply(about | {"bot_public": False, "bot_require_code_grant": False, "owner": BOT_USER})

    async def _register(self, request):
        commands = await request.json()
        if faults := list(documented.command_faults(commands)):
            return self._refuse(faults)
        self.commands = {command["name"]: command for command in commands}
        return reply([one | {"id": "1", "application_id": APPLICATION} for one in commands])

    async def _open_direct(self, request):
        user = int((await request.json())["recipient_id"])
        return reply(direct_channel(user))

    async def _post(self, request):
        if int(request.match_info["channel"]) - DIRECT in self.closed_users:
            return reply({"message": "Cannot send messages to this user", "code": 50007}, 403)
        if request.match_info["channel"] in self.closed_channels:
            return reply({"message": "Missing Access", "code": 50001}, 403)
        sending = Interaction({"channel_id": request.match_info["channel"]})
        body = await request.json()
        if len(nonce := body["nonce"]) > 25:
            return self._refuse(["a nonce is too long"])
        if body["enforce_nonce"] and nonce in self._nonces:
            return reply(self._nonces[nonce])
        self._nonces[nonce] = self._new_message(sending, 0)
        answer = self._write(sending, self._nonces[nonce], body)
        if self.lost_answers:
            self.lost_answers -= 1
            return reply({"message": "Service Unavailable", "code": 0}, 503)
        return answer

    async def _callback(self, request):
        interaction, body = self.interactions[request.match_info["token"]], await request.json()
        if interaction.callback:
            return reply({"message": "Interaction has already been acknowledged.", "code": 40060}, 400)
        if time.monotonic() > interaction.born + documented.FIRST_RESPONSE_SECONDS:
            self.faults.append("the first response came late")
            return reply({"message": "Unknown interaction", "code": 10062}, 404)
        kind, data = body["type"], body.get("data") or {}
        faults = [] if kind in ANSWERS[interaction.payload["type"]] else [f"response {kind} does not fit"]
        faults += documented.choice_faults(data["choices"]) if kind == CHOICES else []
        faults += documented.modal_faults(data) if kind == MODAL else []
        if faults:
            return self._refuse(faults)
        interaction.callback = body
        if kind == DEFERRED_MESSAGE:
            interaction.original = self._new_message(interaction, data.get("flags", 0)) | {"loading": True}
            self.messages.append(interaction.original)
        elif kind == DEFERRED_UPDATE:
            pressed = interaction.payload["message"]["id"]
            interaction.original = next(message for message in self.messages if message["id"] == pressed)
        return reply({"interaction": {"id": interaction.payload["id"], "type": interaction.payload["type"]}})

    def _new_message(self, interaction, flags):
        payload = interaction.payload
        reader = payload["member"]["user"]["id"] if flags & documented.EPHEMERAL else None
        if (user := int(payload["channel_id"]) - DIRECT) > 0:
            reader = str(user)
        return {
            **{
                "id": str(next(self.ids)),
                "channel_id": payload["channel_id"],
                "author": BOT_USER,
                "type": 20,
            },
            **{"flags": flags, "content": "", "embeds": [], "components": [], "attachments": []},
            **{"mentions": [], "mention_roles": [], "mention_everyone": False, "pinned": False, "tts": False},
            "edited_timestamp": None,
            "only_for": reader,
        }

    def _write(self, interaction, message, body):
        changes = {key: body[key] for key in ("content", "embeds", "components") if key in body}
        faults = list(documented.message_faults(message | changes))
        allowed = body.get("allowed_mentions", {})
        if allowed.get("parse") != [] or allowed.get("roles"):
            faults.append("a message may ping")
        # Only a mention in the content notifies, and only then is every client sent the user's name.
        message["notified"] = [
            str(user) for user in allowed.get("users", ()) if f"<@{user}>" in body["content"]
        ]
        if faults:
            return self._refuse(faults)
        message.update(changes, loading=False)
        if not any(known is message for known in self.messages):
            self.messages.append(message)
        if "embeds" in changes:
            interaction.touched.append(message)
        return reply(message)

    async def _follow_up(self, request):
        interaction, body = self.interactions[request.match_info["token"]], await request.json()
        # Straight after a deferral, a follow-up fills that in, and its own flags count for nothing.
        if interaction.original.get("loading"):
            return self._write(interaction, interaction.original, body)
        return self._write(interaction, self._new_message(interaction, body.get("flags", 0)), body)

    async def _edit(self, request):
        interaction = self.interactions[request.match_info["token"]]
        return self._write(interaction, interaction.original, await request.json())

    async def _delete(self, request):
        self.interactions[request.match_info["token"]].original["deleted"] = True
        return web.Response(status=204)
