"""A test driver that gives each fat file an aarch64 twin, and runs that under qemu-user."""

from dataclasses import dataclass
from pathlib import Path

from driver import Kcc, differing_bits
from outside import succeeded, tool


@dataclass
class EmulatedKcc(Kcc):
    cross_prefix: Path = Path()
    twins: Path = Path()
    """Apart from the scratch folder, so that the native compilations are those that other tests have cached."""

    @property
    def libraries(self):
        sysroot = self.cross_prefix.parent / "sysroot"
        folders = [self.cross_prefix / "lib", *(sysroot / lib / "aarch64-linux-gnu" for lib in ["lib", "usr/lib"])]
        return ":".join(map(str, folders))

    def emulate(self, program, *args, env=None):
        libraries = f"LD_LIBRARY_PATH={self.libraries}"
        # The oldest kind of processor shows that images need nothing newer.
        qemu = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu", "-E", libraries]
        return tool(self, *qemu, program, *args, env=env)

    def try_compile(self, source, *flags, name="kernel.c"):
        done = super().try_compile(source, *flags, name=name)
        if done.returncode == 0:
            twin = self.twins / Path(name).with_suffix(".fat").name
            options = ["--gpu-arch", "none", *self.flags, *flags, "--cpu-arch", "aarch64"]
            succeeded(tool(self, self.prefix / "bin" / "kcc", name, *options, "-o", twin))
        return done

    def try_run(self, fat, *args, env=None):
        kernel_run = self.cross_prefix / "bin" / "kernel-run"
        return self.emulate(kernel_run, self.twins / Path(fat).name, *args, env=env)

    def run(self, fat, grid, args, *flags, env=None):
        native = Kcc(self.prefix, "cpu", self.folder).run(fat, grid, args, *flags, env=env)
        if "KCC_CPU_ARCH" in (env or {}):
            return native  # The test compares that x86-64 level with its other runs, which are emulated.
        results = super().run(fat, grid, args, *flags, env=env)
        for name, expected in native.items() if self.same_bits and not self.fast_math else []:
            at = differing_bits(results[name], expected)
            assert at.size == 0, (
                f"{name} differs in {at.size} places, first at {at[:4]}:"
                f" {results[name].flat[at[:4]]!r} on aarch64 and {expected.flat[at[:4]]!r} on x86-64"
            )
        return results
