"""What UD asks a treebank to say of itself, in its README and its licence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from workbench.treebank.sentence import EMPTY, Author, Cell, Sentence

#: Values by the names in the README's machine-readable block, and its section "Summary".
Metadata = Mapping[str, str]

SUMMARY, SINCE, LICENCE = "Summary", "Data available since", "License"
GENRES = (
    *("academic", "bible", "blog", "email", "fiction", "government", "grammar-examples"),
    *("learner-essays", "legal", "medical", "news", "nonfiction", "poetry", "reviews", "social"),
    *("spoken", "web", "wiki"),
)
SOURCES = (
    *("manual native", "converted from manual", "converted with corrections", "automatic"),
    *("automatic with corrections", "not available"),
)
LAYERS = {
    "Lemmas": Cell.LEMMA,
    "UPOS": Cell.UPOS,
    "XPOS": Cell.XPOS,
    "Features": Cell.FEATS,
    "Relations": Cell.DEPREL,
}
#: What each licence lets others do, and its place at Creative Commons.
LICENCES = {
    "CC BY-SA 4.0": ("any use, with credit, shared alike", "licenses/by-sa/4.0"),
    "CC BY 4.0": ("any use, with credit", "licenses/by/4.0"),
    "CC BY-NC-SA 4.0": ("no commercial use; with credit, shared alike", "licenses/by-nc-sa/4.0"),
    "CC0 1.0": ("any use", "publicdomain/zero/1.0"),
}
FIELDS = (
    *(SINCE, LICENCE, "Includes text", "Parallel", "Genre", *LAYERS),
    *("Contributors", "Contributing", "Contact"),
)
_GENRE = f"(?:{'|'.join(GENRES)})"
#: The pattern that each value must match, and what to give where it does not.
_DEMANDS = {
    SUMMARY: (r"(?s)(?!.*(?:TODO|see \[release checklist\])).{40,490}", "40 to 490 characters"),
    SINCE: (r"UD ?v\d+\.\d+", "the first release of UD that has it, written as UD v2.17"),
    LICENCE: (r"(?!TODO).*\w.*", f"a licence, such as {', '.join(LICENCES)}"),
    "Includes text": ("yes|no", "yes or no"),
    "Parallel": ("[a-z]+(?: [a-z]+)*", "no, or the name of a parallel collection"),
    "Genre": (rf"{_GENRE}(?:\s+{_GENRE})*", f"one or more of {' '.join(GENRES)}"),
    **dict.fromkeys(LAYERS, ("|".join(SOURCES), f"one of: {', '.join(SOURCES)}")),
    "Contributors": (r"(?!TODO).*\w.*", "names, written as Khan, Sana; Ali, Omar"),
    "Contributing": ("here|here source|elsewhere|to be adopted", "here, here source or elsewhere"),
    "Contact": (r".*\S@\S.*", "an e-mail address"),
}
_OPENING = "=== Machine-readable metadata (DO NOT REMOVE!) ".ljust(79, "=")
_BLOCK = re.compile(r"(?im)^=+ *Machine-readable metadata.*\n((?:(?!===|</pre>).*\n)*)")
_SUMMARY = re.compile(r"(?ims)^# *Summary *\n(.*?)(?=^#[^#]|^<pre>|^===|\Z)")
_UNSET = "TODO"

CONTRIBUTING = """\
# Contributing

Commit changes, and open pull requests, on the `dev` branch only. UD updates `master` itself at
each release. The README's `Contributing` line says whether the trees are edited here.
"""
_INTRODUCTION = """\
# Introduction

The {name} treebank follows the guidelines of Universal Dependencies, version 2. The metadata below
says how each layer was annotated, and `stats.xml` gives the size of each set.

# Acknowledgments

