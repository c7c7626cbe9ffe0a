"""The process that runs a server and stops it once its last user has gone.

Each user holds a shared lock on one file. The kernel drops a lock however its holder ends,
so waiting for the exclusive lock also notices SIGKILL. `server.py` starts this as a script,
with the standard library only, because it is on the path of every start.
"""

import contextlib
import ctypes
import fcntl
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable

SHUTDOWN_SECONDS = 30
PR_SET_PDEATHSIG = 1


def keep(users_lock: str, running_lock: int, started_line: str, command: list[str]) -> int:
    """Run `command` until it ends or is no longer used, and return its exit status."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold message text.
    server = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[running_lock],
        preexec_fn=_end_with_parent,
    )
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    threading.Thread(target=_stop_when_unused, args=(server, users_lock), daemon=True).start()
    _log_start_only(server.stdout or (), started_line.encode())
    return server.wait()


def _end_with_parent() -> None:
    """Covers the keeper itself being killed, which only Linux can."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _stop_when_unused(server: subprocess.Popen[bytes], users_lock: str) -> None:
    with open(users_lock) as users:  # noqa: PTH123 - pathlib is slow to import.
        fcntl.flock(users, fcntl.LOCK_EX)  # Newcomers wait until the server has stopped.
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(SHUTDOWN_SECONDS)
        server.kill()
        server.wait()


def _log_start_only(lines: Iterable[bytes], started_line: bytes) -> None:
    """Servers quote requests in their warnings, so nothing is logged once requests can come."""
    starting = True
    for line in lines:
        if starting:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
            starting = started_line not in line


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1], int(sys.argv[2]), sys.argv[3], sys.argv[4:]))
