"""HTTP for python-telegram-bot on aiohttp, which takes far less processor time than httpx."""

import json
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from telegram.error import NetworkError
from telegram.request import BaseRequest, RequestData

from adapters.errors import FileTooLargeError, PlatformUnavailableError, UndeliverableError

# Generous, because a send that timed out may have arrived, and trying again then posts it twice.
READ_SECONDS = 30.0
CONNECT_SECONDS = 10.0
TRANSFER_SECONDS = 120.0
MAX_CONNECTIONS = 256


class Transport(BaseRequest):
    def __init__(self, api_url: str) -> None:
        self._api_url = api_url
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return READ_SECONDS

    async def initialize(self) -> None:
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=MAX_CONNECTIONS),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=_proxy_for(self._api_url),
            timeout=aiohttp.ClientTimeout(
                total=TRANSFER_SECONDS, sock_connect=CONNECT_SECONDS, sock_read=READ_SECONDS
            ),
        )

    async def shutdown(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def do_request(
        self, url: str, method: str, request_data: RequestData | None = None, *_: Any, **__: Any
    ) -> tuple[int, bytes]:
        async with self._open_session().request(method, url, **_body(request_data)) as response:
            return response.status, await response.read()

    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        # The library's own version logs a payload that it cannot parse, chat text and all.
        try:
            answer = json.loads(payload.decode(errors="replace"))
        except ValueError:
            answer = None
        if not isinstance(answer, dict) or "ok" not in answer:
            raise NetworkError("not a Bot API answer")
        return answer

    async def fetch(self, url: str, max_bytes: int) -> bytes:
        """Download a file, stopping as soon as it proves too large."""
        try:
            async with self._open_session().get(url) as response:
                return await _read_file(response, max_bytes)
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = type(error).__name__
        # Raised out here so that aiohttp's error, whose URL holds the token, is not chained.
        raise PlatformUnavailableError(f"Telegram download failed: {cause}")

    def _open_session(self) -> aiohttp.ClientSession:
        if self._session is None:
            raise aiohttp.ClientConnectionError("not open")
        return self._session


def _proxy_for(url: str) -> str | None:
    # Looked up once: aiohttp's `trust_env` would do it in a thread for every request.
    target = urlsplit(url)
    return None if proxy_bypass(target.netloc) else getproxies().get(target.scheme)


def _body(request: RequestData | None) -> dict[str, Any]:
    if request is None or not request.contains_files:
        return {"json": request.parameters if request else {}}
    form = aiohttp.FormData(request.json_parameters, quote_fields=False)
    for field, (name, content, media_type) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=media_type)
    return {"data": form}


async def _read_file(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    if response.status == HTTPStatus.NOT_FOUND:
        raise UndeliverableError("Telegram no longer has the file")
    response.raise_for_status()
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        check_size(len(content), max_bytes)
    return bytes(content)


def check_size(size: int | None, max_bytes: int) -> None:
    if size is not None and size > max_bytes:
        raise FileTooLargeError(f"the file is over {max_bytes} bytes")
