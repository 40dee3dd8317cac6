"""How a folder's files are arranged. A file is a place, and a set is a use.

A file's name suggests the set of the sentences that first arrive from it. After that, moving a
sentence to another set moves nothing in the folder, and renaming a file changes no set.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from workbench.project.entry import Split
from workbench.project.exchange.sync.files import Block, TreeFile, set_named, sibling
from workbench.project.exchange.sync.links import Link

#: Where new trees go among files that are not named for sets, such as one for each recording.
_NEW_TREES = "trees.conllu"


class FolderLayout:
    def __init__(
        self, files: Mapping[str, TreeFile], pairs: Iterable[tuple[Link, Block]], may_teach: bool
    ) -> None:
        """Work out which set each file stands for.

        `may_teach` says that the project has no test set, and nothing else to learn from.
        """
        self._files = files
        named = {file.split for file in files.values() if file.blocks} - {Split.POOL}
        self.has_training_part = bool(named & {Split.TRAIN, None})
        #: UD files a small treebank wholly as test. Its trees are then used as training trees.
        self.is_wholly_test = may_teach and named == {Split.TEST}
        self._homes: dict[str, Counter[str]] = defaultdict(Counter)
        for link, block in pairs:
            # A sentence from the pool's file keeps counting as pool, whatever the file is renamed
            # to, until the user agrees to make it gold.
            home = link.split if link.split == Split.POOL else self.home_of(link, block)
            self._homes[block.file][home] += 1
        self._names: dict[Split, str] = {}

    def home_of(self, link: Link, block: Block) -> str:
        """Return the home of a sentence that was synced before, now that it lies in this block."""
        named = block.source.split
        if link.file == block.file or named in (None, set_named(link.file)):
            return link.split
        return self._named_use(block.source)

    def use_of(self, file: TreeFile) -> str:
        """Return the set for a new sentence in this file, or "" if that depends on the sentence."""
        for home, count in self._homes[file.name].most_common(1):
            if file.split is None or 2 * count >= len(file.blocks):
                return home
        return self._named_use(file)

    def _named_use(self, file: TreeFile) -> str:
        if self.is_wholly_test and file.split == Split.TEST:
            return Split.TRAIN
        return file.split or ""

    def takes(self, file: TreeFile, split: Split) -> bool:
        """Return whether a new tree of this set may go into this file."""
        return file.split == split or file.name == self.name_for(split)

    def name_for(self, split: Split) -> str:
        """Return the name of the file for a new tree of this set. The file may not exist yet."""
        if split not in self._names:
            self._names[split] = self._name_for(split)
        return self._names[split]

    def _name_for(self, split: Split) -> str:
        files = list(self._files.values())
        own = [file for file in files if file.split == split]
        if not own and split != Split.TRAIN:
            own = [file for file in files if not file.split and self.use_of(file) == split]
        if own:
            return own[-1].name
        teaching = [file for file in files if self.use_of(file) in (Split.TRAIN, "")]
        is_by_set = any(file.split == Split.TRAIN for file in files)
        if teaching and not is_by_set and split != Split.TEST:
            released = [file for file in teaching if file.split] or teaching
            return released[-1].name if len(released) == 1 or released[-1].split else _NEW_TREES
        model = next((file for file in files if file.split), None)
        return sibling(model.name, split) if model else f"{split}.conllu"
