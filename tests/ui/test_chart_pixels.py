"""What is painted, checked pixel by pixel against places worked out by hand."""

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from scalecalc.answers.plot import (
    SERIES,
    Axis,
    Band,
    Bar,
    Bars,
    Curve,
    Guide,
    Plot,
    Point,
    Scatter,
    Shade,
)
from scalecalc.ui.charts.canvas import Canvas
from scalecalc.ui.charts.export import paint_plot
from scalecalc.ui.charts.inks import Inks
from scalecalc.ui.charts.paper import Paper
from scalecalc.ui.charts.picture import Picture
from scalecalc.ui.theme import Theme

SIZE = QSize(520, 340)
DECADES = Axis("Tokens", "{:g}".format, 1, 1e4)  # 10 is a quarter of the way across
SHARE = Axis("Score", "{:.0%}".format, 0, 1, log=False)
RUN = Point(10, 0.75, "your run", "run")


def plot(*marks, backdrop=()):
    return Plot("test", "A test", DECADES, SHARE, marks, backdrop)


class Shot:
    """An image of a plot. Places are shares of its plotting area, from the bottom left."""

    def __init__(self, image, area, theme):
        image = image.convertToFormat(QImage.Format.Format_RGBA8888)
        self.rgb = np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)
        self.area, self.theme, self.scale = area, theme, image.width() / SIZE.width()

    def pixel(self, across, up):
        area = self.area
        x, y = area.left() + across * area.width(), area.bottom() - up * area.height()
        return x * self.scale, y * self.scale

    def where(self, colour):
        return abs(self.rgb - self.theme[colour].getRgb()[:3]).max(axis=2) < 12

    def at(self, across, up):
        x, y = self.pixel(across, up)
        return tuple(self.rgb[int(y), int(x)])

    def shows(self, colour, across, up):
        x, y = map(int, self.pixel(across, up))
        return self.where(colour)[y - 1 : y + 2, x - 1 : x + 2].any()

    def is_blank(self, across, up):
        return self.at(across, up) == self.theme["page"].getRgb()[:3]


def open_canvas(qtbot, plot, dark=False):
    canvas = Canvas(Theme(dark), plot)
    qtbot.addWidget(canvas)
    canvas.resize(SIZE)
    canvas.show()
    return canvas


def on_screen(canvas):
    """What its paints have left there. `grab` would paint it all again."""
    for _ in range(3):
        QApplication.processEvents()
    image = canvas.screen().grabWindow(canvas.winId()).toImage()
    return Shot(image, canvas.lay_out().rect, canvas.inks.theme)


def on_a_dense_screen(plot, density=2):
    inks, image = Inks(Theme(), density), QImage(SIZE * density, QImage.Format.Format_RGB32)
    picture = Picture(Paper(plot, SIZE, inks), inks)
    picture.drawing.lay_out(plot)
    picture.update(())
    image.setDevicePixelRatio(density)
    with QPainter(image) as painter:
        picture.paint(painter, image.rect())
    return Shot(image, picture.paper.frame.rect, inks.theme)


