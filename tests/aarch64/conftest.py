"""Here the `kcc` fixture runs kernels as NEON code under qemu-user, and checks that x86-64 gives the same bits."""

import fcntl
import platform
from dataclasses import fields
from pathlib import Path

import pytest

from emulated import EmulatedKcc
from projects import ROOT, run

CROSS_FILE = """
[binaries]
c = 'aarch64-linux-gnu-gcc'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'

[properties]
sys_root = '{sysroot}'
pkg_config_libdir = '{sysroot}/usr/lib/aarch64-linux-gnu/pkgconfig'

[built-in options]
c_link_args = ['-Wl,-rpath-link,{sysroot}/lib/aarch64-linux-gnu']
"""


def pytest_collection_modifyitems(config, items):
    """The borrowed tests are for both devices, but no GPU is emulated."""
    here = Path(__file__).parent
    for_gpu = {
        item
        for item in items
        if item.path.parent == here and hasattr(item, "callspec") and item.callspec.params.get("device", "cpu") != "cpu"
    }
    items[:] = [item for item in items if item not in for_gpu]


@pytest.fixture(scope="session")
def cross_prefix(prefix):
    """A runtime-only build for aarch64. It is kept beside the main one, so later runs only update it."""
    if platform.machine() != "x86_64":
        pytest.skip("this machine runs the NEON images itself")
    folder = prefix.parent / "aarch64"
    folder.mkdir(exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run(folder, ROOT / "tests" / "aarch64" / "sysroot.sh", "sysroot")
        if not (folder / "build" / "build.ninja").exists():
            (folder / "cross.ini").write_text(CROSS_FILE.format(sysroot=folder / "sysroot"))
            options = ["-Dcompiler=false", "-Dtests=false", "-Dwerror=true", "-Ddebug=false"]
            run(
                folder, "meson", "setup", "build", ROOT, "--cross-file=cross.ini", f"--prefix={folder}/prefix", *options
            )
        run(folder, "meson", "install", "-C", "build", "--only-changed")
    return folder / "prefix"


@pytest.fixture
def kcc(kcc, tmp_path_factory, cross_prefix, device):
    """Builds on the usual fixture, whose environment is part of the key of a cached compilation."""
    usual = {field.name: getattr(kcc, field.name) for field in fields(kcc) if field.init}
    return EmulatedKcc(**usual, cross_prefix=cross_prefix, twins=tmp_path_factory.mktemp("twins"))
