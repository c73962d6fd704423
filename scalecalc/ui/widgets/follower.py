"""Keeps a control up to date while it is in sight."""

from PySide6.QtCore import QMetaObject
from PySide6.QtGui import QHideEvent, QShowEvent

from scalecalc.ui.state.document import Document


class Follower:
    """A mixin for a widget. Out of sight it costs an edit nothing, and it catches up when shown."""

    _document: Document
    _connection: QMetaObject.Connection | None = None

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self._connection = self._connection or self._document.changed.connect(self.refresh)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """Minimizing the window, which is spontaneous, does not count."""
        if self._connection and not event.spontaneous():
            self._document.changed.disconnect(self._connection)
            self._connection = None
