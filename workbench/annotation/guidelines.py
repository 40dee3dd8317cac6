"""This module writes the rules' notes and examples as one page, which needs no other file."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.progress import Progress
from workbench.project import privacy
from workbench.project.direction import project_direction
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import AVOID, CHECK, REWRITE, SEARCH, in_order
from workbench.treebank.knowledge.rules.examples import Example, examples_of
from workbench.treebank.knowledge.rules.problems import is_guideline
from workbench.treebank.text.direction import Direction

_USES = {
    SEARCH: "The pattern finds the words that this is about",
    CHECK: "A tree that matches the pattern has an error",
    AVOID: "Proposals avoid the pattern",
    REWRITE: "Proposals that match the pattern are rewritten",
}


def write_guidelines(project: Project, path: Path, progress: Progress, *, anonymise: bool) -> None:
    """Write the page. A saved search that has no note is left out."""
    stored = project.knowledge.current().rules
    rules = [rule for rule in stored if rule.use != SEARCH or is_guideline(rule)]
    if anonymise:
        hidden = privacy.fact_hider(project, rules).hide_all(rules)
        rules = [rule for rule in hidden if isinstance(rule, SavedRule)]
    rules = in_order(rules)
    if not rules:
        raise WorkbenchError("There are no guidelines yet. Give a saved search a note.")
    direction = project_direction(project)
    links = [
        f'<li><a href="#rule-{number}" dir="auto">{escape(rule.name)}</a></li>'
        for number, rule in enumerate(rules, 1)
    ]
    body = [f"<nav><ol>{''.join(links)}</ol></nav>"]
    for number, rule in enumerate(rules, 1):
        progress.step((number - 1) / len(rules), "Drawing the examples")
        body += _section(number, rule, direction)
    page = Template(asset("resources/guidelines.html").read_text(encoding="utf-8"))
    title = escape(f"Annotation guidelines: {project.path.stem}")
    write_whole(path, [page.substitute(title=title, body="\n".join(body)).encode()])


def _section(number: int, rule: SavedRule, direction: Direction) -> Iterator[str]:
    yield f'<section id="rule-{number}"><h2 dir="auto">{escape(rule.name)}</h2>'
    for paragraph in filter(None, rule.note.split("\n")):
        yield f'<p dir="auto">{escape(paragraph)}</p>'
    for example in examples_of(rule):
        yield _figure(example, direction)
    code = escape("\n".join(filter(None, (rule.pattern, rule.changes))))
    yield f"<details><summary>{_USES.get(rule.use, '')}</summary><pre>{code}</pre></details>"
    yield "</section>"


def _figure(example: Example, direction: Direction) -> str:
    # Drawing needs matplotlib, which is slow to import.
    from workbench.figures.trees.export import tree_svg

    sentence = example.sentence
    side = "rtl" if direction.is_rtl(sentence) else "ltr"
    text = ""
    for id, word in enumerate(sentence.words, 1):
        form = f"<bdi>{escape(word.form)}</bdi>"
        text += f"<mark>{form}</mark>" if id in example.words else form
        text += " " if word.space_after else ""
    tree = tree_svg(example.excerpt().sentence, direction=direction)
    kind = "wrong" if example.is_wrong else "right"
    return (
        f'<figure><figcaption class="{kind}">{example.caption}</figcaption>'
        f'<p class="text" dir="{side}">{text}</p>'
        f'<div class="tree" dir="{side}">{tree}</div></figure>'
    )
