"""Which of the project's sentences each sentence of the folder is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.db.rows import Stored
from workbench.project.entry import Split
from workbench.project.exchange.sync import links, texts
from workbench.project.exchange.sync.files import Block, TreeFile
from workbench.project.exchange.sync.folder import folder_of
from workbench.project.exchange.sync.git import Repository
from workbench.project.exchange.sync.hiding import pair_hidden
from workbench.project.exchange.sync.links import Link
from workbench.project.exchange.sync.merges import mend_merges
from workbench.project.project import Project
from workbench.treebank import identity
from workbench.treebank.identity import Pairing, Seen
from workbench.treebank.sentence import Sentence

_UNLINKED = """SELECT json_group_array(json_array(version, sent_id, removed, first, remover))
    FROM (SELECT version, sent_id, removed,
        (SELECT split FROM versions WHERE sentence = sentences.id ORDER BY id LIMIT 1) AS first,
        (SELECT source FROM versions CROSS JOIN steps ON steps.id = step
            WHERE versions.id = version) AS remover
    FROM sentences WHERE split != 'borrowed'
        AND origin IN (SELECT id FROM steps WHERE state IN ('done', 'settled'))
        AND id NOT IN (SELECT sentence FROM synced WHERE digest != '') ORDER BY anchor, rank)"""
#: A pool sentence with fewer letters, such as "yes", is too common to be known by its words.
_SHORTEST_POST = 8


@dataclass(frozen=True)
class Unlinked:
    """A sentence of the project, or of its bin, that the folder did not hold at the last sync."""

    stored: Stored
    #: The set into which it first came.
    first_split: str
    #: The source of the step that removed it, or None if it is in the corpus.
    remover: str | None


def pair_with_links(
    project: Project, folder: Path, files: Mapping[str, TreeFile], repository: Repository
) -> Pairing[Link, Block]:
    """Pair the sentences that the folder had at the last sync with those that it has now."""
    known = links.load(project)
    if not files and (known or not project.ids()) and folder_of(project) != folder.resolve():
        raise WorkbenchError(f"{folder}: there are no CoNLL-U files in this folder.")
    pairing = Pairing(known, (block for file in files.values() for block in file.blocks))
    pairing.by_copy(lambda each: (each.file, each.digest))
    # If a link's file is gone, it may have been renamed, so its sentence is sought in any file.
    # Other links are first sought in their own file, so that a stale copy elsewhere cannot win.
    pairing.by_copy(lambda each: None if _has_its_file(each, files) else each.digest)
    mend_merges(project, repository, pairing.new, pairing.old)
    if pairing.new:
        links.read_texts(project, pairing.old)
    pairing.by_id_and_words()
    pairing.by_copy(lambda each: each.digest)
    former = folder_of(project)
    if known and former != folder.resolve() and 2 * len(pairing.pairs) < len(known):
        raise WorkbenchError(
            f"{folder} holds another treebank than {former}, with which this project is kept "
            "in step. Import its files, or give it a project of its own."
        )
    pairing.as_versions()
    pair_hidden(pairing, lambda link: texts.as_sentence(link.text), _if_sound)
    return pairing


def pair_with_unlinked(project: Project, new: Sequence[Block]) -> list[tuple[Unlinked, Block]]:
    """Find the new blocks that the project has already: imported, in its pool, or in its bin."""
    listed = project.query_list(_UNLINKED) if new else []
    present: list[Seen[Unlinked]] = []
    removed: list[Seen[Unlinked]] = []
    stored = project.fetch([version for version, *_ in listed])
    for (_, name, is_removed, first, remover), each in zip(listed, stored, strict=True):
        text = texts.as_text(each.entry().sentence) if each.layout else each.text
        unlinked = Unlinked(each, first, remover if is_removed else None)
        (removed if is_removed else present).append(Seen(unlinked, name, texts.letters(text)))
    pairs: list[tuple[Seen[Unlinked], Block]] = []
    for candidates in (present, removed):
        pairing = Pairing(candidates, new)
        pairing.by_id_and_words()
        if pairing.is_one_source():
            pairing.by_id_and_edit()
        # A pool's ids are only numbers, which differ from one colleague's project to another's.
        posts = Pairing(filter(_is_post, pairing.old), pairing.new)
        posts.by_words()
        pairing.take(posts.pairs)
        pair_hidden(pairing, lambda each: each.item.stored.entry().sentence, _if_sound)
        pairs += pairing.pairs
        new = pairing.new
    return [(each.item, block) for each, block in pairs]


def _has_its_file(each: Link | Block, files: Mapping[str, TreeFile]) -> bool:
    return isinstance(each, Link) and each.file in files


def _is_post(each: Seen[Unlinked]) -> bool:
    is_numbered = each.item.first_split == Split.POOL and not identity.names_its_source(each.name)
    return is_numbered and len(each.letters) >= _SHORTEST_POST


def _if_sound(block: Block) -> Sentence | None:
    return None if block.fault else block.read()
