"""The encoder's own process: its crashes, its rests, and tunings that are interrupted."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from workbench.annotation.correcting import Correction, proposal_for
from workbench.annotation.retraining import is_best_due, retrain, train_best
from workbench.errors import WorkbenchError
from workbench.learning.training import choose_recipe
from workbench.models.encoder import cache, gpu, process
from workbench.models.encoder.tuning import driving, resuming
from workbench.models.encoder.vectors import Encoder
from workbench.models.steps.step import Pipeline
from workbench.models.steps.tuning import TuningStep, tune
from workbench.models.training import train
from workbench.progress import SILENT, Cancelled, Progress
from workbench.project.entry import Split
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.io import conllu


@pytest.fixture
def told():
    heard = []
    process.tell_failures_to(heard.append)
    yield heard
    process.tell_failures_to(lambda _: None)
    process.stop()


@pytest.fixture
def short(recipe):
    cache.clear_cache()
    return replace(recipe, settings=recipe.settings | {"tuning_epochs": 3})


@pytest.fixture
def read(tiny):
    """Have the process read a sentence that is not in the cache."""

    def read():
        cache.clear_cache()
        return Encoder.open(str(tiny), 2).vectors([("the", "dog")], SILENT)

    return read


def kill():
    os.kill(process.process_id(), signal.SIGTERM)


def steps_of(recipe, trees, at_step=lambda done: None, **options):
    """Tune, and return the result and the shares that were reported as done."""
    shares = []
    progress = Progress(lambda done, _: done and (shares.append(done), at_step(done)))
    return tune(recipe, trees, [1.0] * len(trees), progress=progress, **options), shares


def interrupt(recipe, trees):
    def stop(done):
        if done > 0.7:
            raise Cancelled

    with pytest.raises(Cancelled):
        steps_of(recipe, trees, stop)


def test_a_crash_costs_nothing_and_she_is_told(read, told):
    before = read()
    kill()
    assert np.array_equal(read(), before)
    assert len(told) == 1
    assert "started again" in told[0]


def test_a_tuning_goes_on_from_its_last_save_after_a_crash(short, trees, told, monkeypatch):
    monkeypatch.setattr(driving, "SAVING_SECONDS", 0)
    killed = []
    _, shares = steps_of(
        short, trees, lambda done: done > 0.5 and not killed and killed.append(kill())
    )
    assert len(told) == 1
    assert shares[-1] == 1
    assert min(np.diff(shares)) > -0.2
    assert not resuming.is_any_kept()


def test_it_gives_up_on_a_process_that_keeps_ending_and_later_tries_again(read, told, monkeypatch):
    process.stop()
    with monkeypatch.context() as patch:
        patch.setattr(process.extras, "python_command", lambda _: [sys.executable, "-c", ""])
        with pytest.raises(WorkbenchError, match="Your trees are safe"):
            read()
    assert len(read()) == 2


@pytest.mark.parametrize(
    "failure", ["raise RuntimeError('no kernel image')", "__import__('os')._exit(1)"]
)
def test_a_gpu_that_fails_its_test_is_left_for_the_processor(read, told, monkeypatch, failure):
    script = (
        "from workbench.models.encoder import worker\n"
        "from workbench.models.encoder.running import hardware\n"
        f"def fail(where): {failure}\n"
        "hardware.gpu, hardware._exercise = lambda: 'mps', fail\n"
        "worker.main()"
    )
    monkeypatch.setattr(process.extras, "python_command", lambda _: [sys.executable, "-c", script])
    try:
        process.switch_gpu(True)
        assert len(read()) == 2
        assert "graphics card failed" in process.describe_device()
        process.switch_gpu(False)
        assert "switched off" in process.describe_device()
        assert len(told) == 1
        assert "now uses the processor" in told[0]
    finally:
        gpu.allow(True)


def test_an_idle_process_ends_and_starts_again_when_it_is_needed(read, told, monkeypatch):
    monkeypatch.setattr(process, "IDLE_SECONDS", 0.05)
    read()
    for _ in range(600):
        time.sleep(0.05 if process.process_id() else 0)
    assert process.process_id() is None
    assert len(read()) == 2
    assert not told


def test_the_workbench_itself_never_imports_pytorch(tiny, tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('a file of hers was run')")
    script = (
        "import sys\n"
        "from workbench.models.encoder import cache, vectors\n"
        "from workbench.progress import SILENT\n"
        "cache.fetch, cache.keep = lambda _: {}, lambda _: None\n"
        "print(len(vectors.Encoder.open(sys.argv[1], 1).vectors([('a',)], SILENT)))\n"
        "print('torch' in sys.modules)"
    )
    command = [sys.executable, "-P", "-c", script, tiny]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout.split() == ["1", "False"], ran.stderr


def test_a_sentence_is_read_while_a_tuning_is_under_way(short, trees, read):
    found = []

    def read_meanwhile(done):
        if done > 0.5 and not found:
            thread = threading.Thread(target=lambda: found.append(read()))
            thread.start()
            thread.join()

    disturbed, _ = steps_of(short, trees, read_meanwhile)
    assert len(found[0]) == 2
    assert disturbed == steps_of(short, trees)[0]


def test_an_interrupted_tuning_resumes(short, trees):
    interrupt(short, trees)
    assert steps_of(short, trees)[1][0] > 0.7
    assert steps_of(short, trees)[1][0] < 0.2


def test_only_routine_retraining_resumes_with_more_trees_and_none_with_fewer(short, trees):
    interrupt(short, trees[:20])
    assert steps_of(short, trees[1:24], previous=Pipeline())[1][0] < 0.2
    assert steps_of(short, trees[:24])[1][0] < 0.2
    assert steps_of(replace(short, seed=1), trees[:20])[1][0] < 0.2
    assert steps_of(short, trees[:24], previous=Pipeline())[1][0] > 0.4


def test_a_damaged_save_is_passed_over(short, trees):
    interrupt(short, trees)
    [path] = cache.cache_file().parent.glob(f"*{cache.UNFINISHED}")
    path.write_bytes(path.read_bytes()[:500])
    assert steps_of(short, trees)[1][0] < 0.2


def test_tuning_again_goes_on_until_the_trees_have_grown_much_or_one_has_left(short, trees):
    def again(last, some):
        tuned, shares = steps_of(short, some, previous=Pipeline([TuningStep(last)]))
        return tuned, shares[0] > 0.4

    first, _ = steps_of(short, trees[:12])
    second, went_on = again(first, trees[:18])
    assert went_on
    assert len(second.trees) == 18
    assert not again(second, trees[:24])[1]
    assert not again(first, trees[1:18])[1]


@pytest.fixture
def project(short, trees, tmp_path):
    with Project.create(tmp_path / "p.treebank") as project:
        choose_recipe(project, short)
        conllu.write(path := tmp_path / "own.conllu", trees[:12])
        import_file(project, InputFile(path), Split.TRAIN)
        yield project


def test_standard_stands_in_until_best_is_ready(project, trees, tmp_path):
    def accept_more(done, _):
        if done > 0.3 and not more.exists():
            conllu.write(more, trees[12:14])
            import_file(project, InputFile(more), Split.TRAIN)
            assert retrain(project, SILENT).adopted
            assert project.models.current.recipe.parser == "committee"

    more = tmp_path / "more.conllu"
    assert not is_best_due(project)
    retrain(project, SILENT)
    assert project.models.current.recipe.parser == "committee"
    assert is_best_due(project)
    assert train_best(project, Progress(accept_more)).adopted
    assert [model.recipe.parser for model in project.models.list()] == ["fine-tuned"]
    assert not is_best_due(project)
    retrain(project, SILENT)
    assert (project.models.current.recipe.parser, project.models.current.trees) == (
        "fine-tuned",
        14,
    )


def test_best_waits_for_its_encoder(project, short, tmp_path):
    choose_recipe(project, replace(short, settings={"encoder": "nobody/nothing"}))
    assert retrain(project, SILENT).adopted
    assert not is_best_due(project)


def test_an_edit_in_the_window_does_not_wait_for_the_encoder(project, short, trees, tmp_path):
    model = train(short, trees[:12])
    conllu.write(path := tmp_path / "pool.conllu", [trees[20].unparsed(keep_tags=False)])
    import_file(project, InputFile(path), Split.POOL)
    correction = Correction(project, project.ids()[-1], waits=False)
    correction.propose(correction.sentence, proposal_for(project, model, correction.sentence))
    process.stop()
    form = correction.sentence.words[1].form
    assert correction.edit(
        "Split", edits.split_word(correction.sentence, 2, [form[0], form[1:]]), model
    )
    assert process.process_id() is None
    assert correction.wants_proposal
    assert proposal_for(project, model, correction.sentence).is_tree


def test_a_downloaded_encoder_is_read_through_a_link_to_the_cache(tiny, tmp_path, monkeypatch):
    shutil.copytree(tiny, tmp_path / "disk/models--some--model/snapshots/1")
    (tmp_path / "link").symlink_to(tmp_path / "disk", target_is_directory=True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "link"))
    cache.clear_cache()
    assert len(Encoder.open("some/model", 1).vectors([("the", "dog")], SILENT)) == 2
