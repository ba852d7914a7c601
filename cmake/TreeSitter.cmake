# tree-sitter, with its grammars for CUDA C++ and Python, which `verify --patch` parses sources with.
# Distributions do not package the grammars, so all three come from their makers' releases on PyPI.
# To build offline, unpack them and set FETCHCONTENT_SOURCE_DIR_TREE_SITTER, ..._CUDA and ..._PYTHON.
include(FetchContent)
enable_language(C)

set(pypi https://files.pythonhosted.org/packages)
FetchContent_Declare(tree_sitter
  URL ${pypi}/a7/a2/698b9d31d08ad5558f8bfbfe3a0781bd4b1f284e89bde3ad18e05101a892/tree-sitter-0.24.0.tar.gz
  URL_HASH SHA256=abd95af65ca2f4f7eca356343391ed669e764f37748b5352946f00f7fc78e734)
FetchContent_Declare(tree_sitter_cuda
  URL ${pypi}/66/42/962a8504ea29ce1860f0859c00203413465aacfadf061ddbd9e3fe320eb9/tree_sitter_cuda-0.21.0.tar.gz
  URL_HASH SHA256=ee097e7ec6fc5f7f8baa6194b630cc34321971b364ca920effa996e1f30418e5)
FetchContent_Declare(tree_sitter_python
  URL ${pypi}/1c/30/6766433b31be476fda6569a3a374c2220e45ffee0bff75460038a57bf23b/tree_sitter_python-0.23.6.tar.gz
  URL_HASH SHA256=354bfa0a2f9217431764a631516f85173e9711af2c13dbd796a8815acfe505d9)
FetchContent_MakeAvailable(tree_sitter tree_sitter_cuda tree_sitter_python)

# The grammars include the library's private headers as "tree_sitter/parser.h".
set(core ${tree_sitter_SOURCE_DIR}/tree_sitter/core/lib)
file(MAKE_DIRECTORY ${tree_sitter_BINARY_DIR}/private)
file(CREATE_LINK ${core}/src ${tree_sitter_BINARY_DIR}/private/tree_sitter SYMBOLIC)

add_library(tree_sitter STATIC ${core}/src/lib.c
  ${tree_sitter_cuda_SOURCE_DIR}/src/parser.c ${tree_sitter_cuda_SOURCE_DIR}/src/scanner.c
  ${tree_sitter_python_SOURCE_DIR}/src/parser.c ${tree_sitter_python_SOURCE_DIR}/src/scanner.c)
target_include_directories(tree_sitter SYSTEM PUBLIC ${core}/include
                           PRIVATE ${core}/src ${tree_sitter_BINARY_DIR}/private)
target_compile_options(tree_sitter PRIVATE -w -O1)
