import base64
import traceback
from types import SimpleNamespace

import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from memory.embedding.hosted import HostedEmbedder, RefusedError
from memory.embedding.vectors import EmbedderError

KEY, TEXT = "sk-secret", "Oxtavia"


@pytest.fixture
async def endpoint():
    """Gives the prepared `answers` in turn, and keeps the `requests`."""
    answers, requests = [], []

    async def handle(request):
        requests.append((request.headers["Authorization"], await request.json()))
        return answers.pop(0)

    app = web.Application()
    app.router.add_post("/v1/embeddings", handle)
    async with Server(app) as server:
        embedder = HostedEmbedder("small", str(server.make_url("/v1/")), KEY)
        yield SimpleNamespace(answers=answers, requests=requests, embedder=embedder, server=server)
        await embedder.close()


def answer(*embeddings):
    data = [{"index": index, "embedding": value} for index, value in enumerate(embeddings)]
    return web.json_response({"data": data[::-1]})


async def test_it_reads_floats_and_base64_in_the_order_asked(endpoint):
    packed = base64.b64encode(np.array([0, -0.5], "<f4").tobytes()).decode()
    endpoint.answers.append(answer([0.2, 0.0], packed))

    vectors = await endpoint.embedder.embed(["a", "b"])

    assert [vector.tolist() for vector in vectors] == [[127, 0], [0, -127]]
    assert endpoint.requests == [
        (f"Bearer {KEY}", {"model": "small", "input": ["a", "b"], "encoding_format": "base64"})
    ]


async def test_it_stops_asking_for_base64_where_that_is_refused(endpoint):
    refusal = web.Response(status=400, text="encoding_format must be float")
    endpoint.answers += [refusal, answer([1.0]), answer([1.0])]

    await endpoint.embedder.embed(["a"])
    await endpoint.embedder.embed(["b"])

    assert ["encoding_format" in body for _, body in endpoint.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (400, f"cannot embed {TEXT}", RefusedError),
        (500, "input is too large to process", RefusedError),
        (500, "oops", EmbedderError),
        (401, f"wrong key {KEY}", EmbedderError),
        (200, f"<html>{TEXT}", EmbedderError),
        (200, '{"data": []}', EmbedderError),
        (200, '{"data": [{"embedding": []}]}', EmbedderError),
        (200, '{"data": [{"embedding": [null]}]}', EmbedderError),
        (200, f'{{"data": [{{"embedding": ["{TEXT}"]}}]}}', EmbedderError),
    ],
)
async def test_failures_hold_no_text_or_key(endpoint, status, body, expected):
    endpoint.answers.append(web.Response(status=status, text=body))

    with pytest.raises(EmbedderError) as caught:
        await endpoint.embedder.embed([TEXT])

    printed = "".join(traceback.format_exception(caught.value))
    assert caught.type is expected
    assert TEXT not in printed
    assert KEY not in printed


async def test_a_server_that_is_gone(endpoint):
    await endpoint.server.close()

    with pytest.raises(EmbedderError, match="no answer"):
        await endpoint.embedder.embed([TEXT])
