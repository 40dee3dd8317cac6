"""These functions find what sentences were earlier: as imported, or before a split or a merge."""

import json
from collections import defaultdict
from collections.abc import Sequence

from workbench.project.entry import Split
from workbench.project.project import Project
from workbench.treebank.sentence import Sentence

# This finds the earlier wordings of some sentences. `kin` starts with every version of each. It
# then follows splits and merges to the versions of other sentences that held the same words. A
# split or a merge is a step of two versions, one of which adds or removes a sentence. The result
# has one version for each wording that differs from the present one.
_KIN = """WITH RECURSIVE kin(id, version) AS (
    SELECT sentence, versions.id FROM json_each(?) CROSS JOIN versions ON sentence = value
    UNION SELECT kin.id, previous FROM kin CROSS JOIN versions ON versions.id = kin.version
        WHERE previous IS NOT NULL
    UNION SELECT kin.id, iif(own.removed, other.id, other.previous) FROM kin
        CROSS JOIN versions AS own ON own.id = kin.version
        CROSS JOIN steps ON steps.id = own.step AND NOT is_import
            AND (SELECT count(*) FROM (SELECT 1 FROM versions WHERE step = steps.id LIMIT 3)) = 2
        CROSS JOIN versions AS other ON other.step = own.step AND other.id != own.id
        WHERE other.previous IS NOT NULL
            AND (own.previous IS NULL OR own.removed != other.removed)
)
SELECT json_group_array(json_array(id, version)) FROM (
    SELECT kin.id, min(kin.version) AS version FROM kin
    CROSS JOIN versions AS old ON old.id = kin.version
    CROSS JOIN sentences AS now ON now.id = kin.id
    WHERE old.text_key IS NOT now.text_key OR old.word_key IS NOT now.word_key
    GROUP BY kin.id, old.text_key, old.word_key
)"""
_FIRST_IN_POOL = """SELECT json_group_array(first.id) FROM corpus
    CROSS JOIN versions AS first ON first.sentence = corpus.id AND +first.step = origin
    CROSS JOIN steps ON steps.id = origin
    WHERE corpus.id BETWEEN ? AND ? AND is_import AND first.split = 'pool'"""
#: Sentences are read this many at a time, because saving an edit must wait for a running query.
_IDS_PER_READ = 2000


def other_wordings(project: Project, ids: Sequence[int]) -> dict[int, list[Sentence]]:
    """Return, by id, the differently worded sentences that once held each sentence's words."""
    pairs = project.query_list(_KIN, (json.dumps(list(ids)),))
    found = defaultdict(list)
    for (id, _), stored in zip(pairs, project.fetch([each for _, each in pairs]), strict=True):
        found[id].append(stored.entry().sentence)
    return dict(found)


def every_wording(project: Project) -> list[Sentence]:
    """Return every wording that a model may have learnt here, even borrowed or deleted ones."""
    versions = project.query_list(
        "SELECT json_group_array(id) FROM (SELECT max(id) AS id FROM versions WHERE NOT removed"
        " GROUP BY sentence, text_key, word_key, words)"
    )
    return [stored.entry().sentence for stored in project.fetch(sorted(versions))]


def first_pool_versions(project: Project, most: int) -> list[Sentence]:
    """Return an even sample of the sentences imported into the pool, as they were imported."""
    ((last,),) = project.query("SELECT coalesce(max(id), 0) FROM sentences")
    versions = sorted(
        version
        for start in range(0, last + 1, _IDS_PER_READ)
        for version in project.query_list(_FIRST_IN_POOL, (start, start + _IDS_PER_READ - 1))
    )
    sample = versions[:: len(versions) // most + 1]
    return [stored.entry().sentence for stored in project.fetch(sample)]


def moved_aside(project: Project, since: float = 0) -> list[int]:
    """Return the ids of accepted trees that moved from train to dev or test after time `since`."""
    return project.query_list(
        """SELECT json_group_array(id) FROM corpus WHERE split IN ('dev', 'test') AND EXISTS (
            SELECT 1 FROM versions AS new CROSS JOIN versions AS old ON old.id = new.previous
            CROSS JOIN steps ON steps.id = new.step
            WHERE new.sentence = corpus.id AND new.split IN ('dev', 'test') AND time > ?
                AND old.split = 'train' AND old.status = 'accepted')""",
        (since,),
    )


def imports(project: Project) -> list[int]:
    """Return the ids of the import steps that have not been undone."""
    listed = project.query_list(
        "SELECT json_group_array(id) FROM steps WHERE is_import AND state IN ('done', 'settled')"
    )
    return sorted(listed)


def gold_versions(project: Project, split: Split) -> dict[int, int]:
    """Map the id of each accepted tree of a set to its present version, which any edit changes."""
    listed = project.query_list(
        "SELECT json_group_array(json_array(id, version)) FROM corpus"
        " WHERE split = ? AND status = 'accepted'",
        (split,),
    )
    return dict(sorted(listed))
