"""The first screen, and what it shares with a project's window."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from diatomgui.ui import dialogs, preferences, widgets
from diatomgui.ui.file_actions import INPUT_SUFFIXES
from diatomgui.ui.status import Banner

if TYPE_CHECKING:
    from diatomgui.ui.shell import Shell


class DropWindow(QMainWindow):
    """Takes dropped files, and has a banner for messages."""

    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self.shell, self.banner = shell, Banner()
        self.setAcceptDrops(True)
        room = self.screen().availableSize()
        self.resize(min(1500, room.width()), min(950, room.height() - 30))

    def set_content(self, content: QWidget) -> None:
        self.setCentralWidget(central := QWidget())
        central.setLayout(layout := widgets.column(self.banner, content))
        layout.setStretch(1, 1)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.shell.open(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )


class Welcome(DropWindow):
    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self.setWindowTitle("diatomgui")
        self.resize(760, 560)
        text = (
            "<h1>diatomgui</h1><p>Drop a folder of slide images here. The valves are outlined, measured and given a "
            "suggested name; you confirm or correct each one with a key. Every edit is saved as you make it, and your "
            "images are never changed.</p>"
        )
        self.buttons = [
            widgets.button(
                "Open a folder of images…",
                shell.choose_folder,
            ),
            widgets.button(
                "Open images…",
                lambda: shell.open(dialogs.files_to_open(self, "Images", INPUT_SUFFIXES)),
            ),
            widgets.button("Open a project…", shell.choose_project),
            widgets.button("Try the demo", shell.open_demo),
        ]
        recent = [
            widgets.button(path.stem.replace("&", "&&"), partial(shell.open, [path]), str(path))
            for path in preferences.recent()
        ]
        for button in self.buttons:
            button.setMinimumHeight(40)
        page = QWidget()
        page.setLayout(
            layout := widgets.column(
                widgets.label(text, rich=True),
                widgets.row(*self.buttons),
                *(["Recent projects"] if recent else []),
                *recent,
                None,
            )
        )
        layout.setContentsMargins(40, 30, 40, 30)
        layout.setSpacing(10)
        self.set_content(page)
