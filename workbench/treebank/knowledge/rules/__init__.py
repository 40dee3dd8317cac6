"""The user's own rules: saved patterns that search, check, forbid or rewrite.

| Module | Does |
|---|---|
| `book.py` | compiles rules, and finds their matches in one sentence |
| `commands.py` | reads a rewrite's changes, which are Grew's commands |
| `rewriting.py` | makes those changes, always leaving a tree |
| `applying.py` | applies rewrites on request, to any cells, for a preview or a command |
| `problems.py` | finds a tree's problems and guidelines |
| `describing.py` | makes a pattern from some words |
| `generalising.py` | makes a rewrite from a correction |
| `examples.py` | keeps a rule's example sentences |
| `text.py` | reads and writes the plain-text file |
"""

from workbench.treebank.knowledge.rules.book import RuleMatch, avoided
from workbench.treebank.knowledge.rules.text import read_rules, rules_from_text, rules_text

__all__ = ["RuleMatch", "avoided", "read_rules", "rules_from_text", "rules_text"]
