# Shared by the scripts in this folder. Leaves the shell in the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian or Ubuntu packages that are missing.
need_packages() {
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
  PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  command -v nvcc >/dev/null && return
  echo "The CUDA toolkit (12 or later) is needed: put nvcc on PATH, or set CUDA_HOME." >&2
  exit 1
}

# Installs tests/requirements.txt into build/venv.
need_python_tools() {
  need_packages python3-venv
  cmp -s tests/requirements.txt build/venv/requirements.txt && return
  echo "Installing Python tools into build/venv" >&2
  /usr/bin/python3 -m venv build/venv
  build/venv/bin/pip install --quiet -r tests/requirements.txt
  cp tests/requirements.txt build/venv
}

# Takes further CMake options.
configure() {
  need_toolkit
  need_packages g++ cmake ninja-build pkg-config libboost-program-options-dev libdw-dev \
    libfmt-dev libprotozero-dev nlohmann-json3-dev zlib1g-dev opencl-c-headers
  cmake -S . -B build -G Ninja --log-level=WARNING "$@"
}
