import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.config.settings import Settings
from bot.operations.base_urls import missing_v1

UNDER_V1 = {"GET /v1/models": 200, "POST /v1/chat/completions": 400}
AT_ROOT = {"GET /models": 200, "POST /chat/completions": 400}


@pytest.mark.parametrize(
    ("routes", "elsewhere", "is_missing"),
    [
        pytest.param(UNDER_V1, 404, True, id="Ollama"),
        pytest.param(UNDER_V1, 200, True, id="a home page at every path"),
        pytest.param({"GET /v1/models": 401}, 404, True, id="a wrong key as well"),
        pytest.param({"GET /v1/chat/completions": 405}, 404, True, id="no list of models"),
        pytest.param(AT_ROOT, 404, False, id="no v1"),
        pytest.param(AT_ROOT | UNDER_V1, 404, False, id="both"),
        pytest.param(UNDER_V1 | {"POST /chat/completions": 400}, 404, False, id="chat at both"),
        pytest.param({"POST /chat/completions": 400}, 404, False, id="neither v1 nor a list"),
        pytest.param({}, 502, False, id="down behind a proxy"),
    ],
)
async def test_only_a_sure_case_is_reported(routes, elsewhere, is_missing):
    async def answer(request):
        if status := routes.get(f"{request.method} {request.path}"):
            return web.json_response({}, status=status)
        return web.Response(status=elsewhere, text="<html>", content_type="text/html")

    async with RawTestServer(answer) as server:
        settings = Settings(openai_base_url=str(server.make_url("")))
        assert bool(await asyncio.to_thread(missing_v1, settings)) == is_missing


def test_an_endpoint_that_is_down_is_not_judged(unused_tcp_port):
    assert missing_v1(Settings(openai_base_url=f"http://127.0.0.1:{unused_tcp_port}")) == []
