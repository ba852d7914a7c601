#include "launcher/formats/sarif.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "launcher/formats/json.h"
#include "launcher/rules/manual.h"
#include "launcher/support/text.h"
#include "trace/build.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

/// In a message, brackets would make a link and braces a placeholder.
Json message(std::string_view bytes) {
  std::string text;
  for (const char c : printable(bytes)) {
    if (c == '[' || c == ']' || c == '\\') text += '\\';
    if (c == '{' || c == '}') text += c;
    text += c;
  }
  return {{"text", text}};
}

std::string uri_path(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// Code-scanning services need a file and a line, so without them the binary stands in.
Json location_of(const Finding& finding) {
  const Location& place = finding.location;
  Json artifact{{"uri", uri_path(finding.relative_file)}, {"uriBaseId", "%SRCROOT%"}};
  if (finding.relative_file.empty()) {
    const std::string_view path =
        place.file.empty() ? trace::base_name(*place.module) : std::string_view(*place.file);
    artifact = {{"uri", (path.starts_with('/') ? "file://" : "") +
                            uri_path(path.empty() ? "unknown" : path)}};
  }
  Json location{
      {"physicalLocation",
       {{"artifactLocation", artifact}, {"region", {{"startLine", std::max(place.line, 1)}}}}}};
  if (!place.function.empty())
    location["logicalLocations"].push_back(
        {{"fullyQualifiedName", *place.function}, {"kind", "function"}});
  return location;
}

/// A region that ends where it starts is a place to insert at. Without `endColumn`, it ends with
/// the text of its last line.
Json region_of(const SourceEdit& edit) {
  const int next_line = edit.first_line + edit.line_count;
  Json region{{"startLine", edit.first_line},
              {"startColumn", 1},
              {"endLine", edit.is_unterminated ? next_line - 1 : next_line}};
  if (!edit.is_unterminated) region["endColumn"] = 1;
  return region;
}

Json fix_of(const Finding& finding) {
  std::map<std::string, Json> by_file;
  for (const SourceEdit& edit : finding.edits) {
    Json& change = by_file[edit.path];
    change["artifactLocation"] = {{"uri", uri_path(edit.relative_file)},
                                  {"uriBaseId", "%SRCROOT%"}};
    change["replacements"].push_back(
        {{"deletedRegion", region_of(edit)}, {"insertedContent", {{"text", edit.text}}}});
  }
  Json changes = Json::array();
  for (auto& [path, change] : by_file) changes.push_back(std::move(change));
  return {{"description", message(finding.explanation.fix)}, {"artifactChanges", changes}};
}

Json result_of(const Finding& finding) {
  const auto& [title, what, fix, split] = finding.explanation;
  const std::string truth = finding.corrected.empty()
                                ? ""
                                : fmt::format(" It printed \"{}\", and the true number is {}.",
                                              finding.printed, finding.corrected);
  Json result{{"ruleId", finding.rule},
              {"level", name_of(finding.severity)},
              {"message", message(fmt::format("{}. {}{} Fix: {}.", title, what, truth, fix))},
              {"locations", Json::array({location_of(finding)})},
              {"occurrenceCount", std::max<std::size_t>(finding.count, 1)}};
  if (!finding.edits.empty()) result["fixes"] = Json::array({fix_of(finding)});
  return result;
}

Json rule_of(const Rule& rule) {
  const std::string_view manual = manual_of(rule.name);
  std::string cause(manual.substr(0, manual.find("\n\n")));
  std::ranges::replace(cause, '\n', ' ');
  return {{"id", rule.name},
          {"shortDescription", message(summary_of(rule.name))},
          {"fullDescription", message(cause)},
          {"help", {{"text", manual}, {"markdown", manual}}}};
}

}  // namespace

std::string sarif_report(const Report& report) {
  Json rules = Json::array();
  for (const Rule* rule : all_rules()) rules.push_back(rule_of(*rule));
  Json results = Json::array();
  // GitHub ignores SARIF's `suppressions`, and would show a suppressed finding as an open alert.
  for (const Finding& finding : report.findings) results.push_back(result_of(finding));
  Json gaps = Json::array();
  for (const Gap& gap : report.gaps)
    gaps.push_back({{"level", "warning"},
                    {"descriptor", {{"id", gap.kind}}},
                    {"message", message(gap.message)}});

  // GitHub drops every result of a run that is not successful, and a gap leaves the findings true.
  const Json invocation{{"executionSuccessful", true}, {"toolExecutionNotifications", gaps}};
  const Json run{
      {"tool", {{"driver", {{"name", "gputrace"}, {"version", trace::version}, {"rules", rules}}}}},
      {"invocations", Json::array({invocation})},
      {"results", results}};
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

}  // namespace gputrace
