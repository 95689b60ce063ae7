"""Retakes the dashboard's picture, which shows a solve's time: /usr/bin/python3 -m bench.screenshot build/vbrecon"""

import sys
from pathlib import Path

from bench.daemon import serving

sys.path.append("tests/dashboard")
from browser import Browser  # noqa: E402

PICTURE = "docs/pictures/dashboard.png"
WIDTH, SCALE, MARGIN = 1280, 1.5, 14


def main() -> None:
    page = Browser()
    page.emulate(WIDTH, scale=SCALE)
    with page.driver, serving(Path(sys.argv[1])) as daemon:
        page.driver.get(f"http://{daemon.address}")
        page.click("Image")
        page.find(".frame")
        card = page.find('[aria-label="Estimate"]').rect
        page.emulate(WIDTH, round(card["y"] + card["height"]) + MARGIN, scale=SCALE)
        page.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        page.driver.save_screenshot(PICTURE)
        print(f"{PICTURE} shows a solve of {page.figure('Solve time')}")


if __name__ == "__main__":
    main()
