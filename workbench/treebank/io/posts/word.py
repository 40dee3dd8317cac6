"""This module reads the text that Word shows of a document, with python-docx."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.treebank.io.foreign import Office
from workbench.treebank.io.posts.columns import Columns
from workbench.treebank.io.posts.office import MAX_COLUMNS, opened
from workbench.treebank.io.posts.symbols import symbol_in
from workbench.treebank.io.posts.tables import MergedCell, Row, SourceTable, table_of
from workbench.wording import counted

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
#: These find what is taken out of the body, by what the user is told of it.
_TAKEN_OUT = {
    "tracked deletion": ".//w:del[w:r] | .//w:moveFrom[w:r]",
    "reading above a word (ruby, furigana)": ".//w:rt",
}
_SECOND_COPY_OF_TEXT_BOX = ".//*[local-name() = 'Fallback']"
#: These find the marks of what is not in the body.
_ELSEWHERE = {
    "footnote or endnote": ".//w:footnoteReference | .//w:endnoteReference",
    "comment": ".//w:commentReference",
    "picture or embedded object": ".//pic:pic | .//w:object",
    "diagram or chart": ".//a:graphicData[contains(@uri, 'diagram') or contains(@uri, 'chart')]",
    "signs and layout of an equation": ".//m:oMath",
    "bullet or automatic number": ".//w:p[w:pPr/w:numPr/w:numId[@w:val != '0']]",
    "header or footer": ".//w:headerReference | .//w:footerReference",
}
#: A large first letter is a paragraph of its own, and a tracked deletion may join two.
_RUNS_ON = ".//w:p[w:pPr/w:framePr[@w:dropCap != 'none'] or w:pPr/w:rPr/w:del]"
_UNSEEN_FORMATS = {
    "vanish": "hidden word",
    "strike": "struck-out word",
    "dstrike": "struck-out word",
}
_SPACING = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
#: Styles are followed to at most so many that they are based on.
_DEEPEST_STYLE = 10


class WordDocument:
    """This is a document's body, with tracked changes accepted. Its paragraphs count as lines."""

    def __init__(self, path: Path) -> None:
        import docx

        self._left_out: Counter[str] = Counter()
        self._unknown_symbols: Counter[str] = Counter()
        with opened(path, Office.DOCUMENT) as file:
            document = docx.Document(file)
            self._body = body = document.element.body
            self._styles = {style.styleId: style for style in document.styles.element.style_lst}
            _take_out(body, _SECOND_COPY_OF_TEXT_BOX)
            self._left_out.update({name: _take_out(body, at) for name, at in _TAKEN_OUT.items()})
            self._left_out.update({name: len(body.xpath(at)) for name, at in _ELSEWHERE.items()})
            parts: dict[Any, list[str]] = {paragraph: [] for paragraph in body.iter(f"{_WORD}p")}
            for run in body.iter(f"{_WORD}r", f"{_MATH}r"):
                paragraph = next(run.iterancestors(f"{_WORD}p"))
                if text := self._shown(run, paragraph, "".join(parts[paragraph][-1:])):
                    parts[paragraph].append(text)
            for paragraph in body.xpath(_RUNS_ON):
                if (following := paragraph.getnext()) in parts:
                    parts[following][:0], parts[paragraph] = parts[paragraph], []
            self._texts = {paragraph: "".join(own) for paragraph, own in parts.items()}

    @property
    def paragraphs(self) -> list[str]:
        """Return the paragraphs in order, including those inside tables."""
        return list(self._texts.values())

    @property
    def is_mostly_tables(self) -> bool:
        rows = (cells for table in self._tables() for _, cells in table if len(cells) > 1)
        return 2 * sum(len("".join(cells)) for cells in rows) > sum(map(len, self.paragraphs))

    def notes(self, tables_only: bool = False) -> list[str]:
        """Say what was left out, and what could not be read as Word shows it."""
        left_out = self._left_out.copy()
        if tables_only:
            outside = self._body.xpath(".//w:p[not(ancestor::w:tbl)]")
            left_out["paragraph outside the tables"] = sum(bool(self._texts[p]) for p in outside)
        named = [f"{name} ({count:,})" for name, count in left_out.items() if count]
        notes = [f"Left out: {'; '.join(named)}."] if named else []
        return notes + [
            f"The font {font} is not Unicode, so its {counted(count, 'symbol')} will show as a box "
            "or as another letter. Replace them in Word, or correct those words here."
            for font, count in self._unknown_symbols.items()
        ]

    def tables(self, columns: Columns) -> Iterator[SourceTable]:
        for number, rows in enumerate(self._tables(), 1):
            yield from table_of(f"in table {number}, ", rows, columns)

    def _shown(self, run: Any, paragraph: Any, before: str) -> str:
        """Return a run's text as it looks. `before` is the text of the run before it."""
        formats = self._formats(run, paragraph)
        text = "".join([self._text_of(child, formats) for child in run])
        for name, called in _UNSEEN_FORMATS.items():
            if name in formats and _value(formats[name]) not in ("0", "false", "off"):
                self._left_out[called] += len(text.split())
                # The words on either side must not run together.
                return " " if text != text.strip() and not before[-1:].isspace() else ""
        position = _value(formats["vertAlign"]) if "vertAlign" in formats else ""
        # Word raises the ending of "1st" by itself.
        is_ordinal = before[-1:].isdecimal() and text.strip().isalpha()
        if position in ("superscript", "subscript") and not is_ordinal:
            return text.translate(_shifted_letters(position.removesuffix("script")))
        return text

    def _formats(self, run: Any, paragraph: Any) -> dict[str, Any]:
        """Return the elements that format a run, by name: its own, and those of its styles."""
        own = run.find(f"{_WORD}rPr")
        styles = paragraph.find(f"{_WORD}pPr/{_WORD}pStyle"), run.find(f"{_WORD}rPr/{_WORD}rStyle")
        lists = [each for style in styles if style is not None for each in self._of_style(style)]
        return {
            element.tag.removeprefix(_WORD): element
            for properties in (*lists, own)
            if properties is not None
            for element in properties.iterchildren(f"{_WORD}*")
        }

    def _of_style(self, reference: Any) -> list[Any]:
        """Return the run properties of a style, after those of the styles that it is based on."""
        found: list[Any] = []
        style = self._styles.get(_value(reference))
        while style is not None and len(found) < _DEEPEST_STYLE:
            found.append(style.rPr)
            style = self._styles.get(style.basedOn_val)
        return found[::-1]

    def _text_of(self, element: Any, formats: dict[str, Any]) -> str:
        name = str(element.tag).rpartition("}")[2]
        if name == "sym":
            code = int(element.get(f"{_WORD}char", "FFFD"), 16)
            return self._symbol(element.get(f"{_WORD}font", ""), code)
        if name != "t":
            return _SPACING.get(name, "")
        text = element.text or ""
        font = formats["rFonts"].get(f"{_WORD}ascii", "") if "rFonts" in formats else ""
        if font == "Symbol" or (font and not text.isprintable()):
            return "".join(
                self._symbol(font, ord(c)) if font == "Symbol" or "\uf020" <= c <= "\uf0ff" else c
                for c in text
            )
        return str(text)

    def _symbol(self, font: str, code: int) -> str:
        if known := symbol_in(font, code):
            return known
        if unicodedata.category(chr(code)) == "Co":
            self._unknown_symbols[font] += 1
        return chr(code)

    def _tables(self) -> Iterator[Iterator[Row]]:
        for table in self._body.xpath(".//w:tbl[not(ancestor::w:tbl)]"):
            yield self._rows(table)

    def _rows(self, table: Any) -> Iterator[Row]:
        above: list[str] = []
        for number, row in enumerate(table.iterchildren(f"{_WORD}tr"), 1):
            cells: list[str] = []
            for cell in row.iterchildren(f"{_WORD}tc"):
                text = "\n".join(self._texts[each] for each in cell.iter(f"{_WORD}p"))
                if cell.vMerge == "continue" and len(cells) < len(above):
                    text = MergedCell(above[len(cells)])
                cells += [text] + [""] * (min(cell.grid_span, MAX_COLUMNS) - 1)
            yield number, (above := cells)


def _take_out(body: Any, where: str) -> int:
    """Remove the elements that this XPath finds, and count them."""
    found = body.xpath(where)
    for element in found:
        element.getparent().remove(element)
    return len(found)


def _value(element: Any) -> str:
    return str(element.get(f"{_WORD}val", ""))


@functools.cache
def _shifted_letters(position: str) -> dict[int, str]:
    """Return a table for `str.translate` to Unicode's "super" or "sub" forms, as ʰ is of h."""
    table: dict[int, str] = {}
    # The modifier letters come first, since ª and º are also written as raised letters.
    for code in (
        *range(0x2B0, 0x300),
        *range(0x1D2C, 0x1DC0),
        *range(0x2070, 0x20A0),
        *b"\xb2\xb3\xb9",
    ):
        kind, *letters = unicodedata.decomposition(chr(code)).split() or [""]
        if kind == f"<{position}>" and len(letters) == 1:
            table.setdefault(int(letters[0], 16), chr(code))
    return table