def exported(plot):
    image = QImage(SIZE * 3, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        painter.scale(3, 3)
        paint_plot(painter, plot, QRectF(0, 0, SIZE.width(), SIZE.height()))
    return Shot(image, Paper(plot, SIZE, Inks(Theme())).frame.rect, Theme())


@pytest.fixture(params=["light", "dark", "dense", "fractional", "export"])
def shoot(request, qtbot):
    return {
        "light": lambda plot: on_screen(open_canvas(qtbot, plot)),
        "dark": lambda plot: on_screen(open_canvas(qtbot, plot, dark=True)),
        "dense": on_a_dense_screen,
        "fractional": lambda plot: on_a_dense_screen(plot, 1.25),
        "export": exported,
    }[request.param]


@pytest.mark.parametrize("role", ["run", "optimal", "alert", SERIES[0], SERIES[-1]])
def test_a_dot_is_centred_on_its_value(shoot, role):
    shot = shoot(plot(Point(10, 0.75, "not written", role, named=False)))
    ys, xs = np.nonzero(shot.where(role))
    centre = (xs.min() + xs.max() + 1) / 2, (ys.min() + ys.max() + 1) / 2
    assert centre == pytest.approx(shot.pixel(0.25, 0.75), abs=shot.scale)


def test_a_label_is_written_beside_its_dot(shoot):
    named, bare = shoot(plot(RUN)), shoot(plot(replace(RUN, named=False)))
    ys, xs = np.nonzero((named.rgb != bare.rgb).any(axis=2))
    x, y = named.pixel(0.25, 0.75)
    assert np.ptp(xs) > 30 * named.scale
    assert 7 < np.hypot(xs - x, ys - y).min() / named.scale < 20


def test_a_curve_passes_through_its_values_and_is_two_pixels_thick(shoot):
    shot = shoot(plot(Curve(lambda x: (np.log10(x) / 4) ** 2, role="optimal")))
    assert all(shot.shows("optimal", share, share**2) for share in (0.2, 0.5, 0.9))
    assert not shot.shows("optimal", 0.5, 0.27)
    x, y = map(int, shot.pixel(0.15, 0.0225))  # nearly level here, and between grid lines
    page, ink = (shot.theme[colour].green() for colour in ("page", "optimal"))
    reach = int(3 * shot.scale)
    covered = (shot.rgb[y - reach : y + reach, x, 1] - page) / (ink - page)
    assert covered.sum() / shot.scale == pytest.approx(2, abs=0.3)


def test_a_curve_has_no_seams_and_no_knots(shoot):
    """It waves, so it takes many pieces, but so gently that each column should hold two pixels."""
    wave = Curve(lambda x: 0.5 + 0.01 * np.sin(6 * np.log10(x)), role="optimal")
    shot, blank = shoot(plot(wave)), shoot(plot())
    ink, under = shot.theme["optimal"].red(), blank.rgb[..., 0]
    (left, y), (right, _) = (map(int, shot.pixel(across, 0.5)) for across in (0.02, 0.98))
    near = np.s_[y - int(8 * shot.scale) : y + int(8 * shot.scale), left:right]
    covered = ((shot.rgb[..., 0] - under)[near] / (ink - under[near])).sum(axis=0)
    assert covered / shot.scale == pytest.approx(2, abs=0.25)


def test_a_curve_that_crosses_the_view_between_two_samples_is_drawn(shoot):
    shot = shoot(plot(Curve(lambda x: np.where(x < 100, -1, 2), role="optimal")))
    assert shot.shows("optimal", 0.5, 0.5)


@pytest.mark.parametrize(
    "mark", [Guide("y", 0.45, "", "alert"), Curve(lambda x: 0.45, role="alert", dashed=True)]
)
def test_a_dashed_line_lies_at_its_value_and_has_gaps(shoot, mark):
    shot, blank = shoot(plot(mark)), shoot(plot())
    inked = (shot.rgb != blank.rgb).any(axis=2)
    assert np.nonzero(inked)[0].mean() == pytest.approx(shot.pixel(0, 0.45)[1], abs=shot.scale)
    assert 0.4 < inked.any(axis=0).sum() / (shot.area.width() * shot.scale) < 0.8


def test_a_band_and_a_shade_tint_only_what_they_cover(shoot):
    band = shoot(plot(Band(lambda x: (0.32, 0.58), "run")))
    assert [band.is_blank(0.3, up) for up in (0.31, 0.33, 0.57, 0.59)] == [True, False, False, True]
    shade = shoot(plot(Shade(10**1.2, 10**2.8, outside=True)))
    blank = [shade.is_blank(across, 0.55) for across in (0.29, 0.31, 0.69, 0.71)]
    assert blank == [False, True, True, False]


def test_each_dot_of_a_scatter_is_drawn(shoot):
    shot = shoot(plot(Scatter(10 ** np.array([0.4, 2.4]), np.array([0.15, 0.85]), SERIES[2])))
    assert not shot.is_blank(0.1, 0.15)
    assert not shot.is_blank(0.6, 0.85)
    assert shot.is_blank(0.1, 0.85)


def test_bars_have_their_lengths_in_order_from_the_top(shoot):
    bars = Bar("A", 2.2e6, "$2.2M", "run"), Bar("B", 5.3e6, "$5.3M", "alert", (4.1e6, 7e6))
    money = Axis("Cost", "${:,.0f}".format, 0, 1e7, log=False)
    shot = shoot(replace(plot(Bars(bars)), x=money))
    for middle, length in ((0.75, 0.22), (0.25, 0.53)):
        up = middle + 0.033  # clear of the whisker and the text
        assert shot.at(0.01, up) == shot.at(length - 0.005, up) != shot.at(length + 0.005, up)
        assert shot.is_blank(length + 0.005, up)
    assert shot.shows("plain", 0.42, 0.25)
    assert shot.shows("plain", 0.69, 0.25)
    assert not shot.shows("plain", 0.39, 0.25)


def test_a_moved_dot_leaves_nothing_behind(qtbot):
    canvas = open_canvas(qtbot, plot(RUN))
    assert on_screen(canvas).shows("run", 0.25, 0.75)
    canvas.draw(plot(replace(RUN, x=1000, y=0.25)))
    assert on_screen(canvas).shows("run", 0.75, 0.25)
    assert not on_screen(canvas).shows("run", 0.25, 0.75)


def test_a_changed_backdrop_is_painted_again(qtbot):
    canvas = open_canvas(qtbot, plot(RUN, backdrop=(Curve(lambda x: 0.3, role="optimal"),)))
    assert on_screen(canvas).shows("optimal", 0.6, 0.3)
    canvas.draw(plot(RUN, backdrop=(Curve(lambda x: 0.5, role="optimal"),)))
    assert on_screen(canvas).shows("optimal", 0.6, 0.5)
    assert not on_screen(canvas).shows("optimal", 0.6, 0.3)


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Another test"},
        {"x": replace(DECADES, format="€{:g}".format)},
        {"y": replace(SHARE, format="{:.1f}".format)},
        {"marks": (Bars((Bar("A", 50, "50"),)),)},
    ],
)
def test_new_wording_on_still_axes_is_painted(qtbot, change):
    canvas = open_canvas(qtbot, plot())
    before = on_screen(canvas).rgb
    canvas.draw(replace(plot(), **change))
    after = on_screen(canvas).rgb
    assert (after != before).any()
    assert (after == on_screen(open_canvas(qtbot, canvas.plot)).rgb).all()


