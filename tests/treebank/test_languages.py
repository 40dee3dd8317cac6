import pytest

from workbench.errors import WorkbenchError
from workbench.treebank.languages import language_code, languages, titles_by_any_name


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *[(typed, "ur") for typed in ("Urdu", " urdu ", "URDU", "ur", "UR", "urd", "Urdu (ur)")],
        ("Greek", "el"),
        ("Punjabi", "pa"),
        ("Saraiki", "skr"),
        ("Swahili", "sw"),
        ("ga", "ga"),
        ("Ga", "gaa"),
        ("qaa", "qaa"),
        ("", ""),
    ],
)
def test_a_name_or_a_code_gives_uds_code(typed, code):
    assert language_code(typed) == code


def test_every_title_reads_back():
    assert [language_code(title) for title in languages().values()] == list(languages())
    assert all(language_code(title) == code for title, code in titles_by_any_name().items())


@pytest.mark.parametrize(("typed", "title"), [("punj", "Punjabi (pa)"), ("pash", "Pashto (ps)")])
def test_the_start_of_any_name_suggests_the_widely_written_language_first(typed, title):
    assert next(each for each in titles_by_any_name() if each.lower().startswith(typed)) == title
    with pytest.raises(WorkbenchError, match=f"Did you mean: {title[:-5]}"):
        language_code(typed)


@pytest.mark.parametrize(("typed", "offer"), [("Urdoo", r"Urdu \(ur\)"), ("Bari", r"\(bfa\)")])
def test_a_doubtful_name_is_refused_with_offers(typed, offer):
    with pytest.raises(WorkbenchError, match=offer):
        language_code(typed)


def test_the_start_of_another_name_is_completed_to_the_widely_written_language():
    first = next(each for each in titles_by_any_name() if each.lower().startswith("fars"))
    assert first == "Farsi (fa)"
