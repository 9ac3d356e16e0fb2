"""Stylesheets, scripts and the icon. Those that every page needs go as two bundles, to save round trips."""

import hashlib
from functools import cache
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

FOLDER = Path(__file__).with_name("static")
# Python's `mimetypes` asks Windows's registry, where a script is often text/plain, which browsers refuse.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
BUNDLES = {
    "bundle.css": "base controls table roster dialogs pages",
    "bundle.js": "pointer messages requests drafts dialog focus live events table roster",
}


@cache
def contents() -> dict[str, bytes]:
    """Every file and bundle, by its address under /static/."""
    found = (file for file in FOLDER.rglob("*") if file.suffix in MEDIA_TYPES)
    files = {file.relative_to(FOLDER).as_posix(): file.read_bytes() for file in found}
    return files | {
        bundle: b"\n".join(files[part + Path(bundle).suffix] for part in parts.split())
        for bundle, parts in BUNDLES.items()
    }


async def send(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in contents():
        raise HTTPException(404)
    headers = {"ETag": f'"{hashlib.sha256(contents()[name]).hexdigest()[:20]}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(contents()[name], headers=headers, media_type=MEDIA_TYPES[Path(name).suffix])


ROUTES = [Route("/static/{name:path}", send)]
