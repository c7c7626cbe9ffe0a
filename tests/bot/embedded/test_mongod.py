import os
import signal
import stat
from pathlib import Path

import psutil
import pytest
from pymongo import MongoClient
from pymongo.errors import OperationFailure

from bot.embedded.mongod import embedded_mongod, mongodb_programs
from bot.errors import StartupError
from tests.bot.embedded.watching import eventually, has_ended


@pytest.fixture
def bot_on(start_bot):
    return lambda data_dir: start_bot("mongod", f"embedded_mongod(Path({str(data_dir)!r}))")


def uri_of(bot):
    return bot.stdout.readline().strip()


def mongod_at(uri):
    with MongoClient(uri) as client:
        return psutil.Process(client.admin.command("serverStatus")["pid"])


def write(uri, text):
    with MongoClient(uri, journal=True) as client:
        client.test.notes.insert_one({"text": text})


def read(uri):
    with MongoClient(uri) as client:
        return [note["text"] for note in client.test.notes.find()]


@pytest.mark.parametrize("name", ["My Data", "dữ liệu, 100%: của tôi", "long" * 50])
def test_data_outlives_a_restart_under_any_path(tmp_path_factory, name):
    data_dir = tmp_path_factory.mktemp("d") / name
    with embedded_mongod(data_dir) as uri:
        write(uri, "kept")
        mongod = mongod_at(uri)
    assert has_ended(mongod)
    with embedded_mongod(data_dir) as uri:
        assert read(uri) == ["kept"]


def test_it_is_closed_to_the_network_and_to_other_users(tmp_path):
    (tmp_path / "mongodb").mkdir(mode=0o755)
    with embedded_mongod(tmp_path) as uri:
        mongod = mongod_at(uri)
        assert mongod.net_connections("inet") == []
        sockets = {Path(mongod.cwd(), c.laddr) for c in mongod.net_connections("unix") if c.laddr}
    assert sockets == {tmp_path / "mongodb" / "mongod.sock"}
    assert stat.S_IMODE((tmp_path / "mongodb").stat().st_mode) == 0o700


def test_slow_and_failed_commands_leave_no_text_in_any_file(tmp_path):
    with embedded_mongod(tmp_path) as uri, MongoClient(uri) as client:
        write(uri, "anything")
        client.test.command("profile", 0, slowms=-1, sampleRate=1.0)
        client.test.notes.find_one({"text": "my secret"})
        with pytest.raises(OperationFailure):
            client.test.notes.find_one({"$expr": {"$toInt": {"$concat": ["my secret", "$text"]}}})
        assert "my secret" in str(client.admin.command("getLog", "global"))
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert not [file for file in files if b"my secret" in file.read_bytes()]


def test_commands_started_together_share_it_until_the_last_one_ends(tmp_path, bot_on):
    bots = [bot_on(tmp_path) for _ in range(3)]
    uris = [uri_of(bot) for bot in bots]
    (mongod,) = {mongod_at(uri) for uri in uris}
    bots[0].communicate()
    bots[1].communicate()
    assert mongod_at(uris[2]) == mongod
    bots[2].communicate()
    assert has_ended(mongod)


def test_it_survives_the_killing_of_the_command_that_started_it(tmp_path, bot_on):
    first = bot_on(tmp_path)
    mongod = mongod_at(uri_of(first))
    with embedded_mongod(tmp_path) as uri:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()
        assert mongod_at(uri) == mongod
    assert has_ended(mongod)


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_it_does_not_outlive_a_killed_bot(tmp_path, bot_on, kill):
    bot = bot_on(tmp_path)
    mongod = mongod_at(uri_of(bot))
    keeper = mongod.parent()
    kill(bot.pid, signal.SIGKILL)
    assert eventually(lambda: has_ended(mongod) and has_ended(keeper))


def test_a_killed_bot_can_start_again_at_once(tmp_path, bot_on):
    bot = bot_on(tmp_path)
    write(uri_of(bot), "kept")
    bot.kill()
    with embedded_mongod(tmp_path) as uri:
        assert read(uri) == ["kept"]


def test_ctrl_c_leaves_it_up_until_the_bot_has_finished(tmp_path, bot_on):
    bot = bot_on(tmp_path)
    uri = uri_of(bot)
    mongod = mongod_at(uri)
    os.killpg(bot.pid, signal.SIGINT)
    assert bot.stdout.readline() == "interrupted\n"
    assert mongod_at(uri) == mongod
    bot.communicate()
    assert has_ended(mongod)


@pytest.mark.parametrize("victim", [lambda p: p, psutil.Process.parent], ids=["mongod", "keeper"])
def test_it_comes_back_with_every_acknowledged_write(tmp_path, victim):
    with embedded_mongod(tmp_path) as uri:
        mongod = mongod_at(uri)
        write(uri, "acknowledged")
        victim(mongod).kill()
        assert eventually(lambda: has_ended(mongod))
        assert read(uri) == ["acknowledged"]


def test_damaged_data_stops_the_start_with_one_line(tmp_path):
    data = tmp_path / "mongodb" / "data"
    data.mkdir(parents=True)
    (data / "storage.bson").write_text("not what mongod wrote")
    with pytest.raises(StartupError, match=r"\A.*storage.*MONGODB_URI.*\Z"):
        embedded_mongod(tmp_path).__enter__()


def test_a_data_dir_that_is_a_file_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StartupError, match="DATA_DIR"):
        embedded_mongod(tmp_path / "file").__enter__()


def test_the_cluster_programs_are_installed_too():
    assert os.access(mongodb_programs() / "mongos", os.X_OK)
