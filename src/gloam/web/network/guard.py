"""What every request passes first: its host, its origin and its size. And the headers on every response."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gloam.engine.refusal import Refusal
from gloam.web.network.listening import Listener

BODY_BYTES = 1_000_000
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A response may set one of these itself.
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# The API takes a bearer token and no cookie, so any site may call it. Starting a campaign takes no token.
NEW_CAMPAIGN = "/api/campaigns"
ANY_ORIGIN = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Retry-After"}
PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key, Last-Event-ID",
    "Access-Control-Max-Age": "7200",
}


def _allows_any_origin(path: str) -> bool:
    return path.startswith("/api/") and path.rstrip("/") != NEW_CAMPAIGN


class TooLarge(Refusal):
    def __init__(self, most: int) -> None:
        super().__init__("limit", f"That request is over {most // 1_000_000} MB. Send less at a time.")


def limited(request: Request, most: int = BODY_BYTES) -> Request:
    """The same request, whose body refuses to be read past `most` bytes."""
    if int(request.headers.get("content-length", 0)) > most:
        raise TooLarge(most)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most:
            raise TooLarge(most)
        return message

    return Request(request.scope, receive)


class Guard:
    def __init__(self, app: ASGIApp, listener: Listener) -> None:
        self.app = app
        self.listener = listener

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (
                    HEADERS | ANY_ORIGIN if _allows_any_origin(scope["path"]) else HEADERS
                ).items():
                    headers.setdefault(name, value)
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        await (self._early_answer(scope) or self.app)(scope, receive, send_guarded)

    def _early_answer(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self.listener.answers_to(headers.get("host", "")):
            return PlainTextResponse(
                "Gloam does not answer to that name. The GM gives it a public address on the Players page.",
                421,
            )
        if _allows_any_origin(scope["path"]):
            return Response(status_code=204, headers=PREFLIGHT) if scope["method"] == "OPTIONS" else None
        by_program = scope["path"].startswith("/api/") and "origin" not in headers
        if not (scope["method"] in ("GET", "HEAD") or by_program or self._from_here(headers)):
            return PlainTextResponse("Gloam takes forms only from its own pages.", 403)
        return None

    def _from_here(self, headers: Headers) -> bool:
        """Browsers set these headers themselves. On plain HTTP over a network, they send only `Origin`."""
        if site := headers.get("sec-fetch-site"):
            return site == "same-origin"
        origin = headers.get("origin", "")
        public = urlsplit(self.listener.public_url or "")
        return origin in (f"http://{headers['host']}", f"https://{public.netloc or headers['host']}")
