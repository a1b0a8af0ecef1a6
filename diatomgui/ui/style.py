"""Colours, themes, and showing names and pixels."""

import zlib
from html import escape

import cv2
import numpy as np
from pyqtgraph import functions
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPalette, QPen, QPolygonF
from PySide6.QtWidgets import QApplication

from diatomgui.core.taxonomy import names

# Okabe and Ito's colours, which stay apart under every common colour blindness.
ORANGE, SKY, GREEN, YELLOW, BLUE, VERMILION, PURPLE = OKABE_ITO = (
    "#E69F00", "#56B4E9", "#009E73", "#F0E442", "#0072B2", "#D55E00", "#CC79A7",
)  # fmt: skip
GREY = "#9AA0A6"
STATE_COLOURS = {
    "to name": ORANGE,
    "confirmed": SKY,
    "doubtful": PURPLE,
    "not whole": "#E8E8E8",
    "not a diatom": "#303030",
}

Role = QPalette.ColorRole
_ROLES = (
    Role.Window,
    Role.Base,
    Role.AlternateBase,
    Role.Button,
    Role.Text,
    Role.PlaceholderText,
    Role.Mid,
    Role.Link,
)
THEMES = {
    "dark": ("#26282B", "#1B1C1E", "#232528", "#36393D", "#E6E6E6", "#9AA0A6", "#4A4E54", SKY),
    "light": ("#F2F3F5", "#FFFFFF", "#F6F7F9", "#FAFAFB", "#1C1E21", "#666C74", "#C4C8CE", BLUE),
}


def apply_theme(name: str) -> None:
    colours = dict(zip(_ROLES, map(QColor, THEMES[name]), strict=True))
    palette = QPalette(colours[Role.Button], colours[Role.Window])
    colours |= dict.fromkeys((Role.WindowText, Role.ButtonText), colours[Role.Text])
    for role, colour in (
        colours | {Role.Highlight: QColor(BLUE), Role.HighlightedText: QColor("white")}
    ).items():
        palette.setColor(role, colour)
    for role in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, colours[Role.PlaceholderText])
    QApplication.setPalette(palette)
    for widget in QApplication.allWidgets():
        if sheet := widget.styleSheet():  # it holds on to the old colours until it is set anew
            widget.setStyleSheet("")
            widget.setStyleSheet(sheet)


def taxon_colour(name: str) -> str:
    return OKABE_ITO[zlib.crc32(name.encode()) % len(OKABE_ITO)] if name else GREY


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    """Of a fixed width on screen, however dense that is. A width of 0 is the thinnest, and quickest."""
    width *= QApplication.primaryScreen().devicePixelRatio()
    result = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    result.setCosmetic(True)
    return result


def polygon(points: np.ndarray) -> QPolygonF:
    result: QPolygonF = functions.create_qpolygonf(len(points))
    functions.ndarray_from_qpolygonf(result)[:] = points
    return result


def image(pixels: np.ndarray) -> QImage:
    """From 8-bit grey or RGB, in the format that paints fastest."""
    result = QImage(pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32)
    cv2.cvtColor(
        pixels,
        cv2.COLOR_RGB2BGRA if pixels.ndim == 3 else cv2.COLOR_GRAY2BGRA,
        functions.ndarray_from_qimage(result),
    )
    return result


def percent(confidence: float) -> str:
    """Never 100%: no suggestion is certain."""
    return f"{min(confidence, 0.99):.0%}"


def name_font(font: QFont, name: str) -> QFont:
    """For a list item, which has one font for the whole name."""
    result = QFont(font)
    result.setItalic(names.styled(name)[0][1])
    return result


def name_html(name: str) -> str:
    return " ".join(
        f"<i>{escape(word)}</i>" if italic else escape(word) for word, italic in names.styled(name)
    )


def tooltip(text: str) -> str:
    """Qt would take a `<` in plain text for markup."""
    return f"<p style='white-space:pre'>{escape(text)}</p>"


def draw_name(painter: QPainter, box: QRectF, name: str) -> None:
    """On one line, in italics where they belong, with the genus shortened if room is tight."""
    plain, words = painter.font(), names.styled(name)
    if QFontMetricsF(plain).horizontalAdvance(name) > box.width() and len(words) > 1:
        words[0] = (words[0][0][0] + ".", words[0][1])
    x = box.left()
    for word, italic in words:
        font = QFont(plain)
        font.setItalic(italic)
        metrics = QFontMetricsF(font)
        painter.setFont(font)
        shown = metrics.elidedText(word, Qt.TextElideMode.ElideRight, box.right() - x)
        painter.drawText(
            QPointF(x, box.center().y() + (metrics.ascent() - metrics.descent()) / 2), shown
        )
        x += metrics.horizontalAdvance(word + " ")
        if shown != word:
            break
    painter.setFont(plain)
