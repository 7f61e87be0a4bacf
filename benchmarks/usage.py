"""What follows a search: the cost of writing report.html, and of using it in Chromium.

A click's time is the CPU time of the page's own thread, until the next frame. Answers come from
another thread, and their time is the CPU time of the page's whole process.
"""

import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import CDPSession, Page, sync_playwright

import distbn
from benchmarks.support import parser, print_table
from tests.browser.support import OFFLINE, WIDE, wait_for_answers

CASES = [("alarm", "learn"), ("andes", "learn"), ("link", "learn"), ("link", "fit")]
CLICKS, EVIDENCE = 10, 3

# In a process of its own, so that the page pays for its imports and templates as in a real run.
FIRST_REPORT = """
import pathlib, sys, time, distbn
name, command, path = sys.argv[1:]
rows = distbn.load(name).sample(5000)
if command == "fit":
    result = distbn.fit(name, rows)
else:
    result = distbn.learn(rows, generations=3, islands=2, workers=1)
start = time.process_time()
pathlib.Path(path).write_text(result._report(), encoding="utf-8")
print(time.process_time() - start)
"""
CLICK = """([selector, share]) => {
  const targets = document.querySelectorAll(selector);
  targets[Math.floor(share * targets.length)].dispatchEvent(new Event("click", { bubbles: true }));
  return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""


def cpu_seconds(session: CDPSession, metric: str) -> float:
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(each["value"] for each in metrics if each["name"] == metric)


def use(page: Page, path: Path) -> list[str]:
    """Opens variables all over the network, and makes the first state of the last few evidence."""
    page.set_default_timeout(600_000)
    page.goto(path.as_uri())
    wait_for_answers(page)
    page.locator(".canvas").scroll_into_view_if_needed()
    session, clicks, answers = page.context.new_cdp_session(page), [], []
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def click(selector: str, share: float) -> None:
        start = cpu_seconds(session, "TaskDuration")
        page.evaluate(CLICK, [selector, share])
        clicks.append(1000 * (cpu_seconds(session, "TaskDuration") - start))

    for number in range(CLICKS):
        click(".node", number / CLICKS)
        if number >= CLICKS - EVIDENCE:
            start = cpu_seconds(session, "ProcessTime")
            click("aside .states button", 0)
            wait_for_answers(page)
            answers.append(cpu_seconds(session, "ProcessTime") - start)
    page.locator("[name=more]").evaluate("(more) => { while (!more.hidden) more.click(); }")
    sampled = page.locator(".cards .note", has_text="by sampling").count()
    exact = page.locator(".cards .note:empty").count()
    figures = statistics.median(clicks), max(clicks)
    return [*(f"{each:.0f}" for each in figures), f"{max(answers):.1f}", str(exact), str(sampled)]


def reports(page: Page, path: Path) -> Iterator[list[object]]:
    for name, command in CASES:
        arguments = [sys.executable, "-c", FIRST_REPORT, name, command, str(path)]
        seconds = float(subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout)
        variables, size = len(distbn.load(name).variables), f"{path.stat().st_size / 1e6:.2f}"
        yield [name, command, variables, f"{seconds:.2f}", size, *use(page, path)]


if __name__ == "__main__":
    parser(__doc__).parse_args()
    header = ["Network", "Command", "Variables", "CPU seconds to write", "MB"]
    header += ["Median click, ms", "Slowest click, ms", "Slowest answer, s", "Exact", "Sampled"]
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        print_table(header, reports(browser.new_page(viewport=WIDE), Path(folder, "report.html")))
