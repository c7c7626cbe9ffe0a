import huggingface_hub
import pytest

from bot.embedded.model_files import choose_files, gguf_file
from bot.errors import StartupError

FILES = [
    "chat-IQ4_K_M.gguf",
    "chat-Q4_K_M.gguf",
    "chat-Q8_0.gguf",
    "mmproj-chat-Q8_0.gguf",
    "f16/chat-f16-00001-of-00002.gguf",
    "f16/chat-f16-00002-of-00002.gguf",
]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The files of a stand-in repository, by name."""
    files = {}

    def download(repository, file, local_dir):
        path = local_dir / file
        path.parent.mkdir(exist_ok=True)
        path.write_text(files[file])
        return str(path)

    monkeypatch.setattr("bot.embedded.downloads.user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda _: list(files))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return files


@pytest.mark.parametrize(
    ("files", "variant", "chosen"),
    [
        (FILES, None, ["chat-Q4_K_M.gguf"]),
        (FILES, "q8_0", ["chat-Q8_0.gguf"]),
        (FILES, "chat-Q8_0.gguf", ["chat-Q8_0.gguf"]),
        (FILES, "F16", FILES[-2:]),
        (["only.gguf"], None, ["only.gguf"]),
    ],
)
def test_one_model_is_chosen_from_a_repository(files, variant, chosen):
    assert choose_files(files, variant) == chosen


def test_an_unknown_variant_lists_the_choices():
    with pytest.raises(StartupError, match=r"chat-Q8_0\.gguf"):
        choose_files(FILES, "Q2_K")


def test_a_split_model_is_fetched_whole_and_then_needs_no_hub(hub):
    hub.update(dict.fromkeys(FILES, "weights"))
    first = gguf_file("someone/chat-GGUF:f16")
    assert first.name == "chat-f16-00001-of-00002.gguf"
    assert first.with_name("chat-f16-00002-of-00002.gguf").exists()
    hub.clear()
    assert gguf_file("someone/chat-GGUF:f16") == first


def test_a_checkpoint_of_another_family_is_refused_before_its_weights_are_fetched(hub):
    hub["config.json"] = '{"model_type": "qwen2"}'
    with pytest.raises(StartupError, match="no GGUF file"):
        gguf_file("someone/chat")


@pytest.mark.parametrize("model", ["models/missing.gguf", "/no/such/file", "llama3"])
def test_a_missing_file_names_the_setting(hub, model):
    with pytest.raises(StartupError, match="LOCAL_MODEL: there is no file"):
        gguf_file(model)
