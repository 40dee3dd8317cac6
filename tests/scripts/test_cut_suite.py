import re

import pytest

from scripts import cut_suite
from workbench.errors import WorkbenchError
from workbench.treebank.io import conllu

PARTS = ("seed", "dev", "pool", "test")


def numbered(path, numbers):
    path.write_text("".join(f"1\tw{n}\t_\tX\t_\t_\t0\troot\t_\t_\n\n" for n in numbers))
    return str(path)


def test_each_sentence_goes_to_one_part_and_the_last_are_the_test(tmp_path):
    files = numbered(tmp_path / "a", range(250)), numbered(tmp_path / "b", range(250, 450))
    cut_suite.main([str(tmp_path / "suite"), *files, "--test", "20"])
    seed, dev, pool, test = (
        [int(tree.forms[0][1:]) for tree in conllu.read(tmp_path / f"suite/{part}.conllu")]
        for part in PARTS
    )
    assert (len(seed), len(dev), test) == (300, 100, list(range(430, 450)))
    assert sorted(seed + dev + pool) == list(range(430)) != seed + dev + pool
    with pytest.raises(WorkbenchError, match="exists"):
        cut_suite.main([str(tmp_path / "suite"), *files, "--test", "30"])
    with pytest.raises(WorkbenchError, match="450 trees"):
        cut_suite.main([str(tmp_path / "other"), *files])
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize("name", ["ur_udtb", "it_twittiro", "ar_pud", "zh_gsdsimp"])
def test_a_suite_is_cut_again_byte_for_byte(shared, tmp_path, name):
    def by_id(tree):
        prefix, number = re.fullmatch(r"(\D*)(\d+)", tree.comment("sent_id")).groups()
        return prefix, int(number)

    suite = shared / "treebanks" / name
    seed, dev, pool, test = (conllu.read(suite / f"{part}.conllu") for part in PARTS)
    conllu.write(tmp_path / "all.conllu", [*sorted(seed + dev + pool, key=by_id), *test])
    cut_suite.main([str(tmp_path / name), str(tmp_path / "all.conllu"), "--test", str(len(test))])
    for file in suite.glob("*.conllu"):
        assert (tmp_path / name / file.name).read_bytes() == file.read_bytes()
