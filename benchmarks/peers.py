"""The peers as commands: python -m benchmarks.peers train|run ...

UDPipe runs with its default settings. A `part` is its `tagger`, its `parser`, or `all`, which adds
the tokenizer and reads raw text with one post on each line.
"""

import sys
from pathlib import Path

UDPIPE = (sys.executable, "-m", "benchmarks.peers")


def malt(jar: Path, folder: Path, mode: str, *options: object) -> tuple[object, ...]:
    """MaltParser with its defaults: arc-eager and liblinear.

    Unless told, it reads CoNLL-X, whose POSTAG is the often empty XPOS, and labels roots ROOT.
    """
    own = ("-if", "conllu", *(("-grl", "root") if mode == "learn" else ()))
    return ("java", "-jar", jar, "-c", "malt", "-w", folder, "-m", mode, *own, *options)


def _options(part: str, step: str) -> str:
    """What UDPipe is told about a step. The empty text asks for its defaults."""
    return "" if part in (step, "all") else "none"


def train(part: str, trees: str, model: str) -> None:
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(Path(trees).read_text(encoding="utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    steps = _options(part, "tokenizer"), _options(part, "tagger"), _options(part, "parser")
    made = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *steps)
    Path(model).write_bytes(made)


def run(part: str, model: str, source: str, output: str) -> None:
    from ufal import udpipe

    loaded = udpipe.Model.load(model)
    reading = "tokenizer=presegmented" if part == "all" else "conllu"
    steps = _options(part, "tagger"), _options(part, "parser")
    pipeline = udpipe.Pipeline(loaded, reading, *steps, "conllu")
    text = pipeline.process(Path(source).read_text(encoding="utf-8"))
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    (train if sys.argv[1] == "train" else run)(*sys.argv[2:])
