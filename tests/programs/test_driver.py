"""kcc-nvcc's options, outputs and messages."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from toolkit import PROGRAMS

pytestmark = pytest.mark.devices("cpu")
QUICK = "--cpu-arch=none"
KERNEL = "__global__ void scale(float *x, float a, float b) { *x = *x * a + b; }\n"


def steps(toolkit, *words, **env):
    done = toolkit.attempt("nvcc", "--dryrun", *words, **env)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("flags", "archs"),
    [
        ("", "75"),
        ("-arch sm_35", "75"),
        ("--gpu-architecture=compute_86 --gpu-code=sm_86,sm_89", "86"),
        ("-arch=sm_90a", "90a"),
        ("-arch=sm_100f", "100"),
        ("-arch=native", "75"),
        ("-arch=all-major", "75 80 90 100 110 120"),
        ("--generate-code=arch=compute_90,code=[compute_90,sm_90] -gencode code=lto_80,arch=compute_80", "80 90"),
        ("-gencode arch=compute_52,code=sm_52 -gencode=arch=compute_70,code=sm_70", "75"),
        ("-arch=all --gpu-arch sm_89", "89"),
    ],
)
def test_architectures_in_every_spelling(toolkit, flags, archs):
    assert re.findall(r"-arch compute_(\w+)", steps(toolkit, "-c", "a.cu", *flags.split())) == archs.split()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.cu -arch=sm_99", "unknown GPU architecture 'sm_99'"),
        ("a.cu -gencode sm_80", "-gencode takes"),
        ("a.cu --frobnicate", "unknown option '--frobnicate'"),
        ("a.cu -rdc=maybe", "takes one of true,false"),
        ("a.cu -ftz=true", "--ftz=true"),
        ("a.cu -m32", "--machine"),
        ("a.cu -cubin", "does not support nvcc's --cubin"),
        ("a.cu -o", "-o needs a value"),
        ("a.cu -o a.cu", "both an input and an output"),
        ("a.cu b.cu -c -o a.o", "each source has its own output"),
        ("a.cu -ptx -arch=all", "exactly one"),
        ("a.cu -optf absent", "cannot read the options in absent"),
        ("a.cu -optf loop", "includes itself"),
        ("absent.cu", "cannot read absent.cu"),
        ("loop", "what kind of file loop is"),
        ("", "no input files"),
    ],
)
def test_a_wrong_command_says_why_and_writes_nothing(toolkit, words, message):
    toolkit.write({"a.cu": KERNEL, "b.cu": "", "loop": "-optf loop"})
    done = toolkit.attempt("nvcc", *words.split())
    assert done.returncode == 1
    assert message in done.stderr
    assert sorted(path.name for path in toolkit.folder.iterdir()) == ["a.cu", "b.cu", "loop"]
    assert (toolkit.folder / "a.cu").read_text() == KERNEL


def test_lists_quotes_files_and_variables_give_the_same_macros_to_every_compiler(toolkit):
    text = "A|B|C|D|E|F|G|H|__NVCC__|__KCC__|__CUDA_ARCH_LIST__\n"
    toolkit.write({"a.cu": text, "a.cpp": text, "options": '\ufeff-DE="x y"\r\n--define-macro F=6\r\n'})
    flags = ["-DA=1,B", r"-DC=f(a\,b)", '-DD="p,q"', "--options-file", "options", "-Xcompiler", "-DG=7 -O2,-Wall"]
    for source in ("a.cu", "a.cpp"):
        out = toolkit.run("nvcc", "-E", source, *flags, NVCC_PREPEND_FLAGS="-DH=0", NVCC_APPEND_FLAGS="-UH -DH=8")
        assert out.splitlines()[-1].replace(" ", "") == '1|1|f(a,b)|"p,q"|xy|6|7|8|1|1|750'


def test_dependency_files_hold_the_headers_of_both_sides(toolkit):
    source = '#ifdef __CUDA_ARCH__\n#include "device.h"\n#else\n#include "my host.h"\n#endif\n'
    toolkit.write({"a.cu": source, "a.cpp": source, "device.h": "", "my host.h": "", "out/.keep": ""})
    rule = toolkit.run("nvcc", "-MM", "a.cu")
    assert rule.startswith("a.o:") and "device.h" in rule and r"my\ host.h" in rule and "/usr/" not in rule
    assert "stdio.h" in toolkit.run("nvcc", "-M", "a.cu")
    assert toolkit.run("nvcc", "-MM", "-MT", "x", "a.cpp").split() == ["x:", "a.cpp", "my\\", "host.h"]
    toolkit.run("nvcc", "-MMD", "-MP", "-c", "a.cu", "-odir", "out")
    rule = (toolkit.folder / "out/a.d").read_text()
    assert rule.startswith("out/a.o:") and "\ndevice.h:\n" in rule


def test_ptx_has_mangled_names_and_obeys_fmad(toolkit):
    toolkit.write({"a.cpp": KERNEL})
    toolkit.run("nvcc", "-x", "cu", "-ptx", "-arch=sm_80", "a.cpp")
    ptx = (toolkit.folder / "a.ptx").read_text()
    assert ".entry _Z5scalePfff" in ptx and ".target sm_80" in ptx and "fma.rn" in ptx
    assert "fma.rn" not in toolkit.run("nvcc", "-x", "cu", "-ptx", "--fmad=false", "a.cpp", "-o", "-")


@pytest.mark.parametrize("flag", ["-std=c++11", "-Xcompiler=-std=c++14"])
def test_an_older_standard_keeps_its_names_free(toolkit, flag):
    headers = ["cuda_bf16.h", "cuda_fp16.h", "cuComplex.h", "cooperative_groups/reduce.h", "cstddef"]
    source = "using namespace std;\ntypedef char byte;\n__global__ void k(byte *x) { *x = __cplusplus % 100; }"
    toolkit.write({"a.cu": "".join(f"#include <{name}>\n" for name in headers) + source})
    assert ".entry _Z1kPc" in toolkit.run("nvcc", flag, "-ptx", "a.cu", "-o", "-")


def test_run_passes_arguments_and_the_status(toolkit):
    toolkit.write({"a.cu": 'int main(int n, char **v) { printf("%s|%s", v[1], v[2]); return n; }'})
    done = toolkit.attempt("nvcc", "--run", "a.cu", "--run-args", "'a b',c")
    assert (done.returncode, done.stdout, done.stderr) == (3, "a b|c", "")


def test_flags_for_gcc_reach_both_sides_or_are_dropped(toolkit):
    source = """#include <omp.h>
        static_assert(char(-1) > 0 && _OPENMP >= 201511 && __cplusplus >= 202002, "on both sides");
        int main() { int unused; omp_lock_t lock; omp_init_lock(&lock); return !omp_test_lock(&lock); }"""
    toolkit.write({"a.cu": source})
    flags = "-funsigned-char,-march=native,-fopenmp,-Wall,-Werror,-Wlogical-op,-flto,-fno-gnu-unique,--param,x=1"
    done = toolkit.attempt("nvcc", "-std=c++20", "-Werror", "all-warnings", "-Xcompiler", flags, "-c", "a.cu")
    assert done.returncode == 0
    assert done.stderr.count("warning:") == 1 and "unused variable" in done.stderr
    toolkit.run("g++", "a.o", "-fopenmp")
    toolkit.run("./a.out")


def test_openmp_runs_on_one_library_with_the_code_of_gcc(toolkit):
    main = """#include <omp.h>
        int mask();
        int main() {
            int all = 0;
            omp_set_num_threads(3);
            #pragma omp parallel reduction(| : all)
            all = mask();
            return all != 7;
        }"""
    toolkit.write({"main.cpp": main, "mask.cu": "#include <omp.h>\nint mask() { return 1 << omp_get_thread_num(); }"})
    toolkit.run("nvcc", "-Xcompiler", "-fopenmp", "main.cpp", "mask.cu", "--run")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_openmp_in_host_code(toolkit, level):
    toolkit.run("nvcc", level, "-Xcompiler", "-fopenmp", PROGRAMS / "openmp.cu")
    assert toolkit.run("./a.out", OMP_WAIT_POLICY="passive") == "ok\n"


def test_an_openmp_construct_that_is_missing_is_named(toolkit):
    toolkit.write({"a.cu": "void f(int *x) {\n#pragma omp taskloop\nfor (int i = 0; i < 9; i++) x[i]++; }"})
    done = toolkit.attempt("nvcc", "-c", "-Xcompiler", "-fopenmp", "a.cu")
    assert done.returncode == 1
    assert re.search(r"a\.cu:2.*taskloop", done.stderr)


def test_a_managed_address_cannot_initialize_a_static(toolkit):
    toolkit.write({"a.cu": "__managed__ int x[2]; int *p = x + 1;"})
    assert "the address of __managed__ 'x'" in toolkit.attempt("nvcc", "-c", QUICK, "a.cu").stderr


def test_nvidias_headers_and_libraries_are_not_taken_unasked(toolkit):
    toolkit.write(
        {
            "theirs/crt/host_defines.h": "",
            "theirs/cufft.h": "int cufftDestroy(int);",
            "a.c": "#include <cufft.h>\nint main(void) { return cufftDestroy(0); }",
            "b.c": "int main(void) { return 0; }",
        }
    )
    path = {"CPATH": str(toolkit.folder / "theirs")}
    assert "NVIDIA's" in toolkit.attempt("nvcc", "-c", "a.c", **path).stderr
    toolkit.run("nvcc", "-c", "a.c", "-Itheirs", **path)
    assert "undefined reference to `cufftDestroy'" in toolkit.attempt("nvcc", "a.o", "-lcufft", LC_ALL="C").stderr
    toolkit.run("nvcc", "b.c", "-lcufft", "-lcuda", "--run")


def test_an_interruption_leaves_no_temporary_file(toolkit):
    toolkit.write({"a.c": "", "slow": "#!/bin/sh\ntouch started\nexec sleep 3\n", "tmp/.keep": ""})
    (toolkit.folder / "slow").chmod(0o755)
    env = {**os.environ, "TMPDIR": "tmp"}
    process = subprocess.Popen([toolkit.nvcc, "-ccbin", "./slow", "a.c"], cwd=toolkit.folder, env=env)
    while not (toolkit.folder / "started").exists():
        assert process.poll() is None
        time.sleep(0.01)
    assert len(os.listdir(toolkit.folder / "tmp")) == 2
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    assert os.listdir(toolkit.folder / "tmp") == [".keep"]


def test_a_prefix_that_was_moved_builds_programs(toolkit, prefix):
    moved = toolkit.folder / "new place"
    shutil.copytree(prefix, moved, symlinks=True)
    toolkit.home = moved / toolkit.home.relative_to(prefix)
    assert toolkit.run(moved / "bin/kcc", "--cuda-home") == f"{toolkit.home}\n"
    assert str(prefix) not in steps(toolkit, "a.cu")
    toolkit.run("nvcc", "-cudart", "shared", PROGRAMS / "runtime/graphs.cu")
    assert str(moved) in toolkit.run("ldd", "a.out")
    assert toolkit.run("./a.out") == "ok\n"
    assert not [*prefix.glob("bin/nvcc"), *prefix.glob("lib/libcudart*")]


def test_gdb_goes_from_main_into_a_kernel(toolkit):
    source = """__global__ void fill(int *x) {
        int twice = 2 * threadIdx.x;
        x[threadIdx.x] = twice;
    }
    int main() {
        int *x, count = 8;
        cudaMalloc(&x, count * sizeof(int));
        fill<<<1, count>>>(x);
        return cudaDeviceSynchronize();
    }"""
    toolkit.write({"a.cu": source})
    toolkit.run("nvcc", "-g", "-G", "a.cu")
    typed = ["set breakpoint pending on", "break a.cu:7", "run", "print count", "break fill if threadIdx.x == 3"]
    typed += ["continue", "next", "print twice", "continue"]
    out = toolkit.run("gdb", "-batch", *(word for line in typed for word in ("-ex", line)), "./a.out")
    assert "$1 = 8" in out and "$2 = 6" in out and "exited normally" in out, out


def test_a_build_can_ask_about_the_host_compiler_and_the_gpu(toolkit):
    done = toolkit.attempt("nvcc", ".c", "-Xcompiler", "-dumpfullversion -dumpversion")
    assert done.stdout.split()[0] == toolkit.run("g++", "-dumpfullversion").strip()
    done = toolkit.attempt("nvcc", "absent.cpp")
    assert done.returncode == 1 and "absent.cpp: No such file" in done.stderr
    assert toolkit.run("__nvcc_device_query") == "75"


def test_the_host_compiler_s_warnings_are_not_about_device_code(toolkit):
    header = """template <class T> __device__ T twice(T x, int unused) {
        #ifdef __CUDA_ARCH__
            return 2 * x;
        #endif
        }
        template <int N> __device__ void never_used() { int idle; }"""
    source = """#include "twice.h"
        __global__ void k(int *p) { int idle; *p = twice(*p, 0); *p == 1; }
        __host__ __device__ void both() { int spare; }
        int main() { k<<<1, 1>>>(0); }"""
    toolkit.write({"twice.h": header, "a.cu": source})
    done = toolkit.attempt("nvcc", "-Xcompiler", "-Wall,-Wextra,-Werror=return-type", "-c", "a.cu")
    assert done.returncode == 0
    assert "twice.h" not in done.stderr and "'idle'" not in done.stderr
    assert done.stderr.count("warning:") == 2 and "'spare'" in done.stderr and "result unused" in done.stderr


def test_check_counts_an_index_from_the_pointer_that_it_names(toolkit):
    source = """__global__ void k(int *rest, int i) { rest[i] = 1; }
        int main(int, char **v) {
            int *p; cudaMalloc(&p, 40); k<<<1, 1>>>(p + 6, atoi(v[1])); cudaDeviceSynchronize(); }"""
    toolkit.write({"a.cu": source})
    toolkit.run("nvcc", "--check", "a.cu")
    for index in ("4", "-7"):
        said = toolkit.attempt("./a.out", index).stderr
        assert f"write of rest[{index}], which has 4 elements, and 6 before its start" in said
