"""Fat files that are damaged, malformed or from the future. Their checksums are right unless a test says not."""

import copy
import json
import os

import pytest

from fatfile import FatFile, container, elf_object
from outside import refused, succeeded

pytestmark = pytest.mark.devices("cpu")

SOURCE = "__device__ int bias = 4;\n__global__ void answer(int *out) { *out = 38 + bias; }\n"


def run(kcc, name="made.fat", **options):
    return kcc.try_run(name, "--grid", "1x1", "out=zeros:1", **options)


def run_container(kcc, content):
    (kcc.folder / "made.fat").write_bytes(elf_object(content))
    return run(kcc)


@pytest.fixture
def fat(kcc):
    return FatFile.read(kcc.compile(SOURCE))


def test_unknown_members_and_images_are_ignored(kcc, fat):
    fat.manifest["novelty"] = fat.manifest["kernels"][0]["novelty"] = {"a": [1]}
    for target, arch, kind in [("abacus", "x86-64", "elf"), ("cpu", "x86-64-v9", "elf"), ("cpu", "x86-64-v4", "wasm")]:
        fat.manifest["images"].insert(0, {"target": target, "arch": arch, "format": kind, "bytes": b"?"})
    fat.write(kcc.folder / "made.fat")
    assert "[42]" in succeeded(run(kcc))


def test_a_newer_format_names_both_versions(kcc):
    refused(run_container(kcc, container(b"{}", version=7)), "made.fat", "version 7", "version 1")


def test_every_byte_of_the_header_is_checked(kcc):
    whole = container(json.dumps({"kernels": [], "variables": [], "images": []}).encode())
    for offset in range(32):
        damaged = bytearray(whole)
        damaged[offset] ^= 0x40
        refused(run_container(kcc, bytes(damaged)), "fat binary", "signature" if offset < 8 else "damaged")
    for size in [0, 31, 32, len(whole) - 1]:
        refused(run_container(kcc, whole[:size]), "cut short")


@pytest.mark.parametrize(
    ("manifest", "words"),
    [(b"", "syntax"), (b'{"kernels": [', "syntax"), (b"[]", "no list"), (b"[" * 100_000, "nests")],
    ids=["empty", "unfinished", "array", "deep"],
)
def test_a_manifest_must_be_a_json_object(kcc, manifest, words):
    refused(run_container(kcc, container(manifest)), words)


def test_a_manifest_nests_256_levels_deep(kcc, fat):
    fat.manifest["note"] = json.loads("[" * 255 + "]" * 255)
    fat.write(kcc.folder / "made.fat")
    assert "[42]" in succeeded(run(kcc))
    fat.manifest["note"] = [fat.manifest["note"]]
    fat.write(kcc.folder / "made.fat")
    refused(run(kcc), "256 levels")


def test_a_file_must_be_smaller_than_a_gibibyte(kcc, fat):
    fat.write(kcc.folder / "made.fat")
    os.truncate(kcc.folder / "made.fat", 2**30)
    refused(run(kcc), "made.fat", "1 GiB")


def test_brackets_in_strings_are_not_nesting(kcc, fat):
    fat.manifest["note"] = '\\"' + "[" * 1000
    fat.write(kcc.folder / "made.fat")
    assert "[42]" in succeeded(run(kcc))


def test_each_member_that_the_runtime_needs_is_checked(kcc, fat):
    fat.manifest["images"] = fat.images("elf")[:1]
    numbers = [None, "1", -1, 0.5, 1e30]
    cases = [
        (["kernels", 0, "symbol"], [None, 3, "absent"]),
        (["kernels", 0, "max_threads"], numbers),
        (["kernels", 0, "parameters"], [None, [3], [{"name": "out"}]]),
        (["variables", 0, "symbol"], [None, "absent"]),
        (["variables", 0, "type", "size"], numbers),
        (["images", 0, "arch"], [None]),
        (["images", 0, "offset"], [*numbers, 2**40]),
        (["images", 0, "size"], [*numbers, 1, 2**40]),
        (["images", 0, "kernels"], [None, {}, {"answer": {"stack_bytes": -1}}]),
    ]
    for path, values in cases:
        for value in values:
            member = manifest = copy.deepcopy(fat.manifest)
            for key in path[:-1]:
                member = member[key]
            member[path[-1]] = value
            FatFile(manifest).write(kcc.folder / "made.fat")
            refused(run(kcc), "made.fat")


def test_an_impossible_stack_is_an_error(kcc, fat):
    for image in fat.images("elf"):
        image["kernels"]["answer"]["stack_bytes"] = 2**50
    fat.write(kcc.folder / "made.fat")
    refused(run(kcc), "answer", "out of memory")


def test_an_image_that_is_no_library_is_refused(kcc, fat):
    for image in fat.images("elf"):
        image["bytes"] = b"text" * 100
    fat.write(kcc.folder / "made.fat")
    refused(run(kcc), "cannot load the CPU image")


@pytest.mark.parametrize(("name", "words"), [("/dev/zero", "not an ELF"), ("/dev/null", "empty"), (".", "directory")])
def test_other_kinds_of_file_are_refused_at_once(kcc, name, words):
    refused(run(kcc, name), words)


def test_the_environment_caps_the_image(kcc, fat):
    lowest = fat.images("elf")[0]["arch"]
    done = run(kcc, "kernel.fat", env={"KCC_CPU_ARCH": lowest, "KCC_LOG": "1"})
    assert "[42]" in succeeded(done)
    assert f"the {lowest} image on cpu" in done.stderr
    refused(run(kcc, "kernel.fat", env={"KCC_CPU_ARCH": "z80"}), "KCC_CPU_ARCH", "z80", lowest, status=(1, 2))