The contributors are named in the metadata below.
"""


def defaults(trees: Sequence[Sentence], today: date) -> dict[str, str]:
    """What can be told without asking. A licence is never among it."""
    # UD freezes its data on the first of May and of November; v2.16 was that of May 2025.
    coming = 16 + 2 * (today.year - 2025) + (today.month >= 5) + (today.month >= 11)
    found = {SINCE: f"UD v2.{coming}", "Includes text": "yes", "Parallel": "no"}
    for layer, cell in LAYERS.items():
        words = (word for tree in trees for word in tree.words)
        authors = {w.authors[cell] for w in words if getattr(w, cell.name.lower()) != EMPTY}
        if Author.MODEL in authors:
            found[layer] = "automatic" if len(authors) == 1 else "automatic with corrections"
        else:
            found[layer] = "manual native" if authors else "not available"
    return found | {"Contributing": "here"}


def tidied(given: Metadata) -> dict[str, str]:
    """Values as typed, in UD's spelling. Empty ones are dropped."""
    found = {key: " ".join(value.split()) for key, value in given.items() if value.strip()}
    if "Genre" in found:
        found["Genre"] = " ".join(found["Genre"].lower().replace(",", " ").split())
    for name in LICENCES:
        if _letters(found.get(LICENCE, "")) in (_letters(name), _letters(name[:-4])):
            found[LICENCE] = name
    return found


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def faults(values: Metadata) -> Iterator[str]:
    for key, (pattern, wanted) in _DEMANDS.items():
        if not re.fullmatch(pattern, value := values.get(key, "")):
            fault = f"“{value[:60]}” will not do" if value else "missing"
            yield f"{key} in the README: {fault}. Give {wanted}."


def read(readme: str) -> dict[str, str]:
    """The values that a README has. Its lines end in LF."""
    block, summary = _BLOCK.search(readme + "\n"), _SUMMARY.search(readme)
    found = dict(re.findall(r"(?m)^([\w ]+):(.*)$", block[1] if block else ""))
    found[SUMMARY] = summary[1] if summary else ""
    return {
        key: " ".join(value.split())
        for key, value in found.items()
        if value.strip() and not value.strip().startswith(_UNSET)
    }


def readme(old: str, name: str, values: Metadata, today: date) -> str:
    """The README with these values. Of an `old` one, only the values that differ are changed."""
    had = read(old)
    text = old or _INTRODUCTION.format(name=name)
    text += "\n" * (not text.endswith("\n"))
    summary = f"\n{values.get(SUMMARY, _UNSET)}\n\n"
    if not (found := _SUMMARY.search(text)):
        text = f"# Summary\n{summary}{text}"
    elif values.get(SUMMARY) != had.get(SUMMARY):
        text = text[: found.start(1)] + summary + text[found.end(1) :]
    if not _BLOCK.search(text):
        text += f"\n<pre>\n{_OPENING}\n{'=' * 79}\n</pre>\n"
    if not re.search(r"(?im)^\W*change *log", text):
        place = next(re.finditer(r"(?im)^(?:<pre>\s*)?=+ *Machine-readable", text)).start()
        log = f"# Changelog\n\n* {today} {values[SINCE].removeprefix('UD ')}\n  * First release.\n"
        text = f"{text[:place]}{log}\n{text[place:]}"
    block = next(_BLOCK.finditer(text))
    lines = {line.partition(":")[0] + f":{n}" * (":" not in line): line
             for n, line in enumerate(block[1].splitlines())}  # fmt: skip
    for key in FIELDS:
        if key not in lines or values.get(key) != had.get(key):
            lines[key] = f"{key}: {values.get(key, '')}".rstrip()
    written = "".join(f"{line}\n" for line in lines.values())
    return text[: block.start(1)] + written + text[block.end(1) :]


def licence_notice(name: str) -> str:
    return (
        f"This treebank is released under the Creative Commons licence {name}.\n\n"
        f"Its full terms are at https://creativecommons.org/{LICENCES[name][1]}/legalcode\n"
    )
