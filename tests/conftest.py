import os
import shutil
import sysconfig
from pathlib import Path

import pytest
from samples import binary

# The installed commands and kernel must be found even when the environment is not activated.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]


def need(found, what):
    """Skip where a tool is absent, except in CI, where that would hide a gap."""
    if not found:
        (pytest.fail if os.environ.get("CLFREPORT_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def frame():
    return binary()


@pytest.fixture
def csv(frame):
    frame.to_csv("preds.csv", index=False)
    return Path("preds.csv")


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = need(next(filter(None, map(shutil.which, names)), None), "chromium on PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)
