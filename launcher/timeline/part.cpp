#include "launcher/timeline/part.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "launcher/timeline/output_filter.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

/// That of the process's latest image, if there is one.
std::optional<std::filesystem::path> raw_file_of(int pid, const std::filesystem::path& folder) {
  std::optional<std::filesystem::path> last;
  for (int image = 0;; ++image) {
    const auto next = folder / fmt::format("{}-{}{}", pid, image, trace::file_suffix);
    if (!exists(next)) return last;
    last = next;
  }
}

void add_sources_of_part(const nlohmann::json& sources, trace::Process& process,
                         Evidence& evidence) {
  std::unordered_map<std::string, const nlohmann::json*> by_path;
  for (const nlohmann::json& source : sources) by_path[source.at("path")] = &source;
  for (auto& [id, text] : process.texts) {
    const auto found = by_path.find(text);
    if (found == by_path.end()) continue;
    text = found->second->at("name");
    std::istringstream lines(found->second->at("text").get<std::string>());
    evidence.sources.add(text, lines);
  }
}

}  // namespace

bool is_part(const std::filesystem::path& folder) {
  std::error_code ignored;
  return exists(folder / environment::part_file, ignored);
}

Evidence read_part(const std::filesystem::path& folder) try {
  const auto part = nlohmann::json::parse(std::ifstream(folder / environment::part_file));
  const std::filesystem::path whole = canonical(folder).parent_path();
  Evidence evidence = read_raw_folder(folder);
  if (const auto file = raw_file_of(part.at("pid"), whole)) {
    trace::Process records = trace::read_process(*file, part.at("since"));
    records.header.exited = 1;
    add_sources_of_part(part.at("sources"), records, evidence);
    evidence.add_process(std::move(records));
    std::erase_if(evidence.gaps, [](const Gap& gap) { return gap.kind == "not-observed"; });
  }
  std::string kept;
  OutputFilter filter;
  filter.add(part.at("output").get<std::string>(), kept);
  filter.finish(kept);
  evidence.output = {{"stdout", std::move(kept)}};
  add_result_files(folder, evidence);
  evidence.conditions = conditions_in(whole);
  return evidence;
} catch (const nlohmann::json::exception& error) {
  throw std::runtime_error(
      fmt::format("{} is damaged: {}", (folder / environment::part_file).string(), error.what()));
}

}  // namespace gputrace
