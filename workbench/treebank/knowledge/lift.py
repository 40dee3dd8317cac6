"""This module reads LIFT, the format in which FLEx and WeSay export a dictionary."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.files import cannot_be, opening
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.knowledge.fields import UNIVERSAL_TAGS, checked_entry
from workbench.wording import counted

MAX_BYTES = 250_000_000

_START = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+(?:<lift\b|<!DOCTYPE\s+lift\b)", re.DOTALL)
#: These are the categories in FLEx's catalogue that always have one tag in UD. A demonstrative may
#: be DET or PRON, and a particle nearly anything, so those are not here.
_CATEGORIES = {
    "ADJ": "adjective",
    "ADP": "adposition, preposition, postposition",
    "ADV": "adverb",
    "AUX": "auxiliary, auxiliary verb",
    "CCONJ": "coordinating connective, coordinating conjunction",
    "DET": "determiner, article, definite article, indefinite article",
    "INTJ": "interjection",
    "NOUN": "noun, common noun, n",
    "NUM": "cardinal numeral",
    "PRON": "pronoun, personal pronoun, reflexive pronoun, reciprocal pronoun",
    "PROPN": "proper noun, proper name",
    "SCONJ": "subordinating connective, subordinating conjunction, complementizer",
    "VERB": "verb, transitive verb, intransitive verb, ditransitive verb, v, vi, vt",
}
_TAGS = {name: tag for tag, names in _CATEGORIES.items() for name in names.split(", ")}
#: An entry of one of these types is less or more than a word.
_NOT_A_WORD = re.compile(r".*fix|.*phrase")


def is_lift(path: Path) -> bool:
    return path.suffix.lower() == ".lift" or _START.match(opening(path).text) is not None


class LiftReader:
    """A headword becomes a lemma, with an entry for each category that its senses have."""

    def __init__(self, path: Path, own_tags: Collection[str] = ()) -> None:
        self._path, self._own_tags = path, own_tags
        self.entries: list[DictionaryEntry] = []
        self._untagged: Counter[str] = Counter()
        self._not_words = 0
        _parse(path, self._read_entry)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._not_words:
            notes.append(
                f"Left out, as affixes or phrases: {counted(self._not_words, 'headword')}."
            )
        if self._untagged:
            listed = ", ".join(f"{name} ({count})" for name, count in self._untagged.most_common())
            notes.append(
                "These parts of speech have no certain UPOS, so their words may have any tag "
                f"until you give them one: {listed}."
            )
        return notes

    def _read_entry(self, entry: Element, line: int) -> None:
        lemma = _text(entry.find("citation")) or _text(entry.find("lexical-unit"))
        if entry.get("dateDeleted") or not lemma:
            return
        if not _is_word(entry, lemma):
            self._not_words += 1
            return
        variants = [(each, _text(each)) for each in entry.findall("variant")]
        forms = ["", *(text for each, text in variants if text and _is_word(each, text))]
        senses = entry.findall("sense") + entry.findall("sense//subsense")
        categories = dict.fromkeys(
            info.get("value", "").strip()
            for sense in senses
            for info in sense.findall("grammatical-info")
        )
        for category in list(filter(None, categories)) or [""]:
            tag = self._tag(category)
            try:
                self.entries += [
                    checked_entry(form, lemma, tag, own_tags=self._own_tags) for form in forms
                ]
            except WorkbenchError as error:
                raise FileFaults([Fault(str(self._path), line, str(error))]) from None

    def _tag(self, category: str) -> str:
        if category in self._own_tags or category in UNIVERSAL_TAGS:
            return category
        tag = _TAGS.get(category.casefold(), "")
        if category and not tag:
            self._untagged[category] += 1
        return tag


def _text(parent: Element | None) -> str:
    """Return the text in the first writing system, which is the main one."""
    texts = [] if parent is None else parent.findall("form/text")
    return next(filter(None, ("".join(text.itertext()).strip() for text in texts)), "")


def _is_word(entry: Element, text: str) -> bool:
    types = [trait.get("value", "") for trait in entry.findall("trait[@name='morph-type']")]
    if types:
        return not any(_NOT_A_WORD.fullmatch(each.casefold()) for each in types)
    return not (text.startswith("-") or text.endswith("-"))


def _parse(path: Path, read_entry: Callable[[Element, int], None]) -> None:
    """Hand each entry to `read_entry` with its line, so that only one is in memory at a time."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    starts: list[int] = []

    def refusal(cause: str) -> FileFaults:
        return FileFaults([Fault(str(path), parser.CurrentLineNumber, cause)])

    def start(name: str, attributes: dict[str, str]) -> None:
        if not starts and name != "lift":
            raise refusal("this is XML, but not a dictionary in LIFT")
        starts.append(parser.CurrentLineNumber)
        builder.start(name, attributes)

    def end(name: str) -> None:
        element, line = builder.end(name), starts.pop()
        if name == "entry":
            read_entry(element, line)
            element.clear()

    def refuse_entity(*_: object) -> None:
        raise refusal("this defines an XML entity, which LIFT never does; export it again")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    with cannot_be("read", path), path.open("rb") as file:
        if path.stat().st_size > MAX_BYTES:
            raise WorkbenchError(f"{path}: this is over the limit of {MAX_BYTES // 10**6} MB.")
        try:
            parser.ParseFile(file)
        except (expat.ExpatError, LookupError, ValueError) as error:
            cause = str(error).partition(":")[0]
            raise refusal(f"this LIFT file is damaged or cut short ({cause})") from None
