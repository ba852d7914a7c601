# tree-sitter, with its grammars for CUDA C++ and Python, which `verify --patch` parses sources with.
# Distributions do not package the grammars, so all three always come from their makers' releases.
fetch(tree_sitter LICENSES LICENSE tree_sitter/core/lib/src/unicode/LICENSE
  PYPI a7/a2/698b9d31d08ad5558f8bfbfe3a0781bd4b1f284e89bde3ad18e05101a892/tree-sitter-0.24.0.tar.gz
  SHA256 abd95af65ca2f4f7eca356343391ed669e764f37748b5352946f00f7fc78e734)
fetch(tree_sitter_cuda LICENSES LICENSE
  PYPI 66/42/962a8504ea29ce1860f0859c00203413465aacfadf061ddbd9e3fe320eb9/tree_sitter_cuda-0.21.0.tar.gz
  SHA256 ee097e7ec6fc5f7f8baa6194b630cc34321971b364ca920effa996e1f30418e5)
fetch(tree_sitter_python LICENSES LICENSE
  PYPI 1c/30/6766433b31be476fda6569a3a374c2220e45ffee0bff75460038a57bf23b/tree_sitter_python-0.23.6.tar.gz
  SHA256 354bfa0a2f9217431764a631516f85173e9711af2c13dbd796a8815acfe505d9)

set(core ${tree_sitter_SOURCE_DIR}/tree_sitter/core/lib)
add_fetched_library(tree_sitter ${core} HEADERS include SOURCES src/lib.c)
target_sources(tree_sitter PRIVATE
  ${tree_sitter_cuda_SOURCE_DIR}/src/parser.c ${tree_sitter_cuda_SOURCE_DIR}/src/scanner.c
  ${tree_sitter_python_SOURCE_DIR}/src/parser.c ${tree_sitter_python_SOURCE_DIR}/src/scanner.c)

# The grammars include the library's private headers as "tree_sitter/parser.h".
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/parsers)
file(CREATE_LINK ${core}/src ${PROJECT_BINARY_DIR}/parsers/tree_sitter SYMBOLIC)
target_include_directories(tree_sitter SYSTEM PRIVATE ${core}/src ${PROJECT_BINARY_DIR}/parsers)
