import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.embedded.downloads import fetched
from bot.errors import StartupError


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.embedded.downloads.user_cache_path", lambda _: tmp_path)


def test_an_interrupted_fetch_keeps_its_downloads_and_drops_its_half_made_result():
    def fail(folder, scratch):
        (scratch / "download").write_text("whole")
        (folder / "half").touch()
        raise ConnectionError("connection\nreset")

    def resume(folder, scratch):
        (scratch / "download").rename(folder / "program")

    with pytest.raises(StartupError, match=r"connection reset\. .*or set OTHER\.$"):
        fetched("tool", fail, otherwise="set OTHER")
    folder = fetched("tool", resume, otherwise="")
    assert (folder / "program").read_text() == "whole"
    assert not (folder / "half").exists()


def test_first_starts_at_the_same_time_fetch_once():
    fetches = []

    def fetch(folder, scratch):
        fetches.append(folder)
        time.sleep(0.1)
        (folder / "program").write_text("whole")

    def start(_):
        return (fetched("tool", fetch, otherwise="") / "program").read_text()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(start, range(3))) == ["whole"] * 3
    assert len(fetches) == 1
