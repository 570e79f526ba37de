"""Take the picture of the playground that the READMEs show: python examples/playground_picture.py [FILE.png]

It needs Playwright, and Chromium on the PATH.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import rosenblatt

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs" / "images" / "playground.png"
lesson = "#points=3,3,1;4,3,1;1,1,-1;1.5,3.5,1;3,0.5,-1;0,2,-1;4.5,1.5,1&step=44&lang=en"

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    file = Path(folder, "playground.html")
    rosenblatt.playground(file)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
    page.goto(file.as_uri() + lesson)
    page.screenshot(path=path, clip={"x": 0, "y": 0, "width": 1280, "height": 760})
