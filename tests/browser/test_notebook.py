"""The page and results in a real JupyterLab, on loopback, under a path such as JupyterHub gives."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

JUPYTER_TOKEN, TOKEN = "jupyter-token-for-this-test", "a-token-made-for-these-tests"
CELL = f"""
import pandas as pd, paribus
table = pd.DataFrame({{"a": range(100), "b": [1, 2] * 50}})
explainer = paribus.Explainer(lambda rows: rows["a"] + 0.5, table, table["a"], reference="held-out")
server = paribus.dashboard(explainer, height=500, token={TOKEN!r})
explainer.profile(table.iloc[3])
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory, launch, free_port):
    """The address of a notebook that holds the cell."""
    home, port = tmp_path_factory.mktemp("jupyter"), free_port()
    cell = {
        "cell_type": "code",
        "id": "a",
        "source": CELL,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    (home / "review.ipynb").write_text(json.dumps(notebook))
    options = [
        *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1", f"--port={port}"),
        "--ServerApp.base_url=/user/ann/",
        f"--IdentityProvider.token={JUPYTER_TOKEN}",
        # These would make Jupyter look things up on the internet.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {name: str(home / name) for name in folders}
    command = [sys.executable, "-m", "jupyterlab", *options]
    launch(command, port, environment, cwd=home, stderr=subprocess.DEVNULL)
    return f"http://localhost:{port}/user/ann/doc/tree/review.ipynb?token={JUPYTER_TOKEN}"


def test_the_page_and_a_result_show_in_a_cell(browser, lab):
    page = browser.new_page(viewport={"width": 1440, "height": 1400})
    page.set_default_timeout(90_000)
    # As with a remote kernel, the browser can't reach the kernel's own address.
    kernel_machine = re.compile(r"^http://127\.0\.0\.1:")
    page.route(kernel_machine, lambda route: route.abort())
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    page.locator(".jp-Cell .cm-content").click()
    page.keyboard.press("Control+Enter")

    def step_to_the_next_row():
        frame = page.frame_locator("iframe[title=Paribus]")
        frame.locator("#profiles .main-svg").first.wait_for()
        frame.get_by_label("Next row").click()
        expect(frame.locator("#prediction .figure")).to_have_attribute("data-value", "1.5", timeout=60_000)
        return page.locator("iframe[title=Paribus]").get_attribute("src")

    assert step_to_the_next_row().startswith("/user/ann/proxy/")
    page.locator(".jp-OutputArea .js-plotly-plot .scatterlayer").first.wait_for()
    assert page.locator(".jp-OutputArea details td").count() > 100

    # As with a local kernel: localhost and 127.0.0.1 are different sites, so the frame gets no cookie.
    page.unroute(kernel_machine)
    page.locator(".jp-Cell .cm-content").click()
    with page.expect_event("framedetached"):
        page.keyboard.press("Control+Enter")
    assert step_to_the_next_row().startswith("http://127.0.0.1:")
    page.close()
