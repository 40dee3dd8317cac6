"""How well the tokenizer finds the tokens of each suite's test sentences from their `# text`."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from benchmarks.common import SUITES, load, report
from workbench.models.tokenizer.rules import tokenize


def spans(forms: Iterable[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate((len("".join(form.split())) for form in forms), initial=0)))


if __name__ == "__main__":
    for suite in SUITES:
        agreed = total = 0
        for sentence in load(suite, "test"):
            gold = spans(token.form for token in sentence.tokens)
            found = spans(tokenize(sentence.text).forms)
            agreed += len(gold & found)
            total += len(gold) + len(found)
        report(f"{suite}: token F1", 200 * agreed / total, "%")
