"""What a text or some trees show of how their language is written.

A finding needs several different words behind it, and hardly any use of the mark against it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from workbench.treebank.knowledge.writing import (
    Capitals,
    Source,
    Spaces,
    Topic,
    Writing,
    WritingSetting,
)
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.marks import APOSTROPHES, MarkRole, Marks, Place, usual_mark
from workbench.treebank.text.tokens import token_class

#: A survey reads at most so many sentences.
SAMPLE = 3000

# Some orthographies and transcriptions use these marks in words, in the places given.
_CANDIDATES = Marks(
    {
        "'": "inside",
        ":": "inside",
        "!": "first inside",
        "=": "first inside last",
        "|": "first inside",
        "~": "inside",
        "^": "inside",
        "`": "inside",
        "´": "inside",
        "·": "inside",
        "״": "inside",
        "׳": "inside last",
    }
)
# These marks have no other use between letters, so one word is enough.
_UNMISTAKABLE = "·״׳"
_TSHEG = "་"
_LEAST_WORDS = 3
_LEAST_WORDS_IN_TREES = 2
# In a text, this share of all a mark's uses must be in words. It is less for an apostrophe, which
# also quotes.
_SHARE, _SHARE_OF_APOSTROPHES = 0.75, 0.5
_SHARE_IN_TREES = 0.9
# The usual rules already know these words, which end or begin at an apostrophe.
_ELIDED = frozenset(
    {
        *("l", "d", "j", "n", "m", "s", "t", "c", "b", "o", "v", "qu", "un", "all", "dell"),
        *("nell", "sull", "dall", "quest", "quell", "com", "cos", "anch", "jusqu", "lorsqu"),
    }
)
_ENCLITICS = frozenset({"s", "t", "m", "d", "re", "ve", "ll"})
# Each of these pairs is one letter on two keyboards, if a text has far more of one than the other.
_KEYBOARD_PAIRS = ("کك", "یي")
_RARER_BY = 5
_LEAST_LETTERS = 20


def survey_text(texts: Iterable[str], writing: Writing) -> list[WritingSetting]:
    """Return what raw text shows, and `writing` does not say yet."""
    chunks = Counter(chunk for text in texts for chunk in text.split())
    found = [*_marks_in_text(chunks), *_letters("".join(chunks), Source.TEXT)]
    return _news(found, writing)


def survey_trees(trees: Sequence[Sentence], writing: Writing) -> list[WritingSetting]:
    """Return what the words of trees show, and `writing` does not say yet."""
    forms = {word.form for tree in trees for word in tree.words}
    found = [*_marks_in_trees(trees, writing), *_letters("".join(forms), Source.TREES)]
    spaced = [form for form in forms if " " in form and form.replace(" ", "").isalpha()]
    if len(spaced) >= _LEAST_WORDS_IN_TREES:
        found.append(WritingSetting(Topic.SPACES, "", Spaces.YES, Source.TREES))
    return _news(found, writing)


def _news(found: Iterable[WritingSetting], writing: Writing) -> list[WritingSetting]:
    """The findings that would change something. Only trees may overrule a setting."""
    news = []
    for setting in found:
        present = writing.settings.get((setting.topic, setting.subject))
        if setting.topic is Topic.LETTER and (Topic.LETTER, setting.value) in writing.settings:
            continue
        overrules = setting.source is Source.TREES and setting.topic is Topic.MARK
        is_open = present is None or present.source is Source.DEFAULT
        if is_open or (
            present
            and overrules
            and present.source is not Source.USER
            and present.value != setting.value
        ):
            news.append(setting)
    return news


def _marks_in_text(chunks: Counter[str]) -> Iterator[WritingSetting]:
    uses: Counter[str] = Counter()
    words: dict[str, dict[Place, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for chunk, count in chunks.items():
        if not _CANDIDATES.occur_in(chunk) or _is_no_word(chunk):
            continue
        for character in chunk:
            uses[usual_mark(character)] += count
        for at, place in _CANDIDATES.places(chunk):
            if _CANDIDATES.is_in_word(chunk[at], place) and _looks_like_letter(chunk, at, place):
                words[usual_mark(chunk[at])][place][chunk.lower()] += count
    for mark, by_place in words.items():
        least = 1 if mark in _UNMISTAKABLE else _LEAST_WORDS
        places = [place for place in Place if len(by_place[place]) >= least]
        share = sum(by_place[place].total() for place in places) / uses[mark]
        if share >= (_SHARE_OF_APOSTROPHES if mark in APOSTROPHES else _SHARE):
            # Between two words an equals sign marks a clitic, but the text cannot say whose it is.
            value = " ".join(place for place in places if (mark, place) != ("=", Place.INSIDE))
            if value:
                yield WritingSetting(Topic.MARK, mark, value, Source.TEXT)
    if any(_TSHEG in chunk for chunk in chunks):
        yield WritingSetting(Topic.MARK, _TSHEG, MarkRole.CLOSES, Source.TEXT)


def _is_no_word(chunk: str) -> bool:
    if "://" in chunk or chunk.startswith(("@", "#")):
        return True
    return token_class(chunk) in ("link", "emoticon", "number")


def _looks_like_letter(chunk: str, at: int, place: Place) -> bool:
    """Before anything but a small letter, ordinary punctuation may only lack its space."""
    before, after = chunk[:at].lower(), chunk[at + 1 :]
    if chunk[at] in APOSTROPHES:
        enclitic = "".join(filter(str.isalpha, after.lower()))
        return "".join(filter(str.isalpha, before)) not in _ELIDED and enclitic not in _ENCLITICS
    if chunk[at] in ":!·" and not after[:1].islower():
        is_in_capitals = chunk[at] == "·" and after[:1].isupper()
        return is_in_capitals or (place is Place.FIRST and after[:1].isupper())
    return True


def _marks_in_trees(trees: Sequence[Sentence], writing: Writing) -> Iterator[WritingSetting]:
    marks = Marks(dict.fromkeys([*_CANDIDATES.values, *writing.marks.values], MarkRole.USUAL))
    uses: Counter[tuple[str, Place]] = Counter()
    kept: dict[tuple[str, Place], list[str]] = defaultdict(list)
    for tree in trees:
        for mark, place, word in _uses_in_tree(tree, marks):
            uses[mark, place] += 1
            if word:
                kept[mark, place].append(word.lower())
    for mark in dict.fromkeys(mark for mark, _ in uses):
        present = writing.marks.values.get(mark, "").split()
        if set(present) & set(MarkRole):
            continue
        places = []
        for place in Place:
            words, count = kept[mark, place], uses[mark, place]
            if len(set(words)) >= _LEAST_WORDS_IN_TREES and len(words) >= _SHARE_IN_TREES * count:
                places.append(place)
            elif place in present and (count < _LEAST_WORDS or 2 * len(words) > count):
                # The trees do not go against what was thought before.
                places.append(place)
        if mark in APOSTROPHES and places == [Place.LAST]:
            # The usual rules keep such an apostrophe, and can tell it from a closing quote.
            places = []
        if places or present:
            yield WritingSetting(Topic.MARK, mark, " ".join(places) or MarkRole.USUAL, Source.TREES)


def _uses_in_tree(tree: Sentence, marks: Marks) -> Iterator[tuple[str, Place, str]]:
    """Give each mark that touches letters, its place, and the word that holds both, if any."""
    rows = list(tree.tokens)
    written = [row.form + (" " if row.space_after else "") for row in rows]
    text = "".join(written)
    if not marks.occur_in(text):
        return
    starts = [0, *accumulate(map(len, written))]
    in_text = dict(marks.places(text))
    whole_words = set(tree.forms)
    for row, start in zip(rows, starts, strict=False):
        if token_class(row.form) not in ("", "punctuation", "symbol"):
            continue
        in_word = dict(marks.places(row.form)) if row.form in whole_words else {}
        for at, character in enumerate(row.form):
            if place := in_text.get(start + at):
                yield usual_mark(character), place, row.form if in_word.get(at) is place else ""


def _letters(text: str, source: Source) -> Iterator[WritingSetting]:
    if text.count("ı") >= _LEAST_LETTERS and "İ" in text:
        yield WritingSetting(Topic.CASE, "", Capitals.DOTLESS, source)
    for pair in _KEYBOARD_PAIRS:
        rarer, commoner = sorted(pair, key=text.count)
        least = max(_LEAST_LETTERS, _RARER_BY * text.count(rarer))
        if rarer in text and text.count(commoner) >= least:
            yield WritingSetting(Topic.LETTER, rarer, commoner, source)
