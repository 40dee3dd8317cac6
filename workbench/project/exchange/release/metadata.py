"""This module reads, checks and writes what UD asks a treebank's README and licence to say."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from workbench.treebank.sentence import EMPTY, Author, Cell, Sentence

#: This has the values in the README's machine-readable block by their names, and its section
#: "Summary".
Metadata = Mapping[str, str]

SUMMARY, SINCE, LICENCE, PARALLEL = "Summary", "Data available since", "License", "Parallel"
GENRES = (
    "academic",
    "bible",
    "blog",
    "email",
    "fiction",
    "government",
    "grammar-examples",
    "learner-essays",
    "legal",
    "medical",
    "news",
    "nonfiction",
    "poetry",
    "reviews",
    "social",
    "spoken",
    "web",
    "wiki",
)
SOURCES = (
    "manual native",
    "converted from manual",
    "converted with corrections",
    "automatic",
    "automatic with corrections",
    "not available",
)
LAYERS = {
    "Lemmas": Cell.LEMMA,
    "UPOS": Cell.UPOS,
    "XPOS": Cell.XPOS,
    "Features": Cell.FEATS,
    "Relations": Cell.DEPREL,
}
#: For each licence, this says what it lets others do, and gives its path on the Creative Commons
#: site.
LICENCES = {
    "CC BY-SA 4.0": ("any use, with credit, shared alike", "licenses/by-sa/4.0"),
    "CC BY 4.0": ("any use, with credit", "licenses/by/4.0"),
    "CC BY-NC-SA 4.0": ("no commercial use; with credit, shared alike", "licenses/by-nc-sa/4.0"),
    "CC0 1.0": ("any use", "publicdomain/zero/1.0"),
}
FIELDS = (
    SINCE,
    LICENCE,
    "Includes text",
    PARALLEL,
    "Genre",
    *LAYERS,
    "Contributors",
    "Contributing",
    "Contact",
)
_GENRE = f"(?:{'|'.join(GENRES)})"
_COLLECTIONS = "atis bible cairo hk jagsd lines partut pud set tuecl zhgsd"
_COLLECTION = f"(?:{_COLLECTIONS.replace(' ', '|')})"
#: For each field, this has the pattern that its value must match, and the advice for when it does
#: not.
_DEMANDS = {
    SINCE: (r".*UD ?v\d+\.\d+.*", "the first release of UD that has it, written as UD v2.17"),
    LICENCE: (
        r"PD|CC0 1\.0|CC BY(-NC)?(-SA)? (2\.5|3\.0|4\.0)|LGPL-LR|C-UDA 1\.0",
        f"a licence that UD supports, such as {', '.join(LICENCES)}",
    ),
    "Includes text": ("(?i)yes|no", "yes or no"),
    PARALLEL: (f"no|{_COLLECTION}(?: {_COLLECTION})*", f"no, or one or more of {_COLLECTIONS}"),
    "Genre": (f"{_GENRE}(?: {_GENRE})*", f"one or more of {' '.join(GENRES)}"),
    **dict.fromkeys(LAYERS, ("|".join(SOURCES), f"one of: {', '.join(SOURCES)}")),
    "Contributors": (r".*\w.*", "names, written as Khan, Sana; Ali, Omar"),
    "Contributing": ("here|here source|elsewhere|to be adopted", "here, here source or elsewhere"),
    "Contact": (".*@.*", "an e-mail address"),
}
#: UD counts the line endings of the summary's section too, and the blank lines around it.
_SHORTEST_SUMMARY, _LONGEST_SUMMARY = 40, 500
#: UD reads such a line anywhere in the README, and the last of each name holds.
_FIELD = re.compile(rf"(?m)^[^\S\n]*({'|'.join(FIELDS)}):(.*)$")
_OPENING = "=== Machine-readable metadata (DO NOT REMOVE!) ".ljust(79, "=")
_BLOCK = re.compile(r"(?im)^=+ *Machine-readable metadata.*\n((?:(?!===|</pre>).*\n)*)")
_SUMMARY = re.compile(
    r"(?ims)^[ \t]*#[ \t]*Summary[ \t]*\n(.*?)(?=^[ \t]*(?:#[^#]|<pre>|===[^\n]*=)|\Z)"
)
_UNSET = "TODO"

#: UD prescribes this file, letter for letter.
CONTRIBUTING = """\
# Contributing

Please do not make pull requests against master, any such pull requests will be
closed. Pull requests against the dev branch are accepted in some treebanks but
not in others \N{EN DASH} check the Contributing line in the README file!

