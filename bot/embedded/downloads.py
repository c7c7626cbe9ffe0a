"""Fetching programs and models into the user's cache folder, once."""

import asyncio
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from bot.errors import StartupError


def fetched(name: str, fetch: Callable[[Path, Path], None], *, otherwise: str) -> Path:
    """The cached folder `name`, which `fetch(folder, scratch)` fills on first use.

    `scratch` survives an interruption, so that finished downloads are not repeated.
    `otherwise` tells the person how to do without this download.
    """
    folder = user_cache_path("remembot") / name
    complete = folder / ".complete"
    if complete.exists():
        return folder

    from filelock import FileLock

    scratch = Path(f"{folder}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        print(f"Fetching {folder.name} into {folder.parent} (first start only)", file=sys.stderr)
        with FileLock(f"{folder}.lock"):
            if not complete.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                scratch.mkdir(exist_ok=True)
                fetch(folder, scratch)
                complete.touch()
                shutil.rmtree(scratch)
    except StartupError:
        raise
    except Exception as error:  # The download libraries' errors share no base class.
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise StartupError(
            f"Could not fetch {folder.name} into {folder.parent}: {cause}. "
            f"Check the network and the disk, or {otherwise}."
        ) from error
    return folder


def conda_programs(package: str, version: str, *, build: str = "*", otherwise: str) -> Path:
    """The folder that holds the programs of a conda-forge package."""

    def fetch(prefix: Path, scratch: Path) -> None:
        asyncio.run(_install(f"{package} =={version} {build}", prefix, scratch))

    return fetched(f"programs/{package}-{version}", fetch, otherwise=otherwise) / "bin"


async def _install(spec: str, prefix: Path, scratch: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    gateway = Gateway(cache_dir=scratch / "index", show_progress=True)
    packages = await solve(
        ["conda-forge"], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect()
    )
    await install(packages, prefix, cache_dir=scratch / "packages", show_progress=True)
