import threading

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRect, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QMenu, QWidget

from scalecalc.ui.dialogs.naming import NameDialog
from scalecalc.ui.shell.window import Window
from scalecalc.ui.widgets.paragraph import Paragraph


def tap(widget, key, modifiers=Qt.KeyboardModifier.NoModifier):
    """In two calls: within `QTest.keyClick`, the release wipes out an exception from the press."""
    QTest.keyPress(widget, key, modifiers)
    QTest.keyRelease(widget, key, modifiers)


class GpuRows:
    """The Cost tab's table, by a row's name and a column's heading."""

    def __init__(self, user):
        self.user = user

    @property
    def view(self):
        return self.user.find("GPU table")

    @property
    def names(self):
        return [self.view.item(line, 1).text() for line in range(self.view.rowCount())]

    def cell(self, name, heading):
        headings = [
            self.view.horizontalHeaderItem(i).text() for i in range(self.view.columnCount())
        ]
        return self.view.item(self.names.index(name), headings.index(heading))

    def __getitem__(self, place):
        return self.cell(*place).text()

    def column(self, heading):
        return {name: self[name, heading] for name in self.names}

    def click(self, name, heading="GPU"):
        centre = self.view.visualItemRect(self.cell(name, heading)).center()
        QTest.mouseClick(self.view.viewport(), Qt.MouseButton.LeftButton, pos=centre)
        self.user._acted()

    def type(self, name, heading, text):
        self.view.setFocus()
        self.view.setCurrentItem(self.cell(name, heading))
        self.view.editItem(self.cell(name, heading))
        self.go_on_typing(text)

    def go_on_typing(self, text):
        """In the cell that is open."""
        editor = self.view.focusWidget()
        editor.setText(text)
        tap(editor, Qt.Key.Key_Return)
        self.user._acted()


