"""A pytest plugin that keeps each launch that the tests make on the GPU, so that check.py can repeat it."""

import json
import lzma
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from driver import Kcc
from fatfile import FatFile
from hardware.check import digest, summarize

LARGEST_INPUT = 64 << 20
# With these, kernel-run launches nothing, prints what differs from run to run, or needs cuBLAS.
UNREPEATABLE = {"--list", "--help", "--version", "--json", "--repeat", "--compare", "blas"}
# The array functions are built into kernel-run, with kcc's default PTX. BLAS may do these, to other bits.
BUILT_IN_CAPABILITY, PRODUCTS = 75, {"matmul", "dot", "cov"}
FILE_WORD = re.compile(r"(?P<before>([^=]*=)?(raw:)?)(?P<path>.*?\.(?P<suffix>\w+))(?P<after>:.*)?", re.DOTALL)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--record", type=Path, required=True, help="the hardware check's folder")


def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    items[:] = [item for item in items if "kcc" in item.fixturenames and item.callspec.params["device"] == "cuda"]


def keep(folder: Path, path: Path) -> str:
    data = path.read_bytes()
    stored = folder / "files" / f"{digest(data)}.xz"
    if not stored.exists():
        stored.write_bytes(lzma.compress(data, preset=6))
    return stored.name


def split_options(words: list[str]) -> list[str]:
    """Spells --save=x as two words."""
    return [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]


def name_files(words: list[str], folder: Path) -> tuple[list[str], dict[str, Path], dict[str, Path]]:
    """Makes the paths on a command line relative. Returns the new words, the inputs and the outputs."""
    words, inputs, outputs = [word.replace(f"{folder}/", "") for word in words], {}, {}
    for i, word in enumerate(words):
        match = FILE_WORD.fullmatch(word)
        if match and match["path"].startswith("/"):
            name, path = f"outside{i}.{match['suffix']}", Path(match["path"])
            words[i] = match["before"] + name + (match["after"] or "")
        elif match:
            name, path = match["path"], folder / match["path"]
        else:
            continue
        if words[i - 1] == "--save":
            outputs[name] = path
        elif os.path.isfile(path) and name.startswith("outside"):
            inputs[name] = path
    # A name may also stand inside a struct's value.
    read = " ".join(word for i, word in enumerate(words) if words[i - 1] != "--save")
    own = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return words, inputs | {name: path for name, path in own.items() if name in read}, outputs


def least_capability(inputs: dict[str, Path]) -> int | None:
    """What the launch's PTX needs of a GPU, or None if it has no image for the CPU to compare with."""
    fats = [FatFile.read(path) for name, path in inputs.items() if name.endswith(".fat")]
    if len(fats) != 1 or not fats[0].images("elf"):
        return None
    return min((int(re.sub(r"\D", "", image["arch"])) for image in fats[0].images("ptx")), default=None)


def is_steered(env: dict[str, str]) -> bool:
    """Whether the test has told a simulated library, or kcc, how to behave."""
    simulated = ("CUDA_SIM_", "CUBLAS_SIM_")
    return any(key.startswith((*simulated, "LD_", "KCC_")) for key in env) or any(
        key.startswith(simulated) for key in os.environ
    )


@pytest.fixture(autouse=True)
def record_launches(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    folder: Path = request.config.getoption("--record")
    launches, original = [], Kcc.command

    def command(
        kcc: Kcc, name: str, *args: object, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        words = split_options(list(map(str, args)))
        if (
            name != "kernel-run"
            or words[:2] != ["--device", "cuda"]
            or is_steered(env or {})
            or {*UNREPEATABLE, "--device"} & set(words[2:])
        ):
            return original(kcc, name, *args, env=env)
        words, inputs, outputs = name_files(words[2:], kcc.folder)
        small = all(path.stat().st_size <= LARGEST_INPUT for path in inputs.values())
        stored = {key: keep(folder, path) for key, path in inputs.items()} if small else {}
        done = original(kcc, name, *args, env=env)
        launched = done.returncode == 0 or "Assertion `" in done.stderr
        is_call = "--call" in words
        if small and launched and (capability := BUILT_IN_CAPABILITY if is_call else least_capability(inputs)):
            may_use_blas = is_call and PRODUCTS & set(words) and "builtin" not in words
            saved = {key: path.read_bytes() for key, path in outputs.items() if done.returncode == 0}
            launches.append(
                {
                    "test": request.node.nodeid,
                    "words": words,
                    "inputs": stored,
                    "capability": capability,
                    "shared": int(words[words.index("--shared") + 1], 0) if "--shared" in words else 0,
                    "exact": kcc.same_bits and not kcc.fast_math and not may_use_blas,
                    "simulated": summarize(done.returncode, done.stdout, saved),
                }
            )
        return done

    monkeypatch.setattr(Kcc, "command", command)
    yield
    with (folder / "launches.jsonl").open("a") as file:
        file.write("".join(json.dumps(launch) + "\n" for launch in launches))
