"""The page and its print styles in Firefox, driven over WebDriver BiDi."""

import base64
import io
import json
import re
import shutil
import subprocess
from contextlib import closing

import pypdf
import pytest
import websocket
from samples import DATA, need

import clfreport

pytestmark = pytest.mark.xdist_group("browser")
OFFLINE = {"network.proxy.type": 1, "network.dns.disabled": True, "network.captive-portal-service.enabled": False}


@pytest.fixture
def firefox(tmp_path):
    program = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    (tmp_path / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in OFFLINE.items()))
    command = [program, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with closing(websocket.create_connection(f"{address}/session", 90, suppress_origin=True)) as socket:

                def call(method, **params):
                    socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                    return json.loads(socket.recv())["result"]

                call("session.new", capabilities={})
                yield call
        finally:
            process.terminate()


def test_it_fits_a_phone_and_prints_with_its_folds_open(firefox):
    address = clfreport.evaluate(DATA / "fraud.csv").report().save().absolute().as_uri()
    tab = firefox("browsingContext.create", type="tab")["context"]
    firefox("browsingContext.setViewport", context=tab, viewport={"width": 360, "height": 800})
    firefox("browsingContext.navigate", context=tab, url=address, wait="complete")

    def value(expression):
        return firefox("script.evaluate", expression=expression, target={"context": tab}, awaitPromise=False)["result"][
            "value"
        ]

    assert value("document.documentElement.scrollWidth <= innerWidth")
    assert value("document.querySelector('figure img').width") >= 345
    assert value("document.querySelector('.clf-slider').checkVisibility()")
    printed = pypdf.PdfReader(io.BytesIO(base64.b64decode(firefox("browsingContext.print", context=tab)["data"])))
    text = " ".join(" ".join(page.extract_text() for page in printed.pages).split())
    assert "SHA-256" in text and "Lift over random" in text.replace("ﬅ", "ft") and "Try another threshold" not in text
    assert value("document.querySelectorAll('details[open]').length") == 0
