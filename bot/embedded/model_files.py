"""Finding the GGUF file that LOCAL_MODEL names, on disk or on Hugging Face."""

import re
from functools import partial
from pathlib import Path

from bot.embedded.downloads import fetched
from bot.errors import StartupError

HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(:(?P<variant>[\w.-]+))?", re.ASCII)
PREFERRED_VARIANT = "q4_k_m"
CHECKPOINT_FILES = ("tokenizer.json", "tokenizer_config.json", "model.safetensors")
LATER_PART = re.compile(r"-(?!00001)\d{5}-of-\d{5}\.gguf$")
OTHERWISE = "set LOCAL_MODEL to a GGUF file on this machine"


def gguf_file(model: str) -> Path:
    """`model` is a path, `owner/repository`, or `owner/repository:variant` such as `:Q8_0`."""
    path = Path(model).expanduser()
    if path.is_file():
        return path.absolute()
    name = HUB_NAME.fullmatch(model)
    if not name or (path.suffix == ".gguf" and not name["variant"]):
        raise StartupError(
            f"LOCAL_MODEL: there is no file {path}. "
            "Give the path of a GGUF file, or a Hugging Face name such as owner/repository."
        )
    fetch = partial(_fetch, name["repository"], name["variant"])
    folder = fetched(f"models/{re.sub('[/:]', '--', model)}", fetch, otherwise=OTHERWISE)
    return min(folder.glob("*.gguf"))  # llama.cpp opens a split model by its first part.


def choose_files(files: list[str], variant: str | None) -> list[str]:
    """The parts of one model among a repository's GGUF files."""
    models = [file for file in files if "mmproj" not in file and not LATER_PART.search(file)]
    wanted = rf"(?<![a-z0-9]){re.escape(variant or PREFERRED_VARIANT)}(?!\w)"
    matching = [file for file in models if re.search(wanted, file, re.IGNORECASE)]
    if not matching and (variant or len(models) != 1):
        raise StartupError(
            f"LOCAL_MODEL: choose a file by adding :<part of its name>, among {', '.join(models)}."
        )
    first = min(matching or models, key=len)
    stem = first.partition("-00001-of-")[0]
    return [first, *(file for file in files if LATER_PART.split(file) == [stem, ""])]


def _fetch(repository: str, variant: str | None, folder: Path, scratch: Path) -> None:
    from huggingface_hub import hf_hub_download, list_repo_files

    from bot.embedded.conversion import convert, is_smollm2

    def download(file: str) -> Path:
        return Path(hf_hub_download(repository, file, local_dir=scratch))

    files = list_repo_files(repository)
    if ready_made := [file for file in files if file.endswith(".gguf")]:
        for part in [download(file) for file in choose_files(ready_made, variant)]:
            part.rename(folder / part.name)
    elif "config.json" in files and is_smollm2(download("config.json")):
        for file in CHECKPOINT_FILES:
            download(file)
        convert(scratch, folder / "model.gguf")
    else:
        raise StartupError(
            f"LOCAL_MODEL: {repository} holds no GGUF file, and only SmolLM2 can be converted. "
            "Name a repository of GGUF files; such names usually end in -GGUF."
        )
