"""A seeded random walk through the real window. SCALECALC_WALKS sets how many are taken."""

import os
import re
from random import Random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QDialog, QLineEdit, QPushButton, QTableView

from scalecalc.library import known_models
from scalecalc.library.user import UserLibrary
from scalecalc.options.examples import examples
from scalecalc.scenario import settings
from scalecalc.ui.tabs import TABS
from scalecalc.ui.tabs.compare import TO_GRID
from scalecalc.ui.tabs.gpu_table import FIRST_RESULT, MOST_ROWS_IN_VIEW, NAME
from scalecalc.ui.widgets.basic import FoldButton
from scalecalc.ui.widgets.controls import DropDown
from scalecalc.ui.widgets.field import SettingField
from scalecalc.ui.widgets.ideas import IdeaRow
from scalecalc.ui.widgets.paragraph import Paragraph
from scalecalc.units.money import currencies

WALKS, STEPS = int(os.environ.get("SCALECALC_WALKS", "6")), 100
# fmt: off
WORDS = [
    "70B", "1.4T", "20", "optimal", "1.95", "2.4", "$10M", "6w", "40%", "0", "-1", "NaN", "1e999",
    "x2", "/1000", "+10%", "671B-A37B", "30-45%", "1", "8", "?", "10k", "1e19", "€2M", "£3", "",
    "¥400", "$21/node", "$2 to $4", "3 months", "auto", "4T", "900", "8 GPUs", "one node", "128k",
]
KEYS = [
    "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+N", "Ctrl+D", "Ctrl+Shift+D", "Ctrl+Shift+C", "Up", "Down",
    "Tab", "Esc",
]
# fmt: on
FAINT = 40  # of 255: a smoothed edge may differ by this much where a repaint's outline cuts it
TABLE_LINKS = ["Delete", "Reset", "Predict all speeds", "Keep in my list"]


class Steps:
    """Each public method is something that a user might do next."""

    def __init__(self, user, random):
        self._user, self._random, self._choose = user, random, random.choice

    def type_anywhere(self):
        self._user.type(self._any(SettingField), self._text(), self._choose([True, False]))

    def type_in_the_tab(self):
        if field := self._any(QLineEdit, self._user.tab.isAncestorOf):
            self._user.type(field, self._text())

    def type_in_the_run(self):
        fields = self._user.window.main_view.sidebar.fields
        self._user.type(fields[self._choose(settings.RUN)], self._text())

    def hold(self):
        self._user.click(f"Hold {self._choose(settings.RUN).label}")

    def press(self):
        self._user.press(self._choose(KEYS))

    def pick(self):
        name = self._choose(known_models.every_model()).name
        self._user.pick(self._choose([name, name, "Mine", self._choose(examples()).question]))

    def save(self):
        if not self._user.window.workspace.document.stale_by:
            assert not self._user.save_preset("Mine")

    def change_currency(self):
        self._user.menu(self._choose(list(currencies().values())).name, of="Currency")

    def type_a_rate(self):
        self._user.menu("Another currency", of="Currency")
        dialog = self._user.type("Rate per US dollar", self._text(), enter=False).window()
        dialog.accept()
        dialog.close()

    def type_in_the_gpu_table(self):
        view, place = self._gpu_table(), self._random.randrange(NAME, FIRST_RESULT)
        line = self._random.randrange(min(view.rowCount(), MOST_ROWS_IN_VIEW))
        view.item(line, place).setText(f"GPU_{self._text()}" if place == NAME else self._text())

    def use_a_link_of_the_gpu_table(self):
        view = self._gpu_table()
        view.setCurrentCell(self._random.randrange(view.rowCount()), NAME)
        self._click(QPushButton, lambda each: each.text() in TABLE_LINKS)

    def add_a_gpu(self):
        self._gpu_table()
        menu = self._user.find("Add a quote").menu()
        menu.aboutToShow.emit()
        self._choose(menu.actions()).trigger()

    def plan_a_ladder(self):
        self._user.show("Fit")
        self._user.window.workspace.fitter.show_ladder(self._choose([True, False]))

    def fill_in_a_grid(self):
        tab = self._user.show("Compare")
        self._click(QPushButton, lambda each: each.text() == TO_GRID)
        if field := self._any(QLineEdit, tab.isAncestorOf):
            self._user.type(field, ", ".join(self._text() for _ in range(self._choose([1, 2, 3]))))

    def click_in_a_table(self):
        if table := self._any(QTableView):
            place = QPoint(self._random.randrange(700), self._random.randrange(120))
            QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def choose(self):
        box = self._any(DropDown)
        box.setCurrentIndex(self._random.randrange(box.count()))

    def show(self):
        self._user.show(self._choose(list(TABS)))

    def fold(self):
        self._click(FoldButton)

    def tick(self):
        self._click(QCheckBox)

    def take_an_idea(self):
        if idea := self._any(IdeaRow):
            idea.button.click()

    def take_an_offer(self):
        if paragraph := self._any(Paragraph, lambda each: each.offers):
            paragraph.links.linkActivated.emit(str(self._random.randrange(len(paragraph.offers))))

    def drag(self):
        if charts := [chart for chart in self._user.tab.view.plots.charts if chart.plot.run]:
            move = self._random.randint(-600, 600), self._random.randint(-400, 400)
            self._user.drag_run(self._choose(charts), move)

    def _text(self):
        number = f"{self._random.randint(1, 99)}e{self._random.randint(-6, 33)}"
        return self._choose([self._choose(WORDS), self._choose(WORDS), number])

    def _any(self, kind, where=lambda widget: True):
        widgets = self._user.window.findChildren(kind)
        found = [each for each in widgets if each.isVisible() and each.isEnabled() and where(each)]
        return self._choose(found) if found else None

    def _click(self, *which):
        if button := self._any(*which):
            button.click()
            self._user.settle()

    def _gpu_table(self):
        self._user.show("Cost")
        self._user.gpus.view.scrollToTop()
        self._user.settle()
        return self._user.gpus.view


