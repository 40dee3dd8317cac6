"""This module writes the statistics of a release, in the layout that UD uses."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workbench.treebank.statistics import Statistics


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
