"""Builds and runs the examples, and kcc itself, as their users would."""

import os
import shutil
import subprocess
from pathlib import Path

from outside import succeeded

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs" / "examples"

# These builds are about packaging, and are quickest unoptimized.
QUICKLY = ["-Doptimization=0", "-Ddebug=false"]


def environment(prefix):
    """What the manual tells the user of a prefix to set."""
    paths = {"PATH": "bin", "LD_LIBRARY_PATH": "lib", "PKG_CONFIG_PATH": "lib/pkgconfig", "CMAKE_PREFIX_PATH": ""}
    return {name: f"{prefix / path}:{os.environ.get(name, '')}".rstrip(":") for name, path in paths.items()}


def attempt(folder, *words, env=None, typed=""):
    """Runs a program that may take as long as a whole build."""
    env = {**os.environ, **(env or {})}
    return subprocess.run(
        list(map(str, words)),
        cwd=folder,
        env=env,
        input=typed,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )


def run(folder, *words, env=None):
    return succeeded(attempt(folder, *words, env=env))


def copy_example(name, folder):
    shutil.copytree(EXAMPLES / name, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build*"))
