from functools import partial
from itertools import product

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QRect
from PySide6.QtWidgets import QApplication, QLayout

from scalecalc.answers.answer import Answer, Caveat, Figure, Fold, Idea, Table
from scalecalc.scenario import serving_settings, settings
from scalecalc.scenario.change import Offer
from scalecalc.ui.widgets.field import SettingField
from scalecalc.ui.widgets.paragraph import Paragraph

FIGURES = tuple(Figure(f"f{n}", f"Figure {n}", f"${n}M", "a note") for n in range(5))
TABLE = Table(("Size", "Cost"), (("7B", "$1M"), ("13B", "$2M")))
PLAIN = Answer("Short.", figures=FIGURES[:4], table=TABLE)


def resize_to(size, label="Use it"):
    return Offer(label, lambda scenario: settings.PARAMS.enter(scenario, size))


def test_one_remark_stands_under_the_headline_and_the_rest_are_counted_in_a_fold(user):
    caveats = (Caveat("Second."), Caveat("Urgent.", (resize_to("9B", "Mend <it>"),), warning=True))
    view = user.answer_with(Answer("Headline.", "Detail.", caveats))
    assert user.subline == "Check: Urgent."
    assert view.subline.label.palette().windowText().color() == user.window.workspace.theme["alert"]
    assert "Detail." not in user.screen
    user.click("Notes (2)")
    assert "Detail.\nSecond." in user.screen
    user.follow("Mend <it>")
    assert user["Parameters"] == "9B"
    user.answer_with(Answer("Headline.", "Detail."))
    assert not view.folds.drawer.isVisible()
    assert not view.folds.buttons["notes"].isVisible()


def test_at_most_four_cards_show_and_they_wrap_in_a_narrow_window(user):
    cards = user.answer_with(Answer(figures=FIGURES)).cards.cards
    assert list(user.figures.values()) == ["$0M", "$1M", "$2M", "$3M"]
    assert len({card.y() for card in cards}) == 1
    user.window.resize(700, 768)
    user.settle()
    assert len({card.y() for card in cards}) == len({card.x() for card in cards}) == 2


def test_an_ideas_button_makes_it_the_run(user):
    user.answer_with(Answer(ideas=(Idea("Go small.", resize_to("9B")),)))
    ideas = Idea("Go large.", resize_to("90B")), Idea("Or larger.", resize_to("99B", "Use more"))
    user.answer_with(Answer(ideas=ideas))
    assert "WORTH CONSIDERING\nGo large.\nOr larger." in user.screen
    user.click("Use it")
    assert user["Parameters"] == "90B"
    user.answer_with(Answer())
    assert "WORTH" not in user.screen


def test_a_fold_stays_open_while_its_title_contents_and_settings_change(user):
    first = Fold(
        "key", "Before", partial(Answer, lines=("Old.",)), settings=(serving_settings.SERVED,)
    )
    user.answer_with(Answer(folds=(first,)))
    user.click("Before")
    second = Fold(
        "key", "R&D", partial(Answer, table=TABLE), settings=(serving_settings.MAX_PARAMS,)
    )
    folds = user.answer_with(Answer(folds=(second,))).folds
    assert user.find("R&&D").isChecked()
    assert "Old." not in user.screen
    assert user.find("Table").model().rowCount() == 2
    fields = [field.setting for field in folds.findChildren(SettingField) if field.isVisible()]
    assert fields == [serving_settings.MAX_PARAMS]


@pytest.mark.parametrize("width", [700, 1366])
def test_longer_words_and_new_notes_move_nothing(user, width):
    user.window.resize(width, 768)
    view = user.answer_with(PLAIN)
    parts = view.cards, view.table, view.folds, user.find("Parameters")
    before = list(map(user.place_of, parts))
    long = "A much longer sentence, of many words. " * 20
    user.window.workspace.document.say(long)
    caveats = (Caveat(long, (resize_to("9B", "Way out"),), warning=True), Caveat("Another."))
    user.answer_with(replace(PLAIN, sentence=long, caveats=caveats))
    assert list(map(user.place_of, parts)) == before
    assert "Way\N{NO-BREAK SPACE}out" in view.subline.links.text()
    for paragraph in (view.sentence, view.subline, user.window.main_view.notice):
        assert paragraph.label.heightForWidth(paragraph.width()) <= paragraph.height()
        assert long in paragraph.label.toolTip()


