"""The README's picture."""

import os
import sys
import tempfile

from playwright.sync_api import sync_playwright

from garrison.monitor.demo.story import BUSIEST_S
from tests.support.browser import launch
from tests.support.canvas import Canvas
from tests.support.demo import DemoServer


def main(path):
    with DemoServer(BUSIEST_S) as server, sync_playwright() as playwright:
        canvas = Canvas(launch(playwright).new_page(viewport={"width": 1440, "height": 840}, device_scale_factor=2))
        canvas.tab.goto(server.link)
        canvas.word("Contested")
        canvas.tab.screenshot(path=path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        main(sys.argv[1])
