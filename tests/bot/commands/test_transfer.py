import asyncio
import gc
import io
import json
import unicodedata
import zipfile
from datetime import UTC, datetime

import pytest

from bot.transfer import archive, parsing
from bot.transfer.entries import unpack_entry
from bot.transfer.parsing import parse, parse_file
from memory.records import Kind
from tests.fakes.model import learn_everything
from tests.harness import forget


async def send(person, content, name="memories.txt"):
    return (await person.send_document(name, content, "/import").chat.next_message()).text


@pytest.fixture
async def exported(bot, model, club, ana):
    model.scripts["learning"] = learn_everything
    await ana.ask("Mình mê bánh căn")
    await ana.ask("A long story. " * 100)
    await ana.ask("I play the oboe", club, mention=True)
    await ana.ask("/settings zone Hanoi")
    await ana.ask("/remind every day at 9am water the fern")
    return await ana.ask("/export")


async def test_an_export_is_one_readable_file_of_everything(exported, ana):
    assert exported.file_name == "remembot-export.json"
    assert "Mình mê bánh căn" in exported.file.decode()
    data = json.loads(exported.file)
    assert data["accounts"] == [ana.key]
    assert {entry["kind"] for entry in data["memories"]} == {"message", "reply", "fact", "digest"}
    assert any(entry.get("place") == "Club" for entry in data["memories"])
    assert any(entry.get("schedule") for entry in data["memories"])


async def test_importing_it_again_adds_nothing(bot, exported, ana):
    before = await bot.stored()
    assert (await send(ana, exported.file, "e.json")).startswith("Imported: 0.")
    assert len(await bot.stored()) == len(before)


async def test_it_restores_what_was_forgotten_and_can_be_forgotten_again(
    bot, model, exported, club, ana
):
    await forget(ana, "all")
    entries = json.loads(exported.file)["memories"]
    assert (
        await send(ana, exported.file, "e.json") == f"Imported: {len(entries)}. Already known: 0."
    )
    assert (await send(ana, exported.file, "e.json")).startswith("Imported: 0.")

    assert {memory.audience for memory in await bot.stored()} == {ana.key}
    assert "water the fern" in (await ana.ask("/reminders")).text
    await ana.ask("Mình mê món bánh gì?")
    assert "bánh căn" in model.prompt
    assert "(Asia/Ho_Chi_Minh)" in model.prompt
    await forget(ana, "căn")
    assert "căn" not in await bot.dump()


async def test_a_large_export_is_zipped_and_read_back(bot, ana, bao, monkeypatch):
    monkeypatch.setattr(archive, "ZIP_ABOVE_BYTES", 10)
    await ana.ask("/remember I like tea")
    exported = await ana.ask("/export")
    assert exported.file_name.endswith(".zip")
    assert (await send(bao, exported.file, exported.file_name)).startswith("Imported: 1.")


LIST = "Thích cà phê sữa đá\nHas a fern called Oxtavia\n"


@pytest.mark.parametrize(
    "saved",
    [
        LIST.encode("utf-8-sig"),
        LIST.encode("utf-16"),
        LIST.replace("\n", "\r\n").encode(),
        unicodedata.normalize("NFD", LIST).encode(),
        "# My memories\n\n- Thích cà phê sữa đá\n* Has a fern\n  called Oxtavia\n---\n".encode(),
        "So:\n```\n1. Thích cà phê sữa đá\n2) [2024-05-01] - Has a fern called Oxtavia".encode(),
        json.dumps(LIST.splitlines()).encode(),
        json.dumps({"memories": [{"content": line} for line in LIST.splitlines()]}).encode(),
    ],
)
async def test_a_list_reads_the_same_however_it_was_saved(bot, ana, saved):
    assert await send(ana, saved) == "Imported: 2. Already known: 0."
    assert sorted(await bot.facts()) == sorted(LIST.splitlines())


async def test_a_pasted_list(bot, ana):
    await ana.ask("/remember has a fern called Oxtavia")
    assert (await ana.ask(f"/import {LIST}")).text == "Imported: 1. Already known: 1."


async def test_an_assistants_talk_is_left_out_and_its_headings_give_sense(bot, ana):
    pasted = "Here is all I know.\n\nAllergies:\n- peanuts\n- Loves ripe mango\n\nTell me if not!"
    await ana.ask(f"/import {pasted}")
    assert await bot.facts() == ["Allergies: peanuts", "Loves ripe mango"]


def export_of(*entries, version=1):
    return json.dumps({"format": archive.FORMAT, "version": version, "memories": entries}).encode()


GOOD = {"kind": "fact", "at": "2026-01-01T00:00:00Z", "text": "likes tea"}


def as_written(*entries):
    async def pages():  # Of one entry each, among empty ones.
        for entry in entries:
            yield []
            yield [json.dumps(entry, ensure_ascii=False).encode()]
        yield []

    return asyncio.run(archive.pack(["telegram:1"], {"language": "vi"}, pages())).content


