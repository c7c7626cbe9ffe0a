"""An embedder behind an OpenAI-compatible `/embeddings` endpoint."""

import base64
import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import numpy as np

from memory.embedding.vectors import EmbedderError, Vector, quantise

TIMEOUT = aiohttp.ClientTimeout(total=60, sock_connect=5)

_ABOUT_THE_INPUT = (400, 413, 422)
_TOO_LONG = re.compile(rb"too (large|long)|context length")  # Local servers say it with a 500.


class RefusedError(EmbedderError):
    """The endpoint is there, but would not take these texts. It may take others."""


class HostedEmbedder:
    """Uses aiohttp directly: the OpenAI client takes several times the processor per request."""

    def __init__(self, model: str, base_url: str, api_key: str | None) -> None:
        self.name = model
        self._url = base_url.rstrip("/") + "/embeddings"
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._options = {"encoding_format": "base64"}
        self._session: aiohttp.ClientSession | None = None

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        if not texts:
            return []
        # OpenAI refuses an empty string.
        request = {"model": self.name, "input": [text or " " for text in texts]}
        try:
            vectors = _vectors(await self._post(request))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise EmbedderError(f"The embedder gave no answer ({type(error).__name__}).") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise EmbedderError("The embedder's answer holds no vectors.") from None
        if len(vectors) != len(texts):
            raise EmbedderError(f"The embedder gave {len(vectors)} vectors for {len(texts)} texts.")
        return vectors

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _post(self, request: dict[str, Any]) -> Any:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                headers=self._headers, timeout=TIMEOUT, proxy=_proxy_for(self._url)
            )
        options = self._options
        async with self._session.post(self._url, json=request | options) as response:
            if response.status == HTTPStatus.OK:
                return await response.json(content_type=None)
            complaint = await response.read()
        if options and b"encoding_format" in complaint:  # Some endpoints know only floats.
            self._options = {}
            return await self._post(request)
        # The body may quote the text or the key, so only the status is passed on.
        refused = response.status in _ABOUT_THE_INPUT or _TOO_LONG.search(complaint)
        failure = RefusedError if refused else EmbedderError
        raise failure(f"The embedder answered with HTTP {response.status}.")


def _proxy_for(url: str) -> str | None:
    """Looked up once: aiohttp's `trust_env` does it in a thread for each request."""
    address = urlsplit(url)
    return None if proxy_bypass(address.hostname or "") else getproxies().get(address.scheme)


def _vectors(answer: Any) -> list[Vector]:
    items = sorted(answer["data"], key=lambda item: item.get("index") or 0)
    return [_vector(item["embedding"]) for item in items]


def _vector(embedding: str | list[float]) -> Vector:
    if isinstance(embedding, str):
        values = np.frombuffer(base64.b64decode(embedding), "<f4")
    else:
        values = np.array(embedding, np.float32)
    if values.ndim != 1 or not np.isfinite(values).all():
        raise ValueError("Not a vector.")
    return quantise(values)
