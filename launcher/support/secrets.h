// Keeps credentials that a program prints, or has in its source, out of traces and reports.
#pragma once

#include <string>

namespace gputrace {

/// In source code only a quoted value can be a secret, since any other is a name.
enum class TextKind : bool { output, source };

/// Replaces with "***" the value that a line gives to a name such as `api_key` or `hf_token`, and
/// the password in a URL.
void mask_secrets(std::string& line, TextKind kind);

}  // namespace gputrace
