import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QLabel,
    QLineEdit,
    QPushButton,
    QStyle,
    QStyleOptionFrame,
)

from scalecalc.library.session import ZOOMS
from scalecalc.ui.tabs import TABS
from scalecalc.ui.widgets.basic import STRETCH, flow, holding
from tests.ui.test_answer_view import Disturbances

LOOKS = [*((zoom, "light") for zoom in ZOOMS), (1.0, "dark"), (1.5, "dark")]


def text_fits(field):
    option = QStyleOptionFrame()
    field.initStyleOption(option)
    room = field.style().subElementRect(QStyle.SubElement.SE_LineEditContents, option, field)
    room = room.marginsRemoved(field.textMargins())
    return field.fontMetrics().horizontalAdvance(field.text()) + 4 <= room.width()


@pytest.mark.parametrize("width", [700, 1366])
@pytest.mark.parametrize(("zoom", "theme"), LOOKS)
def test_nothing_is_clipped_at_any_zoom(user, width, zoom, theme):
    user.window.set_look(zoom=zoom, theme=theme)
    user.window.resize(width, 768)
    user.settle()
    user.click("Pin to compare")
    user.type("Parameters", "1.04T-A32.6B")
    user.type("Price per GPU-hour", "€2 to €4")
    sidebar = user.window.main_view.sidebar
    assert sidebar.widget().width() <= sidebar.viewport().width()
    assert sidebar.currency.width() >= sidebar.currency.sizeHint().width()
    assert [field.text() for field in sidebar.fields.values() if not text_fits(field)] == []
    for title in TABS:
        tab = user.show(title)
        assert tab.widget().width() <= tab.viewport().width(), title
        assert tab.viewport().height() > 250, title
        for label in filter(QLabel.isVisible, user.window.findChildren(QLabel)):
            if not label.wordWrap():
                needed = label.fontMetrics().horizontalAdvance(label.text())
                assert needed <= label.width(), label.text()
            elif label.text():
                assert label.heightForWidth(label.width()) <= label.height(), label.text()
    for button in filter(
        QPushButton.isVisible, user.window.main_view.toolbar.findChildren(QPushButton)
    ):
        assert user.window.rect().contains(user.place_of(button))
    assert user.window.size().toTuple() == (width, 768)


@pytest.mark.parametrize(("width", "zoom"), [(1366, 1.0), (700, 1.0), (700, 1.5)])
def test_a_fields_error_floats_beside_it_and_moves_no_field(user, width, zoom):
    user.window.set_look(zoom=zoom)
    user.window.resize(width, 768)
    user.settle()
    user.type("Parameters", "9B")
    fields = [field for field in user.window.findChildren(QLineEdit) if field.isVisible()]
    before = list(map(user.place_of, fields))
    field = user.type("Parameters", "many")
    assert list(map(user.place_of, fields)) == before
    error, beside = user.place_of(field.error), user.place_of(field)
    assert field.error.visibleRegion().boundingRect() == field.error.rect()
    assert not error.intersects(beside)
    assert error.intersects(beside.adjusted(-20, -20, 20, 20))


def test_an_errors_link_is_reached_from_its_field_by_tab(user):
    field = user.type("Parameters", "70")
    wanted = field.error.offers[0].edit(user.scenario).scenario
    user.press("Tab")
    user.press("Return")
    assert not field.error.isVisible()
    assert user.scenario == wanted


def test_an_error_goes_and_comes_with_its_field(user):
    user.show("Overtraining")
    field = user.type("Tokens served", "many")
    user.show("Loss")
    assert not field.error.isVisible()
    user.show("Overtraining")
    assert field.error.isVisible()
    user.window.set_look(theme="dark")
    user.settle()
    assert "many" not in user.screen


@pytest.mark.parametrize("title", ["Summary", "Loss", "Allocation", "Cost", "Overtraining"])
def test_an_edit_causes_no_layout_and_no_restyling(user, title):
    user.window.resize(1600, 900)  # or a longer sentence could take smaller type
    user.show(title)
    for cost in ("$2.1M", "$2.2M"):  # the first puts the notice and the fields into their state
        user.type("Cost", cost)
    QApplication.instance().installEventFilter(watcher := Disturbances())
    user.press("Up")
    QApplication.instance().removeEventFilter(watcher)
    assert user["Cost"] == "$3M"
    assert watcher.seen == []


def test_a_flow_wraps_and_gives_its_spare_room_to_what_expands(qtbot):
    buttons = [QPushButton() for _ in range(3)]
    for button in buttons:
        button.setFixedSize(100, 20)
    qtbot.addWidget(holder := holding(flow(buttons[0], STRETCH, *buttons[1:], spacing=10)))
    holder.show()
    holder.resize(400, 20)
    qtbot.waitUntil(lambda: [button.x() for button in buttons] == [0, 190, 300])
    holder.resize(250, 45)
    places = [(0, 0), (150, 0), (0, 25)]
    qtbot.waitUntil(lambda: [button.pos().toTuple() for button in buttons] == places)
    assert holder.heightForWidth(250) == 45


@pytest.mark.parametrize("title", TABS)
def test_tab_and_shift_tab_reach_the_same_controls(user, title):
    user.show(title)

    def reached(key):
        user.find("Parameters").setFocus()
        seen = []
        while not seen or seen[-1] is not user.find("Parameters"):
            user.press(key)
            seen.append(user.window.focusWidget())
            assert len(seen) < 100
        return set(seen)

    forwards = reached("Tab")
    assert forwards >= {user.find(name) for name in ("Presets", "Export", "Tabs", "Loss")}
    assert forwards == reached("Shift+Tab")


def test_a_click_on_a_fields_border_enters_it(user):
    field = user.find("Tokens")
    place = field.box.mapTo(user.window, QPoint(1, field.box.height() // 2))
    QTest.mouseClick(user.window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    assert field.hasFocus()


def test_a_field_out_of_sight_waits_and_then_catches_up(user):
    user.show("Overtraining")
    user.type("Must fit in", "30B")
    unseen = user.find("Must fit in")
    user.show("Allocation")
    user.type("Must fit in", "20B")
    assert unseen.text() == "30B"
    user.show("Overtraining")
    assert unseen.text() == "20B"
    user.window.workspace.document.undo()
    user.settle()
    assert unseen.text() == "30B"


def test_a_mistake_left_in_a_hidden_field_goes_with_the_next_edit(user):
    user.show("Overtraining")
    user.type("Must fit in", "lots", enter=False)
    mistaken = user.find("Must fit in")
    user.show("Loss")
    user.type("Tokens", "3T")
    user.show("Overtraining")
    assert (mistaken.text(), mistaken.error.isVisible(), mistaken.property("bad")) == (
        "",
        False,
        False,
    )
    assert not user.window.workspace.document.is_marked_stale


def test_a_field_widens_with_the_keystroke_that_lengthens_its_text(user):
    user.window.resize(700, 768)
    user.type("Tokens", "300", enter=False)
    duration = user.find("Duration")
    for key in ("B", "Backspace", "k", "Backspace", "T", "Backspace", "M"):
        user.press(key)
        assert text_fits(duration), duration.text()
