import importlib.util
import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from samples import binary, need

# The installed commands and kernel must be found even when the environment is not activated.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]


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


@pytest.fixture(scope="session")
def spark():
    need(importlib.util.find_spec("pyspark") and shutil.which("java"), "pyspark and Java")
    from pyspark.sql import SparkSession

    settings = {
        "ui.enabled": "false",
        "sql.shuffle.partitions": 2,
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
    }
    builder = SparkSession.builder.master("local[2]").config(map={f"spark.{k}": v for k, v in settings.items()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = builder.getOrCreate()
    yield session
    session.stop()
