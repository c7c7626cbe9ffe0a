"""How long leases last, and when one that has run out may be taken from its holder."""

import time
from datetime import timedelta

LEASE = timedelta(seconds=12)
RENEW_SECONDS = LEASE.total_seconds() / 4
SAFE_SECONDS = LEASE.total_seconds() / 2
"""For this long after it was asked for, a lease certainly holds."""
SETTLE_SECONDS = RENEW_SECONDS


class Contact:
    """Leases also run out while MongoDB is away, and their holders are then alive and well.

    They need a moment to renew them, or to record a reply that they sent meanwhile. Any long
    silence counts, since a server that hangs raises no error.
    """

    def __init__(self) -> None:
        self._since = self._latest = time.monotonic()

    def note_answer(self) -> None:
        now = time.monotonic()
        if now - self._latest > SAFE_SECONDS:
            self._since = now
        self._latest = now

    @property
    def is_settled(self) -> bool:
        now = time.monotonic()
        return now - self._latest <= SAFE_SECONDS and now - self._since >= SETTLE_SECONDS
