import signal
from pathlib import Path

import openai
import psutil
import pytest

from bot.embedded.trial_model import trial_model
from bot.errors import StartupError
from tests.bot.embedded.watching import descendant, eventually, has_ended

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.timeout(900)  # The first run downloads about 500 MB.


def ask(trial, key, question):
    with openai.OpenAI(base_url=trial.base_url, api_key=key, max_retries=0) as client:
        answer = client.chat.completions.create(
            model=trial.name,
            messages=[{"role": "user", "content": question}],
            temperature=0,
            max_tokens=12,
        )
    return answer.choices[0].message.content


def test_a_converted_model_answers_only_whoever_holds_the_key():
    with trial_model(SMALLEST) as trial:
        assert "Paris" in ask(trial, trial.api_key, "What is the capital of France?")
        with pytest.raises(openai.AuthenticationError):
            ask(trial, "another key", "Hello")

        server = descendant(psutil.Process(), "llama-server")
        assert {connection.laddr.ip for connection in server.net_connections()} == {"127.0.0.1"}
        assert trial.api_key not in f"{server.cmdline()} {server.parent().cmdline()} {trial}"
        log = Path(server.cwd(), "start.log").read_text()
        assert "server is listening" in log.splitlines()[-1]
    assert has_ended(server)


def test_the_server_does_not_outlive_a_killed_bot(start_bot, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    bot = start_bot("trial_model", f"trial_model({SMALLEST!r})")
    bot.stdout.readline()
    server = descendant(bot, "llama-server")
    bot.send_signal(signal.SIGKILL)
    assert eventually(lambda: has_ended(server))


def test_a_file_that_is_no_model_stops_the_start_with_one_line(tmp_path):
    (tmp_path / "notes.gguf").write_text("not a model at all")
    # llama-server's own reason is not checked, as it may exit before its log is flushed.
    with pytest.raises(StartupError, match=r"\A.*did not start.*LOCAL_MODEL.*\Z"):
        trial_model(str(tmp_path / "notes.gguf")).__enter__()
