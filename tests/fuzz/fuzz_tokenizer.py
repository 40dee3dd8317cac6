"""Any text is refused with a message, or becomes words that spell it and can be saved."""

import unicodedata

import atheris
import regex

from tests.fuzz.harness import fuzz
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.treebank.io import conllu

with atheris.instrument_imports():
    from workbench.models.tokenizer.rules import tokenize
    from workbench.treebank.text.sentences import split_sentences


def visible(text):
    return regex.sub(r"[\s\p{Cc}\p{Cf}]", "", text)


def target(data):
    text = data.decode(errors="ignore")
    assert visible("".join(split_sentences(text))) == visible(text)
    try:
        sentence = tokenize(text)
    except WorkbenchError:
        return
    assert sentence.spelled == sentence.text
    assert visible(sentence.text) == visible(unicodedata.normalize("NFC", text))
    assert all(map(visible, sentence.forms))
    assert conllu.dumps(conllu.loads(conllu.dump(sentence))) == conllu.dump(sentence)


if __name__ == "__main__":
    posts = [
        asset(f"sample_data/{name}/raw.txt").read_text("utf-8") for name in ("urdu", "english")
    ]
    fuzz(target, [*posts, "\u200fa\u200d \u2066@b\u2069 1️⃣ :-) l'a U.S. &amp; a@b.c"])
