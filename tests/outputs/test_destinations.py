"""URLs, Markdown summaries, and endings that name another format."""

import json
import subprocess
import sys
import uuid
from pathlib import Path

import fsspec
import mistune
import numpy as np
import pytest
from samples import TEMPLATE, binary, result, soup

import clfreport
from clfreport.cli import main
from clfreport.data import urls

SECRET = "s3cr/et"


@pytest.fixture
def memory(frame):
    root = f"memory://{uuid.uuid4().hex}"
    fsspec.filesystem("memory").pipe(f"{root}/p.csv", frame.to_csv(index=False).encode())
    return root


@pytest.fixture
def bucket(monkeypatch):
    """A bucket of a stand-in for S3, on loopback. Its made-up keys keep the client from looking for others."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "DEFAULT_REGION": "us-east-1"}
    settings |= {"ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}", "EC2_METADATA_DISABLED": "true"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    fsspec.filesystem("s3").mkdir("runs")
    yield "s3://runs"
    server.stop()


def read(url):
    with fsspec.open(url, "r", encoding="utf-8") as file:
        return file.read()


def test_memory_urls_in_and_out(memory, frame):
    assert main([f"{memory}/p.csv", "-o", f"{memory}/r.html", "--json", f"{memory}/m.json"]) == 0
    assert json.loads(read(f"{memory}/m.json")) == result(frame) and "Model report: p.csv" in read(f"{memory}/r.html")
    assert list(Path().iterdir()) == []
    evaluation = clfreport.evaluate(f"{memory}/p.csv", baseline=f"{memory}/m.json")
    assert evaluation.to_dict()["change"]["metrics"]["roc_auc"]["value"] == 0 and len(evaluation.mistakes(2)) == 2
    for name in ("p.csv", "m.json"):
        with pytest.raises(clfreport.InputError):
            evaluation.report().save("r.html", f"{memory}/{name}")
    assert json.loads(read(f"{memory}/m.json")) == result(frame)


def test_s3_through_the_api_and_papermill(bucket, frame):
    for part in (0, 1):
        frame[part::2].to_parquet(f"{bucket}/scored/half={part}/part.parquet")
    assert result(f"{bucket}/scored")["models"][0]["confusion"] == result(frame)["models"][0]["confusion"]
    paths = {"predictions_path": f"{bucket}/scored", "html_path": f"{bucket}/r.md", "json_path": f"{bucket}/m.json"}
    flags = [word for pair in paths.items() for word in ("-p", *pair)]
    subprocess.run(["papermill", TEMPLATE, "run.ipynb", *flags], check=True, capture_output=True)
    assert json.loads(read(f"{bucket}/m.json"))["n"] == 300 and read(f"{bucket}/r.md").startswith("# Model report")
    with pytest.raises(clfreport.InputError, match="no such file"):
        clfreport.evaluate(f"{bucket}/gone.csv")


def test_credentials_reach_no_page_json_or_message(frame, capsys):
    root = f"memory://user:{SECRET}@host"
    for name in ("p.csv", "old.csv"):
        fsspec.filesystem("memory").pipe(f"{root}/{name}?sig={SECRET}", frame.to_csv(index=False).encode())
    source, old = (f"{root}/{name}?sig={SECRET}" for name in ("p.csv", "old.csv"))
    assert main([source, "--baseline", old, "-o", "r.html", "-o", f"{root}/r.md", "--json", "m.json"]) == 0
    for flags in (
        [f"{root}/gone.csv"],
        [source, "-o", f"{root}/r.pdf"],
        [f"nope://u:{SECRET}@h/p"],
        [source, f"--outptu={root}"],
    ):
        assert main(flags) == 2
    told = "".join([*capsys.readouterr(), Path("r.html").read_text(), Path("m.json").read_text(), read(f"{root}/r.md")])
    assert "s3cr" not in told and "memory://host/gone.csv" in told


@pytest.mark.parametrize("start", ["u:a/b?c#d@", "u:a@b@", "token@", ""])
def test_a_url_is_shown_without_its_user_or_its_query(start):
    assert urls.shown(f"s3://{start}host:9000/a@b/p.csv?to=x@y&sig=z") == "s3://host:9000/a@b/p.csv"


def test_a_missing_back_end_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    with pytest.raises(clfreport.InputError, match="install the package gcsfs"):
        clfreport.evaluate("gs://bucket/p.csv")


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["-o", "r.pdf"], "print the page"), (["-o", "r.DOCX"], ".html or .md"), (["--json", "m.yaml"], ".json")],
)
def test_an_ending_of_another_format_is_refused(csv, capsys, flags, words):
    assert main([str(csv), *flags]) == 2
    assert words in capsys.readouterr().err and list(Path().iterdir()) == [csv]


def test_the_summary_has_the_first_screen_and_the_main_tables_and_names_stay_text():
    names = ["<b>x</b> | *y*", "[a](b) `c` @team #12 www.example.org"]
    table = binary(600).drop(columns="y_pred").assign(other=lambda t: t.y_score**2, site=np.tile(names, 300))
    table = table.rename(columns={"y_score": names[0], "other": names[1]})
    evaluation = clfreport.evaluate(
        table, score=names, baseline=names[0], by="site", require="recall>0.99", title="1. _t_"
    )
    text = evaluation.report().save("summary.md").read_text(encoding="utf-8")
    page = soup(mistune.create_markdown(escape=False, plugins=["table", "url", "strikethrough"])(text))
    shown = page.get_text().replace("\u2060", "")
    assert not page.select("a, b, em, code, img") and "@team" not in text and page.h1.text == "1. _t_"
    assert evaluation.summary().content.lead in shown and "Fail: recall>0.99" in shown
    assert [heading.text for heading in page.select("h2")] == ["What changed?", "Metrics", "Where does it fail?"]
    assert len(page.select("table")) == 4 and "b>x</b" in shown
