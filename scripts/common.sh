# Shared by the scripts in this folder. Leaves the shell in the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin

# Installs those of the named Debian or Ubuntu packages that are missing. Elsewhere, CMake downloads
# or names what it lacks.
need_packages() {
  command -v apt-get >/dev/null || return 0
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_toolkit() {
  command -v nvcc >/dev/null && return
  echo "The CUDA toolkit (12 or later) is needed: put nvcc on PATH, or set CUDA_HOME." >&2
  exit 1
}

# Installs tests/requirements.txt into build/venv, or packaging/requirements.txt into build/packaging.
need_python_tools() {
  local list=${1:-tests}/requirements.txt venv=build/${1:-venv}
  need_packages python3-venv
  [[ -z ${1:-} ]] || PATH=$PATH:$PWD/$venv/bin
  cmp -s "$list" "$venv/requirements.txt" && return
  echo "Installing Python tools into $venv" >&2
  /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet -r "$list"
  cp "$list" "$venv"
}

# need_conda FOLDER PACKAGE...: installs them from conda-forge.
need_conda() {
  [[ ! -d $1/conda-meta ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed, to install ${*:2}: see https://mamba.readthedocs.io" >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# Sets up cmake/conda-toolchain.cmake for a processor.
use_toolchain() {
  case $1 in
    x86_64) GPUTRACE_PLATFORM=linux-64 ;;
    aarch64) GPUTRACE_PLATFORM=linux-aarch64 ;;
    *) echo "There is no build for $1: name x86_64 or aarch64." >&2 && exit 2 ;;
  esac
  export GPUTRACE_MACHINE=$1 GPUTRACE_TOOLCHAIN=$PWD/build/toolchain-$1
  need_conda "$GPUTRACE_TOOLCHAIN" "gxx_$GPUTRACE_PLATFORM=14.3" "sysroot_$GPUTRACE_PLATFORM=2.28"
}

need_libraries() {
  need_packages g++ cmake ninja-build pkg-config libboost-program-options-dev libdw-dev \
    libfmt-dev libprotozero-dev nlohmann-json3-dev zlib1g-dev opencl-c-headers
}

# Takes further CMake options.
configure() {
  need_libraries
  cmake -S . -B build -G Ninja --log-level=NOTICE "$@"
}
