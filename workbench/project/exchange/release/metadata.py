"""The README and the statistics of a release, in the layouts that UD uses."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workbench.treebank.statistics import Statistics

_README = """\
# Summary

TODO: one or two sentences on the {name} treebank.

# Introduction

TODO: where the texts come from, and how they were annotated. If a parser proposed the trees
and a person corrected them, say so.

| Split | Sentences | Tokens | Words |
|---|---:|---:|---:|
{sizes}

# Acknowledgments

TODO: who annotated, and what to cite.

# Changelog

* TODO: date and UD version
  * First release.

<pre>
=== Machine-readable metadata (DO NOT REMOVE!) ================================
Data available since: TODO
License: TODO (and add its text as LICENSE.txt)
Includes text: yes
Parallel: no
Genre: TODO
Lemmas: TODO
UPOS: TODO
XPOS: TODO
Features: TODO
Relations: TODO
Contributors: TODO
Contributing: here
Contact: TODO
===============================================================================
</pre>
"""


def readme(name: str, splits: Mapping[str, Statistics]) -> str:
    """A stub. What only the authors know, such as the licence, is left for them to fill in."""
    sizes = (f"| {key} | {s.sentences} | {s.tokens} | {s.words} |" for key, s in splits.items())
    return _README.format(name=name, sizes="\n".join(sizes))


def stats_xml(splits: Mapping[str, Statistics]) -> str:
    total = sum(splits.values(), Statistics())
    root = Element("treebank")
    size = SubElement(root, "size")
    for name, each in {"total": total, **splits}.items():
        split = SubElement(size, name)
        for unit in ("sentences", "tokens", "words"):
            SubElement(split, unit).text = str(getattr(each, unit))
    SubElement(root, "lemmas", unique=str(len(total.lemmas)))
    SubElement(root, "forms", unique=str(len(total.forms)))
    for tag, counts in (("tag", total.tags), ("feat", total.features), ("dep", total.relations)):
        group = SubElement(root, f"{tag}s", unique=str(len(counts)))
        for item, count in sorted(counts.items()):
            names = dict(zip(("name", "value"), item.split("=", 1), strict=False))
            SubElement(group, tag, names).text = str(count)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
