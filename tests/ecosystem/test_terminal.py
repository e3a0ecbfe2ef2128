"""What a user meets at a terminal: man pages, completion and progress."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from outside import succeeded, tool
from projects import environment, run

pytestmark = pytest.mark.devices("cpu")

COMMANDS = ["kcc", "kernel-run"]
SCALE = "__global__ void scale(float *x, float factor, int n) { if (threadIdx.x < n) x[threadIdx.x] *= factor; }"


def options_in(text):
    return set(re.findall(r"(?<!\S)--?[a-zA-Z][a-zA-Z-]*", text))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_has_every_option_and_the_examples_work(kcc, command):
    done = tool(kcc, "man", "--warnings", "-M", kcc.prefix / "share" / "man", command, env={"MANWIDTH": "200"})
    page, usage = succeeded(done), succeeded(kcc.command(command, "--help"))
    assert done.stderr == ""
    assert options_in(page) == options_in(usage)

    kcc.compile(SCALE, name="scale.c")
    (kcc.folder / "add_one.c").write_text("__global__ void add_one(int *x) { x[threadIdx.x]++; }")
    source = (kcc.prefix / "share" / "man" / "man1" / f"{command}.1").read_text()
    blocks = re.findall(r"^\.(?:EX|nf)\n(.*?)^\.(?:EE|fi)$", source, re.DOTALL | re.MULTILINE)
    in_page = "".join(blocks).replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\")
    for examples in [usage.partition("Example:\n")[2], in_page]:
        assert command in examples
        run(kcc.folder, "sh", "-ec", examples, env=environment(kcc.prefix))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("kcc ", ["a.c", "b.cu"]),
        ("kcc --cpu", ["--cpu-arch"]),
        ("kcc -O", ["-O0", "-O1", "-O2", "-O3"]),
        ("kcc --cpu-arch x86-64,aa", ["x86-64,aarch64"]),
        ("kcc --emit=p", ["ptx"]),
        ("kernel-run ", ["a.fat"]),
        ("kernel-run a.fat --rep", ["--repeat"]),
        ("kernel-run a.fat --device c", ["cpu", "cuda"]),
        ("kernel-run a.fat x=", ["x.npy"]),
    ],
)
def test_completion(kcc, line, expected):
    for name in ["a.c", "b.cu", "a.fat", "x.npy"]:
        (kcc.folder / name).touch()
    script = """
        source /usr/share/bash-completion/bash_completion
        COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3))
        source "$2/$3"
        "_${3/-/_}" "$3" 2>/dev/null
        printf '%s\n' "${COMPREPLY[@]}"
    """
    words = line.replace("=", " = ").split() + [""] * line.endswith(" ")
    folder = kcc.prefix / "share" / "bash-completion" / "completions"
    found = run(kcc.folder, "bash", "-c", script, "bash", line, folder, *words, env=environment(kcc.prefix))
    assert sorted(set(found.split())) == expected


def test_a_long_run_shows_progress_on_a_terminal_alone(kcc):
    fat = kcc.compile('#include <stdio.h>\n__global__ void talk(void) { printf("%1000d\\n", 1); }')
    command = [kcc.prefix / "bin" / "kernel-run", fat, "--device=cpu", "--grid=1x1", "--repeat=2000"]
    terminal, its_end = pty.openpty()
    settings = {"stdout": subprocess.PIPE, "env": {**os.environ, "TERM": "xterm"}}
    # Neither can finish until its output is read.
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, **settings) as piped,
        subprocess.Popen(command, stderr=its_end, **settings) as watched,
    ):
        os.close(its_end)
        shown = b""
        while shown.count(b" s\x1b[K") < 2:
            shown += os.read(terminal, 4096)
        assert watched.communicate()[0] == (plain := piped.communicate())[0]
    with suppress(OSError):
        while more := os.read(terminal, 4096):
            shown += more
    os.close(terminal)
    assert re.search(rb"\rrunning talk: \d+ of 2000, 1 s\x1b\[K\r.*\r\x1b\[K\r", shown, re.DOTALL)
    assert b"running" not in plain[1]
