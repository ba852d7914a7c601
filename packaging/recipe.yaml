# For rattler-build --experimental, which reads the version from pyproject.toml. Headers that are not
# listed here are downloaded by the build.
context:
  version: ${{ load_from_file("../pyproject.toml").project.version }}

package:
  name: gputrace
  version: ${{ version }}

source:
  path: ..

build:
  skip: not linux
  script: CMAKE_GENERATOR=Ninja python -m pip install . --no-deps --no-build-isolation -vv

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - sysroot_${{ target_platform }} 2.28.*
    - cmake
    - ninja
    - pkg-config
  host:
    - python >=3.9
    - pip
    - scikit-build-core
    - elfutils
    - liblzma-devel
    - nlohmann_json
    - zlib
  run:
    - python

tests:
  - python:
      imports: [gputrace]
  - script:
      - gputrace --version
      - gputrace true

about:
  summary: Checks whether the GPU timings that a program prints are true
  license: Apache-2.0
  license_file: [LICENSE, NOTICE]
