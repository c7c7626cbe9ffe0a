"""A small local model behind an OpenAI-compatible address, for people who have no key."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.embedded.downloads import conda_programs
from bot.embedded.model_files import gguf_file
from bot.embedded.server import Server, ServerError
from bot.errors import StartupError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
LLAMA_CPP_BUILD = "9222"
CONTEXT_TOKENS = 8192
HOST = "127.0.0.1"
OTHERWISE = "set OPENAI_API_KEY or OPENAI_BASE_URL to use another model"

OPTIONS = (
    *("--host", HOST),
    *("--ctx-size", str(CONTEXT_TOKENS)),
    *("--parallel", "2"),  # So that learning does not hold up an answer.
    "--kv-unified",  # Either may use the whole context.
    *("--cache-ram", "0"),  # Past prompts would fill up to 8 GB, forgotten text included.
    "--no-slots",
    "--no-webui",
)


@dataclass(frozen=True)
class TrialModel:
    base_url: str
    api_key: str = field(repr=False)
    name: str


@contextmanager
def trial_model(model: str = DEFAULT_MODEL) -> Iterator[TrialModel]:
    """Serve `model`, a GGUF file or a Hugging Face name, with llama.cpp on the processor."""
    weights = gguf_file(model)
    programs = conda_programs("llama.cpp", LLAMA_CPP_BUILD, build="cpu*", otherwise=OTHERWISE)
    port = _free_port()
    trial = TrialModel(
        base_url=f"http://{HOST}:{port}/v1",
        api_key=secrets.token_urlsafe(),
        name=Path(model).name.removesuffix(".gguf"),
    )
    with ExitStack() as stack:
        server = Server(
            folder=Path(stack.enter_context(TemporaryDirectory(prefix="remembot-"))),
            command=[
                str(programs / "llama-server"),
                *("--model", str(weights), "--alias", trial.name, "--port", str(port)),
                *OPTIONS,
            ],
            is_ready=lambda: _is_healthy(port),
            started_line="server is listening",
            environment={"LLAMA_API_KEY": trial.api_key},  # Any user can read a command line.
        )
        try:
            stack.enter_context(server.running())
        except ServerError as error:
            raise StartupError(
                f"The local model did not start ({error}): {_first_complaint(error.log)}. "
                f"Check that LOCAL_MODEL is a chat model that fits in memory, or {OTHERWISE}."
            ) from error
        yield trial


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as placeholder:
        return int(placeholder.getsockname()[1])


def _is_healthy(port: int) -> bool:
    with closing(HTTPConnection(HOST, port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == HTTPStatus.OK
        except (OSError, HTTPException):
            return False


def _first_complaint(log: list[str]) -> str:
    complaints = (line for line in log if " E " in line or "error" in line)
    return next(complaints, "it gave no reason").split(" E ")[-1].strip()[:300]
