import json
import subprocess
import sys

from workbench.assets import asset
from workbench.project.project import Project

TRAIN, DEV = (asset(f"sample_data/english/{name}.conllu") for name in ("train", "dev"))


def run(*arguments, code=0):
    command = [sys.executable, "-m", "workbench", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)
    assert done.returncode == code, done.stderr
    return done


def test_the_bin_is_listed_restored_by_name_and_erased(tmp_path):
    run("import", path := created(tmp_path), TRAIN, "--as", "train")
    with Project.open(path) as project:
        project.commit("Delete", removed=[1, 2, 3])
    first, second, third = json.loads(run("bin", path, "--json").stdout)
    assert third["text"] in run("bin", path).stdout
    assert "no item" in run("bin", path, first["item"], "nothing", "--erase", code=1).stderr
    run("bin", path, "--restore", "--erase", code=1)
    run("bin", path, first["item"], second["sent_id"], "--restore")
    assert json.loads(run("bin", path, "--erase", "--json").stdout)["items"] == 1
    assert third["text"].encode() not in path.read_bytes()
    with Project.open(path) as project:
        assert project.ids()[:3] == [1, 2, 4]


def test_work_done_by_commands_outlasts_an_older_copy(tmp_path):
    run("import", path := created(tmp_path), TRAIN, "--as", "train")
    older = path.read_bytes()
    assert "gone back" not in run("import", path, DEV, "--as", "dev").stderr
    full = run("info", path).stdout
    path.write_bytes(older)
    assert "gone back in time" in run("info", path).stderr
    assert run("restore", path, 1, "-o", tmp_path / "found.treebank")
    (tmp_path / "found.treebank").replace(path)
    again = run("info", path)
    assert (again.stdout, again.stderr) == (full, "")


def created(folder):
    Project.create(path := folder / "p.treebank").close()
    return path
