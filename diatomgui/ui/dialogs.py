"""Questions to the user."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QTreeWidgetItem,
    QWidget,
)  # fmt: skip

from diatomgui.core.errors import InputError
from diatomgui.ui import widgets

Buttons = QDialogButtonBox.StandardButton


class Form(QDialog):
    """A text, a tick or a choice for each field. `accept` gets the answers; an `InputError` keeps it open."""

    def __init__(
        self, parent: QWidget, title: str, fields: Mapping[str, str | bool | Sequence[str]],
        accept: Callable[..., object], note: str = "", extra: QWidget | None = None,
    ) -> None:  # fmt: skip
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self._accept, self.problem = accept, widgets.label()
        self.fields: list[QLineEdit | QCheckBox | QComboBox] = []
        form = QFormLayout()
        for caption, value in fields.items():
            if isinstance(value, bool):
                self.fields.append(tick := widgets.check_box())
                tick.setChecked(value)
            elif isinstance(value, str):
                self.fields.append(line := QLineEdit(value))
                line.selectAll()
            else:
                self.fields.append(box := QComboBox())
                box.addItems(list(value))
            form.addRow(caption, self.fields[-1])
        buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        parts = [widgets.label(note)] if note else []
        self.setLayout(
            widgets.column(*parts, *([extra] if extra else []), form, self.problem, buttons)
        )
        self.open()

    def accept(self) -> None:
        answers = [
            f.isChecked()
            if isinstance(f, QCheckBox)
            else f.text()
            if isinstance(f, QLineEdit)
            else f.currentText()
            for f in self.fields
        ]
        try:
            self._accept(*answers)
        except InputError as error:
            self.problem.setText(sentence(str(error)))
        else:
            super().accept()


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def listing(
    parent: QWidget, title: str, headings: Sequence[str], rows: Sequence[Sequence[str]],
    accept: Callable[[int], object] = lambda _: None, note: str = "",
) -> Form:  # fmt: skip
    """A table to read or to choose from. `accept` gets the current row."""
    table = widgets.table(*headings)
    table.addTopLevelItems([QTreeWidgetItem(list(cells)) for cells in rows])
    table.header().setSectionResizeMode(table.header().ResizeMode.ResizeToContents)
    table.header().setStretchLastSection(True)
    table.setMinimumSize(720, 400)
    table.setCurrentIndex(table.model().index(0, 0))
    return Form(parent, title, {}, lambda: accept(table.currentIndex().row()), note, table)


def _patterns(suffixes: Sequence[str]) -> str:
    return " ".join(f"*{suffix}" for suffix in suffixes)


def files_to_open(parent: QWidget, title: str, suffixes: Sequence[str]) -> list[Path]:
    return [
        Path(name)
        for name in QFileDialog.getOpenFileNames(
            parent, title, "", f"{title} ({_patterns(suffixes)})"
        )[0]
    ]


def folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def file_to_save(
    parent: QWidget, title: str, suggested: Path, suffixes: Sequence[str]
) -> Path | None:
    """The dialog asks before replacing a file."""
    filters = [f"{suffix[1:].upper() or 'New folder'} (*{suffix})" for suffix in suffixes]
    name, chosen = QFileDialog.getSaveFileName(
        parent, title, f"{suggested}{suffixes[0]}", ";;".join(filters)
    )
    if not name or Path(name).suffix.lower() in suffixes or suffixes[0] == "":
        return Path(name) if name else None
    path = Path(name + suffixes[filters.index(chosen) if chosen in filters else 0])
    if path.exists():  # the dialog asked about another name
        raise InputError(f"{path.name} exists; to replace it, choose it by that full name")
    return path