class User:
    """Works the real window by what is on screen, and counts its edits and clicks."""

    def __init__(self, qtbot):
        self.qtbot, self.actions = qtbot, 0
        self.gpus = GpuRows(self)
        self.launch()

    def launch(self):
        self.window = Window()
        self.window.resize(1280, 800)
        self.window.show()
        self.window.activateWindow()
        self.settle()

    def quit(self):
        self.window.close()
        QApplication.clipboard().clear()
        self.window.deleteLater()
        self.settle()

    def restart(self):
        self.quit()
        self.launch()

    @property
    def scenario(self):
        return self.window.workspace.scenario

    @property
    def tab(self):
        return self.window.main_view.tab

    @property
    def notice(self):
        return self.window.main_view.notice.text

    @property
    def sentence(self):
        return self.tab.view.sentence.text

    @property
    def subline(self):
        return self.tab.view.subline.text

    @property
    def remarks(self):
        """The line under the headline, and what the Notes fold says once it is opened."""
        folds = self.tab.view.folds
        folds.buttons["notes"].setChecked(True)
        self.settle()
        notes = [each.text for each in folds.findChildren(Paragraph) if each.isVisible()]
        return "\n".join([self.subline, *notes])

    @property
    def figures(self):
        cards = self.tab.view.cards.cards
        return {card.label.whole_text: card.value.whole_text for card in cards if card.isVisible()}

    @property
    def screen(self):
        return "\n".join(
            label.parent().text if isinstance(label.parent(), Paragraph) else label.text()
            for label in self.window.findChildren(QLabel)
            if label.isVisible()
        )

    @property
    def givens(self):
        fields = self.window.main_view.sidebar.fields.values()
        return {field.accessibleName(): field.text() for field in fields if field.property("given")}

    def settle(self):
        for _ in range(4):
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def find(self, name):
        """The one visible control with this accessible name, or this text on it."""
        (widget,) = (
            widget
            for widget in self.window.findChildren(QWidget)
            if widget.isVisible()
            and not isinstance(widget, QLabel)
            and name
            == (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
        )
        return widget

    def __getitem__(self, name):
        return self.find(name).text()

    def type(self, name, text, enter=True):
        field = self.find(name) if isinstance(name, str) else name
        field.setFocus()
        field.selectAll()
        for character in text:
            press = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, character)
            QApplication.sendEvent(field, press)
        if not text:
            tap(field, Qt.Key.Key_Delete)
        if enter:
            tap(field, Qt.Key.Key_Return)
        self._acted()
        return field

    def press(self, keys):
        self.window.activateWindow()
        self.settle()
        chord = QKeySequence(keys)[0]
        tap(self.window.focusWidget() or self.window, chord.key(), chord.keyboardModifiers())
        self._acted()

    def click(self, name):
        self.find(name).click()
        self._acted()

    def choose(self, name, text):
        box = self.find(name)
        box.showPopup()
        box.hidePopup()
        index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        box.setCurrentIndex(index)
        self._acted(2)

    def show(self, title):
        self.window.main_view.show_tab(title)
        self._acted()
        return self.tab

    def answer_with(self, answer):
        """Make the tab in view give this answer, whatever the scenario."""
        self.tab.answer = lambda: answer
        self.window.workspace.document.refresh()
        self.settle()
        return self.tab.view

    def place_of(self, widget):
        return QRect(widget.mapTo(self.window, QPoint()), widget.size())

    def pick(self, name):
        self.click("Presets")
        picker = QApplication.activePopupWidget()
        picker.search.setText(name)
        tap(picker.search, Qt.Key.Key_Return)
        picker.close()  # if nothing matched
        self._acted()

    def follow(self, label):
        """Click the link with this label, in a notice, a caveat or an error."""
        for paragraph in filter(Paragraph.isVisible, self.window.findChildren(Paragraph)):
            for index, offer in enumerate(paragraph.offers):
                if offer.label == label:
                    paragraph.links.linkActivated.emit(str(index))
                    return self._acted()
        raise LookupError(label)

    def menu(self, *path, of=None):
        entries = self.find(of).menu() if of else self.window.menuBar()
        for text in path:
            if isinstance(entries, QMenu):
                entries.aboutToShow.emit()
            action = next(
                a for a in entries.actions() if a.text().replace("&", "").startswith(text)
            )
            entries = next(
                (m for m in self.window.findChildren(QMenu) if m.menuAction() is action), None
            )
        action.trigger()
        self._acted(len(path) + bool(of))

    def name_it(self, name):
        dialog = next(d for d in self.window.findChildren(NameDialog) if d.isVisible())
        dialog.field.setText(name)
        tap(dialog.field, Qt.Key.Key_Return)
        error = dialog.error.text
        self._acted()
        return error

    def take_idea(self, words):
        """Click the button of the one idea that says this."""
        rows = filter(QWidget.isVisible, self.tab.view.ideas.rows)
        (idea,) = (each for each in rows if words in each.text.text)
        idea.button.click()
        self._acted()

    def open_fold(self, key):
        """Open a fold at the foot of the tab in view."""
        self.tab.view.folds.buttons[key].click()
        self._acted()

    def save_preset(self, name):
        self.click("Save preset")
        return self.name_it(name)

    def give_file(self, path):
        dialog = next(d for d in self.window.findChildren(QFileDialog) if d.isVisible())
        dialog.fileSelected.emit(str(path))
        dialog.close()
        self._acted()

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path)])
        none = Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(
            QDropEvent(
                QPointF(), Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, none
            )
        )
        self._acted()

    def drag(self, widget, start, *moves, after_each=lambda: None):
        left, none = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QTest.mousePress(widget, left, pos=start)
        for move in moves:
            place = QPointF(start + QPoint(*move))
            event = QMouseEvent(
                QEvent.Type.MouseMove,
                place,
                widget.mapToGlobal(place),
                Qt.MouseButton.NoButton,
                left,
                none,
            )
            QApplication.sendEvent(widget, event)
            self.settle()
            after_each()
        QTest.mouseRelease(widget, left, pos=start + QPoint(*moves[-1]))
        self._acted()

    def drag_run(self, chart, *moves, **options):
        start = chart.lay_out().place(chart.plot.run.x, chart.plot.run.y).toPoint()
        self.drag(chart.viewport(), start, *moves, **options)

    def wait_for_fit(self):
        while self.window.workspace.fitter.is_busy:
            threading.Event().wait(0.005)  # Qt's own wait keeps the worker from running
            self.settle()
        self.settle()

    def _acted(self, count=1):
        self.actions += count
        self.settle()


@pytest.fixture
def flat_speed(user):
    """A typed 40% MFU, so that costs can be checked by hand: 6·N·D / (990e12 × 0.4)."""
    user.type("Utilization (MFU)", "40%")


@pytest.fixture
def user(qtbot, qapp):
    qapp.setStyle("Fusion")
    threads = threading.active_count()
    user = User(qtbot)
    yield user
    user.quit()
    assert threading.active_count() == threads
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
