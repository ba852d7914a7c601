#include "launcher/patch/patch.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "launcher/patch/placement.h"
#include "launcher/timeline/sources.h"

namespace gputrace {
namespace {

using SplicesByFile = std::map<std::filesystem::path, std::set<Splice>>;

bool overlaps(const Splice& splice, const std::set<Splice>& others) {
  return std::ranges::any_of(others, [&](const Splice& other) {
    return other != splice && splice.begin < other.end && other.begin < splice.end;
  });
}

std::set<std::filesystem::path> source_folders_of(std::span<const Finding> findings) {
  std::set<std::filesystem::path> folders;
  for (const Finding& finding : findings) {
    for (const WaitPlace& place : finding.waits) {
      for (const auto* frames : {&place.frames, &place.work}) {
        for (const Location& frame : *frames | std::views::filter(&Location::is_user_code))
          folders.insert(std::filesystem::path(*frame.file).parent_path());
      }
    }
  }
  return folders;
}

std::string why_no_edit(const WaitPlace& place) {
  if (place.is_opencl()) return "an OpenCL wait must name its queue";
  if (place.spans_devices) return "the wait must name the device";
  std::vector<Location> frames = place.frames;
  if (place.timed_call) frames.push_back(*place.timed_call);
  std::erase_if(frames, [](const Location& frame) { return !frame.is_user_code(); });
  if (std::ranges::none_of(frames, [](const Location& frame) { return frame.line > 0; }))
    return "none of your own source lines is known there";
  if (std::ranges::none_of(frames, [](const Location& frame) {
        return SourceTree::editable(frame.file).has_value();
      }))
    return "the source is installed, or is not below the working directory";
  return "no edit of that code is sure to be safe";
}

}  // namespace

std::string make_patch(std::span<Finding> findings) {
  SourceTree tree(source_folders_of(findings));
  const Sources sources;
  SplicesByFile all;
  std::map<std::filesystem::path, std::string_view> texts;
  for (Finding& finding : findings) {
    if (finding.severity == Severity::note) continue;
    SplicesByFile own;
    for (const WaitPlace& place : finding.waits) {
      const Placement placed = place_wait(place, tree);
      const auto clashes = [&](const Splice& splice) {
        return overlaps(splice, all[placed.file]) || overlaps(splice, own[placed.file]);
      };
      if (placed.splices.empty() || std::ranges::any_of(placed.splices, clashes)) {
        finding.no_edit_because = why_no_edit(place);
        break;
      }
      own[placed.file].insert(placed.splices.begin(), placed.splices.end());
      texts[placed.file] = placed.source;
    }
    // Adding only some of a finding's waits would give another wrong number.
    if (!finding.no_edit_because.empty()) continue;
    for (const auto& [file, splices] : own) {
      all[file].insert(splices.begin(), splices.end());
      for (SourceEdit& edit : edits_of(texts[file], splices)) {
        edit.path = file;
        edit.relative_file = sources.file(file).relative_path;
        finding.edits.push_back(std::move(edit));
      }
    }
  }
  std::string diff;
  for (const auto& [file, splices] : all) {
    if (!splices.empty()) diff += diff_of(file, texts[file], edits_of(texts[file], splices));
  }
  return diff;
}

}  // namespace gputrace
