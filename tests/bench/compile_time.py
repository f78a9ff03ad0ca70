"""Times the C++ compiler on a file with one pipeline, against nvcc on the same scan in CUB. It needs no GPU.

CXX and CUDACXX name the compilers. Each time is the median of several runs, in which the two take turns.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 3
HERE = Path(__file__).resolve().parent


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(command: list[str]) -> float:
    """Processor time, which other work on the machine disturbs less than the wall clock's."""
    with tempfile.TemporaryDirectory() as folder:
        start = children_seconds()
        subprocess.run([*command, "-o", f"{folder}/one_scan.o"], check=True)
        return children_seconds() - start


def main() -> None:
    compiler = os.environ.get("CXX", "g++")
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    nvcc = os.environ.get("CUDACXX") or shutil.which("nvcc") or f"{toolkit}/bin/nvcc"
    commands = (
        [compiler, "-std=c++20", "-O2", f"-I{HERE.parents[1] / 'include'}", "-c", str(HERE / "one_scan.cpp")],
        [nvcc, "-O2", "-arch=sm_90", "-c", str(HERE / "one_scan.cu")],
    )
    try:
        runs = [[seconds_of(command) for command in commands] for _ in range(RUNS)]
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot compile: {error}")
    ours, theirs = map(statistics.median, zip(*runs))
    print(f"{compiler} on sweep: {ours:.2f} s; nvcc on CUB: {theirs:.2f} s; ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
