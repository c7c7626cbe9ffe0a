"""A real MongoDB for people who have none."""

import json
import re
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from bot.embedded.downloads import conda_programs
from bot.embedded.server import Server, ServerError
from bot.errors import StartupError

# Data files open only under this release series and the next, so a change needs a migration.
MONGODB_VERSION = "8.3.7"
SOCKET_NAME = "mongod.sock"
# A socket address holds 104 bytes on macOS, and a URI cannot carry every character.
USABLE_SOCKET_PATH = re.compile(r"[\w ./-]{1,100}", re.ASCII)
OTHERWISE = "set MONGODB_URI to a MongoDB server"

OPTIONS = (
    "--dbpath=data",
    f"--bind_ip=./{SOCKET_NAME}",  # A path in place of an address: no TCP listener.
    "--nounixsocket",  # No second socket in /tmp.
    "--wiredTigerCacheSizePct=0.05",  # Of the machine's memory, and at least 256 MB.
    "--quiet",
    "--slowOpSampleRate=0",  # Slow commands are logged whole, text included.
    "--setParameter=diagnosticDataCollectionEnabled=false",
)


def mongodb_programs() -> Path:
    """The folder that holds `mongod` and `mongos`, fetched on first use."""
    return conda_programs("mongodb", MONGODB_VERSION, otherwise=OTHERWISE)


@contextmanager
def embedded_mongod(data_dir: Path) -> Iterator[str]:
    """Start or join the mongod that keeps its data under `data_dir`, and yield its URI."""
    command = [str(mongodb_programs() / "mongod"), *OPTIONS]
    folder = data_dir.absolute() / "mongodb"
    with ExitStack() as stack:
        try:
            _make_private(folder)
            address = str(stack.enter_context(_socket_path(folder)))
            server = Server(folder, command, lambda: _accepts(address), "Waiting for connections")
            stack.enter_context(server.running())
        except OSError as error:
            raise StartupError(
                f"Cannot use {folder}: {error.strerror}. Set DATA_DIR to a folder of your own."
            ) from error
        except ServerError as error:
            raise StartupError(
                f"The embedded MongoDB did not start ({error}): {_first_complaint(error.log)}. "
                f"See {folder / 'start.log'}, or {OTHERWISE}."
            ) from error
        yield f"mongodb://{quote(address, safe='')}"


def _make_private(folder: Path) -> None:
    """The folder's mode is the database's only access control."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    (folder / "data").mkdir(exist_ok=True)


@contextmanager
def _socket_path(folder: Path) -> Iterator[Path]:
    path = folder / SOCKET_NAME
    if USABLE_SOCKET_PATH.fullmatch(str(path)):
        yield path
        return
    with TemporaryDirectory(prefix="remembot-", dir="/tmp") as short:  # TMPDIR may be long too.
        link = Path(short, SOCKET_NAME)
        link.symlink_to(path)
        yield link


def _accepts(address: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(address) == 0


def _first_complaint(log: list[str]) -> str:
    for line in log:
        try:
            entry = json.loads(line)
        except ValueError:
            return line  # From the loader or the option parser, before logging was set up.
        if entry["s"] in {"E", "F"}:
            return f"{entry['msg']} {entry.get('attr', '')}".strip()[:300]
    return "it gave no reason (on x86-64, it needs a processor with AVX)"
