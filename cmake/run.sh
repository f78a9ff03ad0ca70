# What tests/run, tests/bench/run, examples/run and .ci/run share. They source it.
# Everything here reports on stderr, which leaves stdout to the program that is run.
# shellcheck shell=bash

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
preset=${SWEEP_PRESET:-default}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
missing=()

say() { echo "sweep: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

# Asks the compiler, not dpkg, so that a library counts wherever it came from.
# has_header boost/version.hpp 'BOOST_VERSION >= 108100'
has_header() {
  printf '#include <%s>\n#if !(%s)\n#error\n#endif\n' "$1" "${2:-1}" |
    "${CXX:-c++}" -std=c++20 -E -x c++ - >/dev/null 2>&1
}

has_toolkit() {
  local directory
  for directory in "${CUDAToolkit_ROOT:-}" "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda /opt/cuda /usr; do
    [[ -f $directory/include/nvrtc.h ]] && return
  done
  has_command nvcc
}

# need PACKAGE TEST...: notes the package as missing unless the test passes.
need() { "${@:2}" || missing+=("$1"); }

need_library() {
  # Debian 12's unversioned package is Boost 1.74.
  local boost=libboost-dev
  if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then boost=libboost1.81-dev; fi

  need g++ has_command "${CXX:-c++}"
  need cmake has_command cmake
  has_command make || need ninja-build has_command ninja
  need $boost has_header boost/version.hpp 'BOOST_VERSION >= 108100'
  need libfmt-dev has_header fmt/core.h
  need libxxhash-dev has_header xxhash.h
  has_toolkit || [[ -d $root/build/nvidia-wheels/nvidia ]] || need python3-pip has_pip
}

has_pip() { python3 -m pip --version >/dev/null 2>&1; }

need_googletest() {
  need libgtest-dev has_header gtest/gtest.h
  need libgmock-dev has_header gmock/gmock.h
}

has_mpi() { has_command mpicxx && has_command mpiexec; }

need_mpi() {
  need libopenmpi-dev has_mpi
  need openmpi-bin has_mpi
}

# A failure is not final: CMake may yet find the libraries, as through CMAKE_PREFIX_PATH, and says so if it does not.
install_missing() {
  ((${#missing[@]})) || return 0
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then apt=(sudo "${apt[@]}"); fi
  if has_command apt-get; then
    say "installing with apt-get: ${missing[*]}"
    "${apt[@]}" update >&2 </dev/null || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null ||
      say "could not install ${missing[*]}; trying without"
  else
    say "there is no apt-get to install ${missing[*]}; trying without"
  fi
  missing=()
}

build_directory() { echo "$root/build/$preset"; }

# configure [CMAKE_OPTION...]: shows CMake's progress only the first time, when it may download NVRTC.
# shellcheck disable=SC2120
configure() {
  local cache generator=Ninja level=STATUS
  cache=$(build_directory)/CMakeCache.txt
  has_command ninja || generator="Unix Makefiles"
  if [[ -f $cache ]]; then
    generator=$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$cache")
    level=NOTICE
  fi
  cmake -S "$root" --preset "$preset" -G "$generator" --log-level=$level "$@" </dev/null |
    if [[ $level == STATUS ]]; then cat >&2; else cat >/dev/null; fi
}

# build [TARGET...]
build() { cmake --build "$(build_directory)" --parallel "$jobs" --target "${@:-all}" >&2 </dev/null; }
