import subprocess
import sys

import psutil
import pytest


@pytest.fixture
def start_bot():
    """Start a process, in a group of its own, that uses a server until its input closes."""
    bots = []

    def start(module, context):
        script = (
            "import sys\n"
            "from pathlib import Path\n"
            f"from bot.embedded.{module} import *\n"
            f"with {context} as server:\n"
            "    try:\n"
            "        print(server, flush=True)\n"
            "        sys.stdin.read()\n"
            "    except KeyboardInterrupt:\n"
            "        print('interrupted', flush=True)\n"
            "        sys.stdin.read()\n"
        )
        bot = psutil.Popen(
            [sys.executable, "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        bots.append(bot)
        return bot

    yield start
    for bot in bots:
        with bot:
            if bot.is_running():
                bot.kill()