def zipped(content, name=archive.NAME):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as file:
        file.writestr(name, content)
    return saved.getvalue()


WRITTEN = as_written(GOOD, GOOD | {"text": "Thích cà phê"})


@pytest.mark.parametrize("past", [10, len(WRITTEN) - 60, len(WRITTEN) - 1])
def test_wherever_an_export_grows_too_large_its_zip_holds_all_of_it(past, monkeypatch):
    monkeypatch.setattr(archive, "ZIP_ABOVE_BYTES", past)
    packed = as_written(GOOD, GOOD | {"text": "Thích cà phê"})
    unzipped = zipfile.Path(io.BytesIO(packed), archive.NAME).read_bytes()
    assert unzipped.partition(b'"accounts"')[2] == WRITTEN.partition(b'"accounts"')[2]


@pytest.mark.parametrize(("content", "name"), [(WRITTEN, "e.json"), (zipped(WRITTEN), "e.zip")])
def test_an_export_is_held_neither_as_one_text_nor_as_objects(content, name, monkeypatch):
    monkeypatch.delattr(parsing, "decode_text")
    entries = parse_file(content, name, datetime.now(UTC)).entries
    assert [gc.is_tracked(entry) for entry in entries] == [False, False]


@pytest.mark.parametrize(
    "saved",
    [
        WRITTEN.decode().encode("utf-8-sig"),
        WRITTEN.decode().encode("utf-16"),
        WRITTEN.replace(b"\n", b"\r\n"),
        WRITTEN.replace(b"},\n    {", b"}, {"),
        WRITTEN.strip(),
        unicodedata.normalize("NFD", WRITTEN.decode()).encode(),
        json.dumps(json.loads(WRITTEN), indent=2).encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "joined lines", "no last newline", "NFD", "indented"],
)
def test_an_export_reads_the_same_however_it_was_saved(saved):
    now = datetime.now(UTC)
    expected = parse_file(WRITTEN, "e.json", now)
    assert parse_file(saved, "e.json", now) == parse_file(zipped(saved), "e.zip", now) == expected


@pytest.mark.parametrize(
    "content",
    [zipped(WRITTEN)[:-30], zipped(WRITTEN).replace(b"tea", b"sea"), zipped(WRITTEN, "other")],
    ids=["cut short", "wrong checksum", "no export"],
)
async def test_a_bad_zip_changes_nothing(bot, ana, content):
    assert "damaged" in await send(ana, content, "e.zip")
    assert await bot.stored() == []


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (export_of(GOOD)[:-5], "broken at line 1"),
        (export_of(GOOD, GOOD | {"at": "yesterday"}), 'entry 2 has a wrong or missing "at"'),
        (export_of(GOOD, version=2), "newer version"),
        (WRITTEN.removesuffix(b"\n  ]\n}\n"), "broken at line 13"),
        (WRITTEN + b"more", "broken at line 16"),
        (WRITTEN.replace(b'tea"},', b'tea"}'), "broken at line 13"),
        (WRITTEN.replace(b'"version": 1', b'"version": 2'), "newer version"),
        (as_written(GOOD, GOOD | {"at": "yesterday"}), 'entry 2 has a wrong or missing "at"'),
        (b"my data\n" + export_of(GOOD), "broken at line 1"),
        (b'{"a": 1}', "neither an export"),
        (b'{"a":' * 100_000, "neither an export"),
        (b"fine\n" + b"x" * 1001, "line 2 is over"),
        (b"\n".join(b"fact %d" % n for n in range(5001)), "limit is 5,000"),
        (bytes(range(256)), "can't read"),
        (b" ", "is empty"),
        (b"x" * (21 << 20), "larger than 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_file_changes_nothing(bot, ana, content, told):
    assert told in await send(ana, content)
    assert await bot.stored() == []


async def test_a_file_cannot_say_whose_a_memory_is(bot, club, ana, bao):
    await send(ana, export_of(GOOD | {"owner": bao.key, "audience": club.key}))
    (fact,) = await bot.stored(Kind.FACT)
    assert fact.namespace == (ana.key, "memories", ana.key)


async def test_an_export_may_be_longer_than_a_document(bot, ana):
    entries = [GOOD | {"text": f"{number} {'tea ' * 240}"} for number in range(2200)]
    assert await send(ana, export_of(*entries)) == "Imported: 2,200. Already known: 0."


async def test_an_export_that_the_platform_refuses_is_explained(bot, telegram, ana):
    telegram.fail("sendDocument", 413, "Request Entity Too Large")
    assert "larger than this app" in (await ana.ask("/export")).text


def test_a_sign_off_with_no_break_spaces_is_left_out():
    pasted = "- Likes tea\n- Has a cat\n\n" + "Let me know if you need more.".replace(" ", "\xa0")
    entries = parse(pasted, datetime.now(UTC)).entries
    assert [unpack_entry(entry).text for entry in entries] == ["Likes tea", "Has a cat"]
