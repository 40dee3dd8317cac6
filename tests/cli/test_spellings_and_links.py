from typer.testing import CliRunner

from workbench.cli.main import app
from workbench.treebank.io import conllu

SAID = (
    "1\tوہ\tوہ\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tکہا\tکہنا\tVERB\t_\tAspect=Perf\t0\troot\t_\t_\n\n"
)
EAT = "1\tتو\tتو\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tکھا\tکھانا\tVERB\t_\tMood=Imp\t0\troot\t_\t_\n\n"


def test_a_rare_word_is_not_taken_for_a_common_look_alike_nor_a_link_for_a_word(tmp_path):
    trees, posts, model, parsed = (tmp_path / name for name in ("t.conllu", "p.txt", "m", "out"))
    trees.write_text(SAID * 8 + EAT * 2, encoding="utf-8")
    posts.write_text("کھا\nکہا\nوہ express.pk dawn.com\n", encoding="utf-8")
    for command in (["train", trees, "-o", model], ["parse", model, posts, "-o", parsed]):
        assert CliRunner().invoke(app, list(map(str, command))).exit_code == 0
    eat, said, links = conllu.read(parsed)
    assert (eat.words[0].lemma, eat.words[0].feats) == ("کھانا", "Mood=Imp")
    assert (said.words[0].lemma, said.words[0].feats) == ("کہنا", "Aspect=Perf")
    assert [word.upos for word in links.words[1:]] == ["SYM", "SYM"]
