"""Watching the real processes that the tests start."""

import time

import psutil


def descendant(of, named):
    (process,) = (child for child in of.children(recursive=True) if child.name() == named)
    return process


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
