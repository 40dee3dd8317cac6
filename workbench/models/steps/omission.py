"""The step that leaves empty the columns that the user does not annotate."""

from dataclasses import dataclass

from workbench.models.steps.knowledge import knowledge_of
from workbench.models.steps.step import Chunk, Pipeline, UnlearningStep
from workbench.treebank.unannotated import drop_guesses


@dataclass(frozen=True)
class OmissionStep(UnlearningStep):
    """It comes after every step that writes a tag, so the parser still reads all the guesses."""

    name = "omission"
    needs = ("knowledge",)
    gives = ("annotated columns",)
    follows_tagging = True

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        if unannotated := knowledge_of(inputs).unannotated:
            for sentence in chunk.sentences:
                drop_guesses(sentence, unannotated)
