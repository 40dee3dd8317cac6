"""This module tells Office files from text, and names the formats that cannot be read."""

import re
import zlib
from enum import StrEnum
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be, opening


class Office(StrEnum):
    WORKBOOK = "an Excel workbook"
    DOCUMENT = "a Word document"


_AS_TEXT = "Save its text as plain text or .docx."
_AS_OFFICE = "Save it as .xlsx or .docx, with no password."
_EXPORT = "Export the sentences as plain text or a table."
_UNPACK = "Unpack it, and use the file that holds the text."

#: Each kind of ZIP archive is recognised by a file that it contains.
_OFFICE = {"xl/workbook.xml": Office.WORKBOOK, r"word/document\d*.xml": Office.DOCUMENT}
#: So many bytes are read of the file that says where an Office file's parts are.
_LINKS, _MOST_LINKS = "_rels/.rels", 10_000
_ARCHIVES = (
    ("content.xml", "an OpenDocument file", _AS_OFFICE),
    ("xl/workbook.bin", "a binary Excel workbook", _AS_OFFICE),
    ("ppt/presentation.xml", "a PowerPoint presentation", _AS_TEXT),
    ("Index/Document.iwa", "a Pages or Numbers file", _AS_OFFICE),
    ("META-INF/container.xml", "an EPUB book", _AS_TEXT),
    ("data/manifest.js", "X's whole archive", "Unpack it, and use data/tweets.js."),
)
_SIGNATURES = (
    (rb"%PDF-", "a PDF", _AS_TEXT),
    (rb"\xd0\xcf\x11\xe0", "an old (.xls, .doc) or locked Excel or Word file", _AS_OFFICE),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd", "a compressed file", _UNPACK),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture", "Use a file that holds the text."),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"PAR1\x15", "a Parquet table", "Save it as CSV."),
)
_PROLOGUE = r"(?:<[?!][^>]*>\s*)*"
_LATEX = "documentclass|usepackage|chapter|(?:sub)*section|begin|label"
_MARKUP = (
    (r"\{\\rtf", "RTF", _AS_TEXT),
    (_PROLOGUE + "<ANNOTATION_DOCUMENT", "an ELAN file", _EXPORT),
    (_PROLOGUE + r"(?:<document[^>]*>\s*)?<interlinear-text", "a FLEx file", _EXPORT),
    (rf"(?i:<!doctype html|{_PROLOGUE}<html\b)", "a web page (HTML)", _AS_TEXT),
    (r"<\?xml|<!DOCTYPE|<TEI\b|<\w+ [^>]*xmlns", "XML", _EXPORT),
    # A chapter has no preamble, and may begin with comments or with a few lines of its text.
    (rf"(?:.*\n){{0,60}}?[ \t]*\\(?:{_LATEX})\*?[{{\[]", "LaTeX", _AS_TEXT),
    (r"\\_sh |\\[a-z]\w*(?: .*)?[\r\n]+\\[a-z]\w* ", "a Toolbox file", _EXPORT),
    (r'File type = "ooTextFile', "a Praat TextGrid", _EXPORT),
    (r"@UTF8[\r\n]|@Begin[\r\n]+@", "a CHAT transcript", _EXPORT),
    (r"WEBVTT\b|\d+\s+[\d:,.]{12} --> ", "a subtitle file", _EXPORT),
)
_SUFFIXES = {".eaf": "an ELAN file", ".flextext": "a FLEx file", ".xml": "XML", ".html": "HTML"}


def office_kind(path: Path) -> Office | None:
    """Return the kind of Office file that this is, or None for text.

    A format that cannot be read is recognised by its contents, and refused with its name.
    """
    data, text, _ = opening(path)
    if data.startswith(b"PK\x03\x04"):
        return _archive_kind(path)
    for signature, name, advice in _SIGNATURES:
        if re.match(signature, data):
            raise _not_read(path, name, advice)
    if re.match(_PROLOGUE + r"<lift\b", text.lstrip()):
        raise WorkbenchError(
            f"{path}: this is a FLEx dictionary (LIFT). Import it as a dictionary."
        )
    for markup, name, advice in _MARKUP:
        if re.match(markup, text.lstrip()):
            raise _not_read(path, name, advice)
    if path.suffix.lower() in _SUFFIXES and text.lstrip().startswith("<"):
        raise _not_read(path, _SUFFIXES[path.suffix.lower()], _EXPORT)
    return None


def _archive_kind(path: Path) -> Office:
    from zipfile import BadZipFile, ZipFile

    try:
        with cannot_be("read", path), ZipFile(path) as archive:
            members = set(archive.namelist())
            links = archive.open(_LINKS).read(_MOST_LINKS) if _LINKS in members else b""
    except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error):
        raise WorkbenchError(
            f"{path}: this workbook, document or ZIP archive is damaged or cut short."
        ) from None
    if b"purl.oclc.org/ooxml" in links:
        raise _not_read(path, "a Strict Open XML file", "Save it as an ordinary .docx or .xlsx.")
    for member, kind in _OFFICE.items():
        if any(re.fullmatch(member, name) for name in members):
            return kind
    known = (each[1:] for each in _ARCHIVES if each[0] in members)
    raise _not_read(path, *next(known, ("a ZIP archive", _UNPACK)))


def _not_read(path: Path, name: str, advice: str) -> WorkbenchError:
    return WorkbenchError(f"{path}: this is {name}, which the workbench does not read. {advice}")
