"""Times the frozen app against the source, in turns. Exit status is 1 if it is too much slower."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from driver import App

MOST_RATIO = 1.2
ROUNDS = 15


def until_the_window_shows(app: App) -> float:
    app.forget()
    # xprop prints a line each time another window becomes the active one.
    spy = "xprop", "-root", "-spy", "_NET_ACTIVE_WINDOW"
    with subprocess.Popen(spy, stdout=subprocess.PIPE, text=True) as watcher:
        assert watcher.stdout
        watcher.stdout.readline()
        start = time.perf_counter()
        with app.opened() as window:
            next(line for line in watcher.stdout if not line.endswith("0x0\n"))
            seconds = time.perf_counter() - start
            window.wait_for_focus()
            window.quit()
        watcher.terminate()
    return seconds


def until_plan_answers(app: App) -> float:
    start = time.perf_counter()
    app.run("plan", "--params", "70B", "--tokens", "15T")
    return time.perf_counter() - start


def main(program: str) -> int:
    commands = [str(Path(program).absolute())], [sys.executable, "-m", "scalecalc"]
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        apps = [App(command, command, Path(folder)) for command in commands]
        for measure in (until_the_window_shows, until_plan_answers):
            rounds = [[measure(app) for app in apps] for _ in range(ROUNDS)]
            frozen, source = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(frozen / source)
            name = measure.__name__.replace("_", " ")
            print(f"{name}: frozen {frozen:.3f} s, source {source:.3f} s, {ratios[-1]:.2f}×")
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