@pytest.mark.parametrize("width", [700, 1366])
def test_opening_a_long_fold_keeps_the_answer_in_view(user, width):
    user.window.resize(width, 768)
    fold = Fold("long", "Long", partial(Answer, lines=("A line.",) * 80))
    view = user.answer_with(replace(PLAIN, folds=(fold,)))
    title = user.place_of(user.find("Long"))
    user.click("Long")
    assert user.place_of(user.find("Long")) == title
    for part in (view.heading, view.cards):
        assert user.place_of(user.tab.viewport()).contains(user.place_of(part))
    assert user.place_of(user.tab).contains(user.place_of(view.folds.drawer))
    assert user.place_of(view.cards).bottom() < user.place_of(view.folds.drawer).top()
    assert view.folds.drawer.height() > 150


class Disturbances(QObject):
    """Records each layout of a widget, and each restyling."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def eventFilter(self, watched, event):
        kinds = QEvent.Type
        laid_out = event.type() == kinds.LayoutRequest and watched.findChild(QLayout)
        if laid_out or event.type() in (kinds.StyleChange, kinds.FontChange, kinds.PaletteChange):
            self.seen.append((watched, event.type()))
        return False


def test_new_figures_cause_no_layout_and_no_restyling(user):
    def answer(n):
        return Answer(
            f"It costs ${n}M.",
            caveats=(Caveat(f"Or ${n}k.", (resize_to("9B"),)), Caveat(f"Note {n}.")),
            figures=(Figure("cost", "Cost", f"${n}M", f"up to ${n + 1}M"),),
            table=Table(("Size", "Cost"), (("7B", f"${n}M"),)),
            ideas=(Idea(f"Save ${n}k.", resize_to("9B")),),
            lines=(f"Line {n}.",),
        )

    user.answer_with(answer(1))
    user.settle()  # the first layout takes several passes
    QApplication.instance().installEventFilter(watcher := Disturbances())
    user.answer_with(answer(2))
    QApplication.instance().removeEventFilter(watcher)
    assert user.figures == {"Cost": "$2M"}
    assert watcher.seen == []


def is_blank(widget, area):
    image = widget.grab(area.adjusted(0, 2, 0, 0)).toImage()  # below the tails of the line above
    return len({image.pixel(*at) for at in product(*map(range, image.size().toTuple()))}) == 1


@pytest.mark.parametrize("repeats", [1, 3, 4, 5, 8])
@pytest.mark.parametrize("start", ["Some", "مشروع"])
@pytest.mark.parametrize("ways", [["Out", "Another"], ["A way out, of some length"] * 3 + ["Last"]])
def test_links_follow_their_text_and_never_cover_it(user, repeats, start, ways):
    text = " ".join([f"{start} 1,141 words"] * repeats)
    offers = tuple(resize_to("9B", way) for way in ways)
    user.window.resize(800, 768)
    view = user.answer_with(Answer("Headline.", caveats=(Caveat("First."), Caveat(text, offers))))
    user.click("Notes (1)")
    (paragraph,) = (each for each in view.folds.findChildren(Paragraph) if each.offers)
    links = paragraph.links
    assert paragraph.rect().contains(links.geometry())
    assert links.heightForWidth(links.width()) <= links.height()
    assert links.width() > max(map(links.fontMetrics().horizontalAdvance, ways))
    links.hide()
    assert is_blank(paragraph, links.geometry())
    if links.x():
        assert not is_blank(paragraph, QRect(links.x() - 30, links.y(), 30, links.height()))


def test_a_card_that_comes_back_is_painted_in_the_same_frame_as_the_rest(user):
    class Frames(QObject):
        count = 0

        def eventFilter(self, watched, event):
            self.count += event.type() == QEvent.Type.UpdateRequest
            return False

    both = Figure("cost", "Cost", "$1M"), Figure("time", "Time", "9 days")
    user.type("GPUs", "512", enter=False)  # while typing, a card that goes keeps its room
    for answer in (Answer("Both.", figures=both), Answer("One.", figures=both[:1])):
        user.answer_with(answer)
        user.settle()
    user.window.installEventFilter(frames := Frames())
    user.tab.answer = lambda: Answer("Both.", figures=both)
    user.press("0")
    assert (len(user.figures), frames.count) == (2, 1)
