"""From a keystroke, slider step or drag to the painted frame, against matplotlib.

python -m benchmarks.frames

The screen must hold the window at double density: 2560 × 1600.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

import scalecalc
from benchmarks.baseline import redraw_times
from scalecalc.scenario import edits, settings
from scalecalc.scenario.change import Change
from scalecalc.scenario.pins import pin
from scalecalc.ui.charts.chart import Chart
from scalecalc.ui.shell.window import Window
from scalecalc.ui.tabs import TABS

STEPS = 60
ROUNDS = 5  # each through all the tabs, so that a busy spell spoils only one of any row's
CHANCE = random.Random(1)
TARGETS = {1: 10, 2: 8}  # times faster than matplotlib, by the screen's density
EVERY_OPTION = {
    "total_params": "700B",
    "law": "moe-8",
    "unique_tokens": "1T",
    "precision": "fp8",
    "mfu": "15 to 25%",
    "price": "2 to 4",
    "multiplier": 3,
    "requests": "20M",
    "serve_gpu": "H200",
    "serve_gpus": 8,
}


def open_window():
    os.environ["SCALECALC_HOME"] = tempfile.mkdtemp()
    (QApplication.instance() or QApplication([])).setStyle("Fusion")
    window = Window()
    window.resize(1280, 800)
    window.show()
    window.activateWindow()
    QTest.qWaitForWindowExposed(window)
    return window


def paint():
    """The edit's refresh, any new layout, and then the paint."""
    for _ in range(3):
        QApplication.processEvents()


def set_up(window, title, pins=0, **options):
    scenario = scalecalc.plan(params="41B", tokens="2.3T", **options).scenario
    for size in (9e9, 23e9, 110e9)[:pins]:
        other = edits.use_run(scenario, scenario.run._replace(params=size)).scenario
        scenario = edits.use_run(pin(other).scenario, scenario.run).scenario
    window.workspace.document.apply(lambda _: Change(scenario))
    tab = window.main_view.show_tab(title)
    if title == "Fit" and not tab.fitter.sheet:
        tab.open_example()
        while tab.fitter.is_busy:
            time.sleep(0.01)
            paint()
    paint()
    return tab


def charts_of(tab):
    return [chart for chart in tab.findChildren(Chart) if chart.isVisible()]


def keystrokes(window, tab):
    """Each retypes the first digit of the tokens. The rest is new too, so no answer is cached."""
    field = window.main_view.sidebar.fields[settings.TOKENS]
    field.setFocus()
    while True:
        field.setSelection(2, len(field.text()) - 3)
        QTest.keyClicks(field, str(CHANCE.randrange(10, 100)))
        paint()
        field.setSelection(0, 1)
        digit = CHANCE.choice([d for d in "123456789" if d != field.text()[0]])
        yield lambda digit=digit: QTest.keyClick(field, digit)


def slider_steps(window, tab):
    if slider := tab.findChild(QSlider):
        slider.setSliderDown(True)
        try:
            while True:
                yield lambda: slider.setValue(slider.value() + 1)
        finally:
            slider.setSliderDown(False)


def drags(window, tab):
    chart = next((chart for chart in charts_of(tab) if chart.plot.drag and chart.plot.run), None)
    if not chart:
        return
    place = chart.lay_out().place(chart.plot.run.x, chart.plot.run.y)

    def send(kind):
        left = Qt.MouseButton.LeftButton
        event = QMouseEvent(
            kind, place, chart.mapToGlobal(place), left, left, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(chart.viewport(), event)

    send(QEvent.Type.MouseButtonPress)
    try:
        for step in range(10**6):
            place += QPointF(2 if step // 20 % 2 == 0 else -2, 0)
            yield lambda: send(QEvent.Type.MouseMove)
    finally:
        send(QEvent.Type.MouseButtonRelease)


def measure(window, tab, gesture):
    """The median seconds of a step, and the plots that each step drew."""
    seconds, frames, steps = [], [], gesture(window, tab)
    for _, step in zip(range(STEPS), steps, strict=False):
        before, start = window.workspace.scenario, time.perf_counter()
        step()
        paint()
        if window.workspace.scenario != before:
            seconds.append(time.perf_counter() - start)
            frames.append([chart.as_seen() for chart in charts_of(tab)])
    steps.close()
    return seconds and statistics.median(seconds), frames


def race(window, title, gesture):
    """Our seconds for a frame, and matplotlib's for a sample of the same frames."""
    tab = set_up(window, title.replace("Map", "Allocation"), pins=3, total_params="330B")
    if title == "Map":
        tab.as_map.setChecked(True)
        paint()
    ours, frames = measure(window, tab, gesture)
    return any(frames) and (ours, statistics.median(redraw_times(charts_of(tab), frames[::ROUNDS])))


def against_matplotlib(window):
    """Every gesture on every tab, for a mixture of experts at its predicted speed, with 3 pins."""
    density = round(window.devicePixelRatioF())
    gestures = {"keystroke": keystrokes, "slider": slider_steps, "drag": drags}
    results = {row: [] for row in product((*TABS, "Map"), gestures)}
    for _ in range(ROUNDS):
        for (title, name), rounds in results.items():
            rounds.append(race(window, title, gestures[name]))
        window.main_view.show_tab("Allocation").as_map.setChecked(False)
    for (title, name), rounds in results.items():
        if all(rounds):  # not every tab has a slider, a plot, or a run to drag
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            what = f"{title}, {name}, at {density}× density: against matplotlib"
            yield what, ours, theirs, 1 / TARGETS.get(density, TARGETS[2])


def at_double_density():
    """Qt reads the density as it starts, so this takes a process of its own."""
    command = [sys.executable, "-m", "benchmarks.frames", "--json"]
    dense = os.environ | {"QT_SCALE_FACTOR": "2"}
    return json.loads(subprocess.run(command, env=dense, stdout=subprocess.PIPE, check=True).stdout)


def rows():
    """What, our seconds, the baseline's, and the most that ours may be of it."""
    yield from at_double_density()
    window = open_window()
    yield from against_matplotlib(window)
    for title in ("Loss", "Allocation", "Overtraining", "Abilities"):
        pairs = [
            [
                measure(window, set_up(window, title, **options), slider_steps)[0]
                for options in (EVERY_OPTION, {})
            ]
            for _ in range(3)
        ]
        on, off = map(statistics.median, zip(*pairs, strict=True))
        yield f"{title}, slider with every option on: against none", on, off, 1.5
    window.close()


if __name__ == "__main__":
    from benchmarks.speed import report

    if "--json" in sys.argv:
        print(json.dumps(list(against_matplotlib(window := open_window()))))
        window.close()
    else:
        report(rows())
