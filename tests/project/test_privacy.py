import pytest

from workbench.models.tokenizer.rules import tokenize
from workbench.project import privacy
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange import exporting
from workbench.project.project import Project
from workbench.treebank.io import conllu


def add(project, *texts):
    entries = [(None, Entry(0, tokenize(text), Split.POOL, Status.RAW)) for text in texts]
    return project.commit("Add", added=entries).added


def hidden_texts(project):
    hide = privacy.hider(project)
    return [hide(entry.sentence).text for entry in project.entries()]


@pytest.fixture
def posts(tmp_path):
    with Project.create(tmp_path / "p.treebank") as project:
        add(project, "@sana_k hi", "@bilal and @Sana_K", "ask sana_k")
        yield project


def test_a_person_keeps_a_number_whatever_is_added_or_deleted(posts):
    assert hidden_texts(posts) == ["@USER1 hi", "@USER2 and @USER1", "ask USER1"]
    posts.commit("Delete", removed=posts.ids()[:2])
    add(posts, "@ali @bilal")
    assert hidden_texts(posts) == ["ask USER1", "@USER3 @USER2"]
    assert not privacy.is_private(posts)
    assert "sana" not in str(posts.query("SELECT * FROM stand_ins"))


def test_a_reader_beside_the_window_makes_the_project_private_and_its_numbers_hold(posts):
    with Project.open(posts.path, read_only=True) as reader:
        privacy.make_private(reader)
        assert privacy.hider(reader)(tokenize("@guest")).text == "@USER3"
    assert privacy.is_private(posts)
    add(posts, "@ali @guest")
    assert hidden_texts(posts)[-1] == "@USER4 @USER3"
    assert posts.get("private") is True
    privacy.end_privacy(posts)
    assert not privacy.is_private(posts)


def test_a_reader_alone_stores_privacy_in_the_project_itself(posts, tmp_path):
    posts.close()
    with Project.open(posts.path, read_only=True) as reader:
        privacy.make_private(reader)
        assert privacy.is_private(reader) and hidden_texts(reader)[0] == "@USER1 hi"
    with Project.open(posts.path.rename(tmp_path / "moved.treebank")) as moved:
        assert privacy.is_private(moved)


@pytest.mark.parametrize("numbered_before", [False, True])
def test_the_numbers_of_a_folder_are_adopted_and_never_given_to_another(posts, numbered_before):
    add(posts, "@USER4 @ali")
    if numbered_before:
        hidden_texts(posts)
    with posts.transaction():
        privacy.adopt_stand_ins(posts, [(tokenize("@bilal hi"), tokenize("@USER1 hi @USER7"))])
    assert privacy.is_private(posts)
    _, (bilal, _, sana), _, (other, ali) = (text.split() for text in hidden_texts(posts))
    assert (bilal, other) == ("@USER1", "@USER4")
    assert len({bilal, sana, other, ali, "@USER7"}) == 5


def test_silver_trees_from_a_file_get_lasting_stand_ins(posts, tmp_path, monkeypatch):
    trees = [tokenize(f"@guest{number} and @bilal") for number in range(50)]
    monkeypatch.setattr(exporting, "silver_trees", lambda _: trees)
    privacy.make_private(posts)
    exporting.export_set(posts, exporting.SILVER, tmp_path / "silver.conllu")
    assert conllu.read(tmp_path / "silver.conllu")[-1].text == "@USER52 and @USER2"
    add(posts, "@ali @guest0")
    assert hidden_texts(posts)[-1] == "@USER53 @USER3"


@pytest.mark.parametrize(
    ("label", "hidden"),
    [
        ("obl of word 4, 7654101", "obl of word 4, PHONE"),
        ("In “call … 7654101” the relation is obj", "In “call … PHONE” the relation is obj"),
        ("vocative of word 1, Bilal", "vocative of word 1, USER2"),
        ("nummod of word 2, 1947", "nummod of word 2, 1947"),
    ],
)
def test_a_word_that_is_hidden_in_its_sentence_is_hidden_inside_a_cell(posts, label, hidden):
    add(posts, "call 0300-7654101", "Bilal is @bilal", "in 1947")
    assert privacy.label_hider(posts)(label) == hidden


def test_an_older_copy_in_the_projects_place_is_private_too(tmp_path):
    path = tmp_path / "older.treebank"
    Project.create(path).close()
    older = path.read_bytes()
    with Project.open(path) as project:
        privacy.make_private(project)
    path.write_bytes(older)
    with Project.open(path) as project:
        assert privacy.is_private(project)
        privacy.end_privacy(project)
        assert not privacy.is_private(project)