def test_repainting_only_the_changes_gives_the_whole_picture(qtbot):
    chance = np.random.default_rng(1)
    models = [Point(10 ** (4 * a), b, f"model {a:.2f}") for a, b in chance.random((8, 2))]
    canvas, (a, b, c, d) = open_canvas(qtbot, plot(backdrop=tuple(models))), chance.random(4)
    for step in range(40):
        a, b, c, d = np.where(np.arange(4) == step % 4, chance.random(), (a, b, c, d))
        marks = (
            Band(lambda x, c=c: (c * x**-0.2 - 0.1, c * x**-0.2 + 0.1), "run"),
            Curve(lambda x, c=c: c * x**-0.2, "curve", "run"),
            Curve(lambda x, d=d: 1 / (1 + (100 * d / x) ** 3), "dashes", dashed=True),
            Guide("x", 10 ** (4 * d), "guide"),
            Point(10 ** (4 * a), b, "your run", "run"),
        )
        canvas.draw(plot(*marks, backdrop=tuple(models)))
        patched = on_screen(canvas).rgb
        canvas.viewport().update()
        assert abs(patched - on_screen(canvas).rgb).max() < 8, step


def test_only_the_surroundings_of_a_moved_dot_are_repainted(qtbot):
    def marks(x):
        return Curve(lambda x: np.log10(x) / 4, role="run"), replace(RUN, x=x)

    canvas = open_canvas(qtbot, plot(*marks(10)))
    on_screen(canvas)
    painted, paint = [], canvas.paintEvent
    canvas.paintEvent = lambda event: (painted.append(event.rect()), paint(event))
    canvas.draw(plot(*marks(11)))
    on_screen(canvas)
    (rect,) = painted
    assert rect.width() * rect.height() < SIZE.width() * SIZE.height() / 20


@pytest.mark.parametrize("y", [SHARE, replace(SHARE, low=0.75, high=0.75)])
def test_marks_with_nothing_to_show_leave_the_rest_whole(shoot, y):
    nothing = (
        Bars(()),
        Scatter(np.array([]), np.array([]), label="none"),
        Scatter(np.array([np.nan, 0]), np.array([0.5, np.inf]), label="undefined"),
        Curve(lambda x: x * np.nan, "undefined"),
        Band(lambda x: (x * np.nan, x * np.inf), "run"),
        Point(np.nan, np.inf, "nowhere"),
        Point(0, -1e300, "far away"),
        Guide("x", np.inf, "never"),
        Shade(1e9, np.inf, "beyond"),
    )
    shot = shoot(replace(plot(*nothing, RUN), y=y))
    assert shot.shows("run", 0.25, 0.75 if y is SHARE else 0.5)
    assert shot.is_blank(0.6, 0.13)


def test_a_curve_ends_where_it_is_undefined():
    shot = on_a_dense_screen(plot(Curve(lambda x: np.where(x < 100, 0.75, np.nan), role="run")))
    rows, columns = np.nonzero(shot.where("run"))
    right, level = shot.pixel(0.5, 0.75)
    assert shot.shows("run", 0.25, 0.75)
    assert columns.max() <= right + 2
    assert abs(rows - level).max() < 6
