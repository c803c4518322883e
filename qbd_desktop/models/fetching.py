"""Downloading one published file from Hugging Face or PyPI, and checking it."""

import configparser
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from huggingface_hub import constants as hub_settings
from huggingface_hub import hf_hub_url
from unearth import PackageFinder
from unearth.fetchers import PyPIClient

from qbd_desktop.models.published import Download, NotFetched, sha256_of

_STALL_SECONDS = 30.0
_CONNECT_SECONDS = 8.0


def download_to(download: Download, target: Path, report: Callable[[int], None]) -> None:
    settings = _pip_settings()
    timeout = (_CONNECT_SECONDS, _STALL_SECONDS, _STALL_SECONDS, _STALL_SECONDS)
    failure = NotFetched("it could not be reached, or does not list the file")
    with PyPIClient(timeout=timeout, follow_redirects=True) as client:
        for url in _addresses(download, client, settings):
            try:
                return _save(_chunks(client, url), download, target, report)
            except NotFetched as error:
                failure = error
    raise failure


def _addresses(download: Download, client: Any, settings: dict[str, str]) -> Iterator[str]:
    if download.revision:
        if hub_settings.HF_HUB_OFFLINE:
            raise NotFetched("HF_HUB_OFFLINE is set")
        # Some mirrors keep only the main branch. The hash decides either way.
        for revision in (download.revision, "main"):
            yield hf_hub_url(download.project, download.file, revision=revision)
        return
    for index in (settings.get("index-url", ""), *settings.get("extra-index-url", "").split()):
        # Given no index, the finder uses the public one.
        finder = PackageFinder(client, index_urls=index.split(), ignore_compatibility=True)
        with _network_errors():
            packages = list(finder.find_matches(download.project))
        links = (package.link for package in packages)
        yield from (link.url_without_fragment for link in links if link.filename == download.file)


@contextmanager
def _network_errors() -> Iterator[None]:
    try:
        yield
    except NotFetched:
        raise
    # unearth has changed HTTP library between releases, so its errors have no stable base class.
    except Exception as error:
        raise NotFetched(f"the connection failed ({type(error).__name__})") from error


def _chunks(client: Any, url: str) -> Iterator[bytes]:
    with _network_errors(), client.get_stream(url) as response:
        if response.status_code != 200:
            raise NotFetched(f"the server answered {response.status_code}")
        yield from response.iter_bytes(1 << 16)


def _save(
    chunks: Iterator[bytes], download: Download, target: Path, report: Callable[[int], None]
) -> None:
    with target.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            if file.tell() > download.size:
                break
            report(file.tell())
    if sha256_of(target) != download.sha256:
        raise NotFetched("what arrived is not the published file")


def _pip_settings() -> dict[str, str]:
    """The indexes that the user's pip would ask, as on a network that reaches only a mirror."""
    name = "pip.ini" if sys.platform == "win32" else "pip.conf"
    folders = (
        Path("/etc"),
        platformdirs.site_config_path("pip", appauthor=False),
        Path.home() / ".pip",
        Path.home() / ".config" / "pip",
        platformdirs.user_config_path("pip", appauthor=False, roaming=True),
    )
    files = [*(str(folder / name) for folder in folders), os.environ.get("PIP_CONFIG_FILE", "")]
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read([] if files[-1] == os.devnull else files)
    except (configparser.Error, UnicodeError):
        parser.clear()  # pip itself would refuse these settings
    settings = {}
    for option in ("index-url", "extra-index-url"):
        variable = "PIP_" + option.upper().replace("-", "_")
        settings[option] = os.environ.get(variable) or parser.get("global", option, fallback="")
    return settings
