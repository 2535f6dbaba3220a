"""`abscope run --revisions`, on repositories that the tests make."""

import json
import signal
import subprocess

import pytest

from support.program import PROGRAM, Abscope, environment
from support.terminal import wait_until

BENCH = 'echo "BenchmarkSize 1 $(cat size) B/op"'


class Repository:
    def __init__(self, folder):
        self.root = folder / "project"
        self.scratch = folder / "scratch"
        (self.root / "part").mkdir(parents=True)
        self.scratch.mkdir()
        self.env = {"TMPDIR": str(self.scratch), "GIT_CEILING_DIRECTORIES": str(folder)}
        self.git("init", "--initial-branch=main")
        self.commit({"size": "100", "part/size": "7", "doomed": "", ".gitignore": "ignored"})
        self.git("switch", "--create", "topic")
        self.commit({"size": "200", "part/size": "14"})

    def git(self, *words):
        who = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        options = {"cwd": self.root, "env": environment(self.root), "text": True}
        return subprocess.check_output(["git", *who, *words], **options)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).write_text(text)

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--message=change")

    def state(self):
        files = [path for path in self.root.glob("*") if path.is_file()]
        return (
            {path.name: (path.read_text(), path.stat().st_mtime_ns) for path in files},
            self.git("--no-optional-locks", "status", "--porcelain"),
            (self.root / ".git" / "index").read_bytes(),
            self.git("worktree", "list"),
            self.git("for-each-ref"),
            list(self.scratch.iterdir()),
        )

    def run(self, *arguments, status, folder=".", env=None):
        before = self.state()
        abscope = Abscope(self.root / folder)
        result = abscope("run", *arguments, status=status, env=self.env | (env or {}))
        assert self.state() == before
        return result

    def sizes(self, *arguments, **options):
        text = self.run("--parse", "--format=json", *arguments, status=1, **options).stdout
        return [
            (c["treatment"]["name"], row["mean_baseline"], row["mean_treatment"])
            for c in json.loads(text)["comparisons"]
            for row in c["series"]
        ]


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def test_each_revision_is_built_once_and_run_in_its_worktree(repository, tmp_path):
    build = f"cp size built; mkdir -p locked/in; chmod 500 locked; pwd >>{tmp_path}/builds"
    command = BENCH.replace("size)", "built)")
    assert repository.sizes("--revisions=main,HEAD", "--build", build, command) == [
        ("HEAD", 100, 200)
    ]
    folders = (tmp_path / "builds").read_text().split()
    assert len(set(folders)) == len(folders) == 2
    assert all(folder.startswith(str(repository.scratch)) for folder in folders)


def test_the_command_runs_in_the_same_part_of_the_tree(repository):
    assert repository.sizes("--revisions=main,topic", BENCH, folder="part") == [("topic", 7, 14)]


@pytest.mark.parametrize("in_hook", [False, True])
def test_uncommitted_changes_are_an_arm_and_are_never_touched(repository, in_hook):
    repository.write({"size": "250", "staged": "1"})
    repository.git("add", "--all")
    repository.write({"size": "300", "untracked": "2", "ignored": "4"})
    (repository.root / "doomed").unlink()
    extras = "$(cat staged untracked ignored 2>/dev/null)$(test -e doomed || echo 9)"
    command = BENCH.replace("size)", f"size){extras}") + "; touch untracked"
    env = {"GIT_INDEX_FILE": str(repository.root / ".git" / "index")} if in_hook else {}
    sizes = repository.sizes("--revisions=main,HEAD,.", command, env=env)
    assert sizes == [("HEAD", 100, 200), ("working tree", 100, 300129)]


def test_one_revision_is_compared_with_the_working_tree(repository):
    repository.write({"size": "300"})
    assert repository.sizes("--revisions=HEAD", BENCH) == [("working tree", 200, 300)]


@pytest.mark.parametrize("warmup", [0, 1])
@pytest.mark.parametrize("broken, status", [("200", 1), ("100", 3)])
def test_a_build_that_fails_is_a_verdict(repository, broken, status, warmup):
    build = f"if grep {broken} size; then echo no such header >&2; exit 2; fi"
    text = repository.run(
        "--revisions=main,HEAD", "--build", build, "--warmup", warmup, "true", status=status
    ).stdout
    assert "the build ended with status 2: no such header" in text


def test_what_would_time_the_same_code_twice_is_pointed_out(repository):
    def notes(*arguments):
        text = repository.run(*arguments, "--parse", "--runs=1", "--fail-on=none", status=0).stdout
        return text.partition("Data check")[2]

    own = BENCH.replace("size)", f"{repository.root}/size)")
    assert "the same file for every revision" in notes("--revisions=main,HEAD", own)
    assert "topic and HEAD are the same commit" in notes("--revisions=topic,HEAD", BENCH)
    assert "same" not in notes("--revisions=HEAD,.", BENCH)
    repository.commit({".gitmodules": ""})
    assert "ubmodules are empty" in notes("--revisions=main,HEAD", BENCH)


def test_what_is_no_revision_is_refused(repository):
    for name in ("mian", "--help", ""):
        errors = repository.run(f"--revisions=main,{name}", "true", status=2).stderr
        assert f"no revision '{name}'" in errors
    errors = repository.run("--revisions=a,b", "true", status=2, folder="../scratch").stderr
    assert "not a git repository" in errors


def test_an_interrupted_build_leaves_no_worktree(repository, tmp_path):
    before = repository.state()
    build = f"touch {tmp_path}/building; exec sleep 600"
    arguments = [PROGRAM, "run", "--revisions=main,.", "--build", build, "true"]
    env = environment(tmp_path, **repository.env)
    with subprocess.Popen(arguments, cwd=repository.root, env=env) as process:
        wait_until((tmp_path / "building").exists, lambda: "the build never began")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert repository.state() == before
