"""In this dialog the user chooses the encoding of a file that is not UTF-8."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from workbench.errors import WrongEncoding
from workbench.gui.dialogs.base import Dialog
from workbench.gui.widgets import combo, label

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16 (“Unicode” in Notepad and Excel)",
    "cp1256": "Arabic, Persian, Urdu (Windows-1256)",
    "iso8859-6": "Arabic (ISO 8859-6)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "euc-jp": "Japanese (EUC-JP)",
    "cp949": "Korean (Windows-949)",
}


class EncodingDialog(Dialog):
    def __init__(
        self, parent: QWidget, error: WrongEncoding, retry: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Choose the file's encoding", "Open")
        self.encoding = combo("Encoding", ENCODINGS)
        self.body.add(label(str(error), wrap=True), self.encoding)
        self.accepted.connect(lambda: retry(self.encoding.currentData()))
