"""Takes the place of the benchmarks' rivals, which the tests do not download."""

from projects import run

MICROMAMBA = """#!/bin/sh
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2"
"""

# What launch_latency.c calls. Each succeeds and does nothing.
OPENCL = """
int clGetPlatformIDs(void) { return 0; }
int clGetDeviceIDs(void) { return 0; }
int clBuildProgram(void) { return 0; }
int clEnqueueNDRangeKernel(void) { return 0; }
int clFinish(void) { return 0; }
typedef void *P;
P clCreateProgramWithSource(void) { return 0; }
P clCreateContext(P properties, int count, P devices, P notify, P data, int *status) { *status = 0; return 0; }
P clCreateCommandQueueWithProperties(P context, P device, P properties, int *status) { *status = 0; return 0; }
P clCreateKernel(P program, P name, int *status) { *status = 0; return 0; }
"""


def install_peers(folder, env):
    """Returns `env` with an installer that makes empty environments, so that run.py finds its peers missing."""
    intel, micromamba = folder / "intel", folder / "bin" / "micromamba"
    for path in (intel / "lib", intel / "etc" / "OpenCL" / "vendors", micromamba.parent):
        path.mkdir(parents=True)
    micromamba.write_text(MICROMAMBA)
    micromamba.chmod(0o755)
    (folder / "opencl.c").write_text(OPENCL)
    run(folder, "cc", "-shared", "-fPIC", "opencl.c", "-o", intel / "lib" / "libOpenCL.so")
    return env | {"KCC_PEERS": str(folder), "PATH": f"{micromamba.parent}:{env['PATH']}"}
