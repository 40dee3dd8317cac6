import random

import pytest

from workbench.errors import FileFaults, WorkbenchError
from workbench.files import MAX_LINE, atomic_write
from workbench.treebank.io import conllu
from workbench.treebank.sentence import MAX_WORDS, EmptyNode, MultiwordToken, Sentence, Word


def row(id, form="w", head="0", deprel="dep", misc="_"):
    return f"{id}\t{form}\t_\t_\t_\t_\t{head}\t{deprel}\t_\t{misc}\n"


def other(id):
    return row(id, "x", "_", "_")


TWO = row(1) + row(2, head=1)
ONE = row(1) + "\n"
CLEAN = f"# text = w w\n{TWO}\n{ONE}"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "درخت one.conllu").write_bytes(text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "# newdoc\n# newpar id = p\n#free\n#\n#a=b\n#  a  =  b = c \n# a = again\n" + ONE,
        row(1, misc="Gloss=a=b|bare|Gloss=c") + "\n",
        row(1, "10 000") + row(2, "#tag") + row(3, "_") + "\n",
        row(1, "a\u2028b\x85\x0c\u200c\u200f\u00a0\ufeff") + "\n",
        other("0.1") + other("1-2") + row(1) + other("1.1") + other("1.2") + row(2) + "\n",
        other(1) + other(2) + "\n",
        row(1, head=2) + row(2, head=1) + row(3) + row(4) + "\n",
        "# global.columns = FORM ID PARSEME:MWE\nw\t1\t*\n\nv\t1\t1:LVC\n\n",
        "# global.columns = FORM HEAD\n#tag\t0\n2\t1\n1\t1\n#b\t1\n\n# a = b\n#c\t0\n\n",
    ],
)
def test_what_is_read_is_written_back_byte_for_byte(saved, tmp_path, text):
    conllu.write(copy := tmp_path / "copy.conllu", conllu.read(saved(text)))
    assert copy.read_bytes() == text.encode()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.rstrip("\n"),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("_\n", "_ \r\n"),
        "\n\n" + CLEAN.replace("\n\n", "\n\n \n\t\t\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n\n1", "\n\n\ufeff1"),
    ],
)
def test_files_as_users_save_them_read_like_clean_ones(saved, text):
    assert conllu.read(saved(text)) == conllu.loads(CLEAN)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (row(1) + row(2).replace("\t", " ", 1), 2, "expected 10 columns"),
        (row(1) + row(2, "a\nb"), 2, "expected 10 columns"),
        (row(1, head=""), 1, "HEAD is empty"),
        (CLEAN.replace("\n", "\r"), 1, "carriage return"),
        (TWO.replace("\n", "\r"), 1, "carriage return"),
        (row(1, head="x"), 1, "HEAD is 'x'"),
        (row(1) + row(2, head=3), 2, "past the last word"),
        (row(1) + other("2-3") + row(2), 2, "past the last word"),
        (other("1-2") + row(1) + other("2-3") + row(2) + row(3), 3, "overlap"),
        (row(1) + row(3), 2, "where 2 should come"),
        (row(1) + other("1.2"), 2, "where 2 should come"),
        (ONE + "# text = lost\n", 3, "no words"),
        ("# global.columns = ID UPOS\n1\tX\n", 1, "must name FORM"),
        ("".join(map(row, range(1, MAX_WORDS + 2))), MAX_WORDS + 1, "limit"),
        (ONE + "#" * (MAX_LINE + 1), 3, "limit"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_fault_names_file_line_and_cause(saved, text, line, cause):
    with pytest.raises(FileFaults, match=rf"درخت one\.conllu, line {line}: .*{cause}"):
        conllu.read(saved(text))


def test_every_fault_is_listed_and_the_sound_sentences_can_be_had(saved):
    faults = []
    path = saved(row(2) + "\n" + ONE + row(1, head=9) + "\n" + ONE)
    assert [sentence.line for sentence in conllu.stream(path, faults=faults)] == [3, 7]
    assert [fault.line for fault in faults] == [1, 5]


def random_sentence(rng):
    def word(head=None):
        cells = ["".join(rng.choices("a_#1-.=| ہ😀\u2028", k=rng.randint(1, 3))) for _ in range(8)]
        return Word(*cells[:5], head, *cells[5:7], cells[7].rstrip(" ") or " ")

    length = rng.randint(1, 6)
    return Sentence(
        [word(rng.choice([None, *range(length + 1)])) for _ in range(length)],
        [f"#{word().form}" for _ in range(rng.randint(0, 2))],
        [MultiwordToken(n, n + 1, word()) for n in range(1, length, 2) if rng.random() < 0.3],
        [EmptyNode(n, 1, word()) for n in range(length + 1) if rng.random() < 0.2],
    )


def test_random_sentences_read_back_as_written(tmp_path):
    rng = random.Random(0)
    sentences = [random_sentence(rng) for _ in range(1000)]
    conllu.write(path := tmp_path / "random.conllu", sentences)
    assert conllu.read(path) == sentences


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(saved):
    path = saved(CLEAN)
    with pytest.raises(WorkbenchError, match="No space"), atomic_write(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [each.read_bytes() for each in path.parent.iterdir()] == [CLEAN.encode()]


def test_a_missing_file_or_encoding_is_named(saved, tmp_path):
    with pytest.raises(WorkbenchError, match=r"absent\.conllu: cannot be read"):
        conllu.read(tmp_path / "absent.conllu")
    with pytest.raises(WorkbenchError, match="no text encoding called 'urdu'"):
        conllu.read(saved(CLEAN), "urdu")
