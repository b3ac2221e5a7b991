"""The buttons on a popup, and what pressing one does."""

from pathlib import Path

from ..handlers.errors import WardenError
from ..handlers.messages import t
from ..handlers.notify.notice import Notice
from ..handlers.reports.opening import open_report
from .context import Context


class Buttons:
    def __init__(self, context: Context) -> None:
        self._context = context

    def offered(self, notice: Notice) -> dict[str, str]:
        return {"open": t("notify.open_report")} if notice.report else {}

    def press(self, notice: Notice, key: str) -> None:
        attention = self._context.attention
        try:
            if key == "open" and notice.report:
                open_report(Path(notice.report))
        except WardenError as error:
            attention.raise_trouble("", "button", t("daemon.button_failed"), str(error))
        else:
            attention.clear("", "button")