For full details on the branch policy see
[here](https://universaldependencies.org/contributing/repository_files.html).
"""
_INTRODUCTION = """\
# Introduction

The {name} treebank follows the guidelines of Universal Dependencies, version 2. The metadata below
says how each layer was annotated, and `stats.xml` gives the size of each set.

# Acknowledgments

The contributors are named in the metadata below.
"""


def defaults(trees: Sequence[Sentence], today: date) -> dict[str, str]:
    """Return the values that can be told without asking, which never include a licence."""
    # UD freezes its data on the first of May and of November; v2.16 was that of May 2025.
    frozen_this_year = sum(today.month >= month for month in (5, 11))
    coming = 16 + 2 * (today.year - 2025) + frozen_this_year
    found = {SINCE: f"UD v2.{coming}", "Includes text": "yes"}
    found[PARALLEL] = " ".join(sorted(_collections(trees))) or "no"
    for layer, cell in LAYERS.items():
        words = (word for tree in trees for word in tree.words)
        authors = {w.authors[cell] for w in words if getattr(w, cell.name.lower()) != EMPTY}
        if Author.MODEL in authors:
            found[layer] = "automatic" if len(authors) == 1 else "automatic with corrections"
        else:
            found[layer] = "manual native" if authors else "not available"
    return found | {"Contributing": "here"}


def tidied(given: Metadata) -> dict[str, str]:
    """Return typed values in UD's spelling, without the empty ones."""
    found = {key: " ".join(value.split()) for key, value in given.items() if value.strip()}
    if "Genre" in found:
        found["Genre"] = " ".join(found["Genre"].lower().replace(",", " ").split())
    for name in LICENCES:
        if _letters(found.get(LICENCE, "")) in (_letters(name), _letters(name[:-4])):
            found[LICENCE] = name
    return found


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _collections(trees: Sequence[Sentence]) -> set[str]:
    """Return the parallel collections to which the trees say that they belong."""
    found = (re.match("[a-z]+", tree.comment("parallel_id") or "") for tree in trees)
    return {each[0] for each in found if each}


def faults(readme: str, trees: Sequence[Sentence]) -> Iterator[str]:
    """Give what UD would refuse in the README of these trees."""
    values = read(readme)
    section = found[1] if (found := _SUMMARY.search(readme)) and SUMMARY in values else ""
    length = sum(len(" ".join(line.split())) + 1 for line in section.split("\n")[:-1])
    if not _SHORTEST_SUMMARY <= length <= _LONGEST_SUMMARY or "see [release checklist]" in section:
        yield _fault(SUMMARY, values, f"{_SHORTEST_SUMMARY} to {_LONGEST_SUMMARY - 10} characters")
    for key, (pattern, wanted) in _DEMANDS.items():
        if not re.fullmatch(pattern, values.get(key, "")):
            yield _fault(key, values, wanted)
    lemmas = (word.lemma != EMPTY for tree in trees for word in tree.words)
    if values.get("Lemmas") == "not available" and any(lemmas):
        yield _fault("Lemmas", values, "their source, since the trees have some")
    named, used = set(values.get(PARALLEL, "no").split()), _collections(trees)
    if named not in ({"no"}, used):
        yield _fault(PARALLEL, values, f"{' '.join(sorted(used)) or 'no'}, as the parallel_ids say")


def _fault(key: str, values: Metadata, wanted: str) -> str:
    fault = f"“{values[key][:60]}” will not do" if key in values else "missing"
    return f"{key} in the README: {fault}. Give {wanted}."


def read(readme: str) -> dict[str, str]:
    """Return the values that a README has. Its lines must end in LF."""
    found = dict(_FIELD.findall(readme))
    found[SUMMARY] = summary[1] if (summary := _SUMMARY.search(readme)) else ""
    return {
        key: " ".join(value.split())
        for key, value in found.items()
        if value.strip() and not value.strip().startswith(_UNSET)
    }


def readme(old: str, name: str, values: Metadata, today: date) -> str:
    """Return the README with these values. In an `old` one, only those that differ are changed."""
    had = read(old)
    text = old or _INTRODUCTION.format(name=name)
    summary = f"\n{values.get(SUMMARY, _UNSET)}\n\n"
    if not (found := _SUMMARY.search(text)):
        text = f"# Summary\n{summary}{text}"
    elif values.get(SUMMARY) != had.get(SUMMARY):
        text = text[: found.start(1)] + summary + text[found.end(1) :]
    if not _BLOCK.search(text):
        text += f"\n<pre>\n{_OPENING}\n{'=' * 79}\n</pre>\n"
    if not re.search(r"(?i)change *log", text):
        place = next(re.finditer(r"(?im)^(?:<pre>\s*)?=+ *Machine-readable", text)).start()
        log = f"# Changelog\n\n* {today} {values[SINCE].removeprefix('UD ')}\n  * First release.\n"
        text = f"{text[:place]}{log}\n{text[place:]}"
    lines = {key: f"{key}: {values.get(key, '')}".rstrip() for key in FIELDS}
    present = dict(_FIELD.findall(text))
    text = _FIELD.sub(
        lambda line: line[0] if values.get(line[1]) == had.get(line[1]) else lines[line[1]], text
    )
    end = next(_BLOCK.finditer(text)).end(1)
    added = "".join(f"{line}\n" for key, line in lines.items() if key not in present)
    return text[:end] + added + text[end:]


def licence_notice(name: str) -> str:
    return (
        f"This treebank is released under the Creative Commons licence {name}.\n\n"
        f"Its full terms are at https://creativecommons.org/{LICENCES[name][1]}/legalcode\n"
    )
