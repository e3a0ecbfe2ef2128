"""CMake, Meson and Make build docs/examples/embedded, and keep it up to date."""

import shlex
import shutil
import time

import pytest

from manual import block_with
from outside import needed_libraries, refused, succeeded, tool
from projects import QUICKLY, ROOT, attempt, copy_example, environment, run

pytestmark = pytest.mark.devices("cpu")

SYSTEMS = {
    "cmake-make": ("cmake -B build", "cmake --build build", "build/app"),
    "cmake-ninja": ("cmake -B build -G Ninja", "cmake --build build", "build/app"),
    "meson": ("meson setup build", "ninja -C build", "build/app"),
    "make": ("true", "make", "./app"),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_build_follows_the_headers_of_its_kernels(kcc, system):
    configure, build, app = (command.split() for command in SYSTEMS[system])
    folder, env = kcc.folder / "my project", environment(kcc.prefix)
    copy_example("embedded", folder)
    (folder / "old name.h").write_text("#define RADIUS 1\n")
    (folder / "window.h").write_text('#include "old name.h"\n')
    run(folder, *configure, env=env)
    run(folder, *build, env=env)
    assert run(folder, *app, env=env) == "0 0 5 5 5 0 0\n"

    built = (folder / app[0]).stat().st_mtime_ns
    run(folder, *build, env=env)
    assert (folder / app[0]).stat().st_mtime_ns == built

    time.sleep(1.1)  # Some file systems keep whole seconds.
    (folder / "old name.h").unlink()
    (folder / "window.h").write_text("#define RADIUS 2\n")
    run(folder, *build, env=env)
    assert run(folder, *app, env=env) == "0 3 3 3 3 3 0\n"


def cmake_project(kcc, *lines, version=""):
    copy_example("embedded", kcc.folder)
    start = ["cmake_minimum_required(VERSION 3.20)", "project(p C)", f"find_package(kcc {version} REQUIRED)"]
    (kcc.folder / "CMakeLists.txt").write_text("\n".join([*start, "add_executable(app app.c)", *lines, ""]))
    return tool(kcc, "cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={kcc.prefix}")


def test_cmake_passes_on_folders_macros_and_options_and_links_statically(kcc):
    configured = cmake_project(
        kcc,
        "kcc_add_kernels(app smooth.c OPTIONS --gpu-arch none -DB=1)",
        'target_include_directories(app PRIVATE "more headers" /usr/include)',
        'target_compile_definitions(app PRIVATE "A=(0 + 1)" C)',
        "target_link_libraries(app PRIVATE kcc::static)",
    )
    succeeded(configured)
    (kcc.folder / "window.h").unlink()
    (kcc.folder / "more headers").mkdir()
    (kcc.folder / "more headers" / "window.h").write_text("#include <stdio.h>\n#define RADIUS ((A + B) * C)\n")
    succeeded(tool(kcc, "cmake", "--build", "build"))
    assert succeeded(tool(kcc, "build/app")) == "0 3 3 3 3 3 0\n"
    assert not [name for name in needed_libraries(kcc, kcc.folder / "build" / "app") if "kcc" in name]
    assert b".target sm_" not in (kcc.folder / "build" / "app").read_bytes()


def test_cmake_links_the_array_functions(kcc):
    succeeded(cmake_project(kcc, "target_link_libraries(app PRIVATE kcc::array)"))
    (kcc.folder / "app.c").write_text("#include <kcc/ndarray.h>\nint main(void) { return !kcc_array_sum(0, 0, 0); }")
    succeeded(tool(kcc, "cmake", "--build", "build"))
    succeeded(tool(kcc, "build/app"))


def test_cmake_refuses_what_cannot_work(kcc):
    refused(cmake_project(kcc, "kcc_add_kernels(app smooth.c other/smooth.cu)"), "two kernel files named smooth")
    refused(cmake_project(kcc, "kcc_add_kernels(app)"), "names no files")
    refused(cmake_project(kcc, version="99"), "version")


def test_the_runtime_builds_without_llvm(kcc):
    # A build that so much as looked for LLVM would find these.
    traps = kcc.folder / "traps"
    traps.mkdir()
    for name in ["llvm-config-22", "clang-22", "ld.lld-22"]:
        shutil.copy("/bin/false", traps / name)
    env = {"PATH": f"{traps}:/usr/bin:/bin"}
    build = kcc.folder / "runtime-only"
    prefix = build / "prefix"
    recipe = block_with("-Dcompiler=false", ROOT / "docs" / "build-systems.md")
    recipe = recipe.replace("setup runtime-only", shlex.join(["setup", *QUICKLY, "runtime-only", str(ROOT)]))
    log = run(kcc.folder, "sh", "-ec", recipe, env=env)
    assert "llvm" not in (log + (build / "compile_commands.json").read_text()).replace(str(kcc.folder), "").lower()
    assert [path.name for path in (prefix / "bin").iterdir()] == ["kernel-run"]

    # Kernels come from the compiler in PATH.
    project = kcc.folder / "project"
    copy_example("embedded", project)
    configure = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"]
    refused(attempt(project, *configure, env=env), "only the runtime")
    run(project, *configure, env={"PATH": environment(kcc.prefix)["PATH"]})
    run(project, "cmake", "--build", "build")
    assert run(project, "build/app") == "0 0 5 5 5 0 0\n"
    assert str(prefix) in run(project, "ldd", "build/app")
    assert "smooth" in run(project, prefix / "bin" / "kernel-run", "build/app.kernels/smooth.o", "--list")
