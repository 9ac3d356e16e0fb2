"""The stand-in's gateway: hello, identify, heartbeats, and resuming with what was missed."""

import json

from aiohttp import web

from tests.bot import documented

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11


class Gateway:
    def __init__(self, token, bot_user):
        self._usual_token = token
        self.bot_user = bot_user
        self.events = []  # of this gateway session, so that a resume can replay them
        self.socket = self.transport = None
        self.waiting = []
        self.reset()

    def reset(self):
        self.token = self._usual_token
        self.intents = []  # of each identify
        self.resumes = 0
        self.stalling = False  # a client that connects is kept waiting for its hello
        self.forgetful = False  # a resume is refused

    async def serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        if self.stalling:
            self.waiting.append(socket)
        else:
            await self._hello(socket)
        async for frame in socket:
            sent = json.loads(frame.data)
            if sent["op"] == HEARTBEAT:
                await socket.send_json({"op": HEARTBEAT_ACK})
            elif sent["op"] in (IDENTIFY, RESUME):
                await self._admit(request, socket, sent["op"], sent["d"])
        if self.socket is socket:
            self.socket = None
        return socket

    async def _hello(self, socket):
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41250}})

    async def _admit(self, request, socket, op, sent):
        if sent["token"] != self.token:
            await socket.close(code=4004)
        elif op == RESUME and self.forgetful:
            await socket.send_json({"op": INVALID_SESSION, "d": False})
        elif op == RESUME:
            self.socket, self.transport, self.resumes = socket, request.transport, self.resumes + 1
            for event in self.events[sent["seq"] :]:
                await socket.send_json(event)
            await self.dispatch("RESUMED", {})
        elif sent["intents"] & documented.PRIVILEGED_INTENTS:
            await socket.close(code=4014)
        else:
            self.socket, self.transport, self.events = socket, request.transport, []
            url = str(request.url.with_scheme("ws").with_query(None))
            ready = {
                "v": 10,
                "user": self.bot_user,
                "guilds": [],
                "session_id": "s",
                "resume_gateway_url": url,
            }
            await self.dispatch("READY", ready)
            self.intents.append(sent["intents"])

    async def dispatch(self, name, payload):
        self.events.append({"op": DISPATCH, "t": name, "s": len(self.events) + 1, "d": payload})
        if self.socket:
            await self.socket.send_json(self.events[-1])

    async def drop(self):
        """Cuts the line without a word, and leaves it down until `restore`."""
        self.stalling, self.socket = True, None
        self.transport.abort()

    async def restore(self):
        self.stalling = False
        while self.waiting:
            await self._hello(self.waiting.pop())