def levels(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint8).astype(np.int16)


def check_the_screen(user):
    user.settle()
    for dialog in filter(QDialog.isVisible, user.window.findChildren(QDialog)):
        dialog.accept()  # a link may have asked for a name
    user.wait_for_fit()
    ours = re.sub("“.*?”", "", user.screen)  # what is quoted was typed
    assert not re.findall(r".*\b(?:nan|inf|None)\b.*", ours)
    scenario, fields = user.scenario, user.window.main_view.sidebar.fields.values()
    shown = {each.setting.label: each.text() for each in fields if not each.isModified()}
    if not (scenario.cluster.mfu_range or scenario.cluster.price_range):
        for label, value in user.figures.items():
            in_sidebar = shown.get("Cost" if label == "Training cost" else label)
            assert not in_sidebar or value == in_sidebar, label
    if not (scenario.table_is_borrowed or user.window.workspace.document.in_gesture):
        assert set(UserLibrary().gpus.rows()) == set(scenario.rows)
    assert user.sentence == user.tab.answer().sentence


@pytest.mark.parametrize("seed", range(WALKS))
def test_no_step_raises_shows_nan_or_leaves_two_views_disagreeing(user, seed):
    random = Random(seed)
    steps, names = Steps(user, random), [name for name in vars(Steps) if not name.startswith("_")]
    if seed % 2:
        user.show("Fit").open_example()
    for name in random.choices(names, k=STEPS):
        print(name)
        getattr(steps, name)()
        check_the_screen(user)


@pytest.mark.parametrize("seed", range(WALKS // 2))
def test_no_step_leaves_stale_pixels(user, seed):
    """Only what changes is repainted, so the screen must still equal a painting made afresh."""
    random, window = Random(seed), user.window
    steps, names = Steps(user, random), [name for name in vars(Steps) if not name.startswith("_")]
    for name in random.choices(names, k=STEPS):
        getattr(steps, name)()
        check_the_screen(user)
        user.settle()
        QApplication.sendPostedEvents()  # a cursor may just have blinked
        on_screen, afresh = window.screen().grabWindow(window.winId()), window.grab()
        assert abs(levels(on_screen) - levels(afresh)).max() < FAINT, name
