#include "launcher/clocks/presentation.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "launcher/formats/json.h"
#include "launcher/formats/page.h"
#include "launcher/support/text.h"

namespace gputrace::clocks {
namespace {

std::string span(double ns) {
  return ns < 1000 ? fmt::format("{:.0f} ns", ns) : duration(ns / 1e6);
}

double spread_seconds(const CudaDevice& device) {
  return static_cast<double>(device.counters.spread_cycles) / device.cycles_per_second;
}

Method method_of(const OpenClDevice& device) {
  return {"OpenCL profiling, " + device.name, device.resolution_ns};
}

std::string conclusion_of(const CudaDevice& device) {
  if (device.counters.groups == 1) {
    return "All SMs that were seen agree now, but CUDA does not promise it. Use %globaltimer "
           "across SMs.";
  }
  return fmt::format(
      "Do not subtract clock64 values of different SMs: the result can be off by {}. Subtract "
      "within one thread or block, or use %globaltimer.",
      span(spread_seconds(device) * 1e9));
}

void fact(Page& page, std::string_view label, const std::string& text) {
  page.paragraph({fmt::format("   {:<14}", label), fmt::emphasis::faint}, {text});
}

void add_device(Page& page, const CudaDevice& device) {
  const SmCounters& counters = device.counters;
  page.paragraph({}, {device.name, fmt::emphasis::bold});
  fact(page, "clock64",
       fmt::format("{} of {} in {}, {} cycles apart, which is {} at the measured {:.0f} MHz",
                   counters.offsets.size(), counted(device.sm_count, "SM"),
                   counted(counters.groups, "group"), counters.spread_cycles,
                   span(spread_seconds(device) * 1e9), device.cycles_per_second / 1e6));
  std::map<std::size_t, std::vector<SmOffset>> groups;
  for (const SmOffset& offset : counters.offsets) groups[offset.group].push_back(offset);
  for (const auto& [group, members] : groups) {
    std::string sms;
    for (const SmOffset& member : members) sms += fmt::format(" {}", member.sm);
    page.paragraph(
        {fmt::format("{:>+28}  SMs ", static_cast<std::int64_t>(members.front().cycles))},
        {sms.substr(1)});
  }
  fact(page, "", conclusion_of(device));
  fact(page, "%globaltimer",
       fmt::format("ticks every {}; SMs that read it at one signal differ by {}",
                   span(device.global_tick_ns),
                   span(static_cast<double>(counters.global_spread_ns))));
  fact(page, "event pair",
       fmt::format("resolves {}; reads {} around nothing", span(device.event_resolution_ns),
                   span(device.event_floor_ns)));
  fact(page, "launch", fmt::format("takes the host {}", span(device.launch_ns)));
  fact(page, "wait", fmt::format("takes {} longer than the kernel", span(device.wait_ns)));
  page.blank_line();
}

Json convert(const Method& method) {
  return {{"name", method.name},
          {"error_ns", method.error_ns},
          {"shortest_kernel_ns", method.shortest_ns()}};
}

Json convert(const CudaDevice& device) {
  Json sms = Json::array();
  for (const auto [sm, cycles, group] : device.counters.offsets)
    sms.push_back({{"sm", sm}, {"offset_cycles", cycles}, {"group", group}});
  Json methods = Json::array();
  for (const Method& method : device.methods) methods.push_back(convert(method));
  return {{"name", device.name},
          {"sm_count", device.sm_count},
          {"clock64",
           {{"hz", device.cycles_per_second},
            {"groups", device.counters.groups},
            {"spread_cycles", device.counters.spread_cycles},
            {"spread_s", spread_seconds(device)},
            {"conclusion", conclusion_of(device)},
            {"sms", sms}}},
          {"globaltimer",
           {{"tick_ns", device.global_tick_ns}, {"spread_ns", device.counters.global_spread_ns}}},
          {"event_pair",
           {{"resolution_ns", device.event_resolution_ns}, {"floor_ns", device.event_floor_ns}}},
          {"launch_ns", device.launch_ns},
          {"wait_ns", device.wait_ns},
          {"methods", methods}};
}

}  // namespace

std::string terminal_survey(const Survey& survey, bool in_colour) {
  Page page(in_colour);
  std::vector<Page::Row> rows{{{"Host clock"}, {"Smallest step"}, {"One read"}}};
  for (const auto& [name, resolution, read] : survey.host)
    rows.push_back({{name}, {span(resolution)}, {span(read)}});
  page.table(std::move(rows), "<>>", false);

  for (const CudaDevice& device : survey.cuda) add_device(page, device);
  for (const std::string& problem : survey.problems) page.paragraph({}, {problem});
  if (survey.cuda.empty() && survey.opencl.empty()) return page.text();
  if (!survey.problems.empty()) page.blank_line();

  rows = {{{"Method"}, {"Error or resolution"}, {"Shortest kernel within 5%"}}};
  const auto add = [&](const Method& method, const std::string& where) {
    rows.push_back({{method.name + where}, {span(method.error_ns)}, {span(method.shortest_ns())}});
  };
  for (std::size_t i = 0; i < survey.cuda.size(); ++i) {
    for (const Method& method : survey.cuda[i].methods)
      add(method, survey.cuda.size() > 1 ? fmt::format(", device {}", i) : "");
  }
  for (const OpenClDevice& device : survey.opencl) add(method_of(device), "");
  page.table(std::move(rows), "<>>", false);
  return page.text();
}

std::string json_survey(const Survey& survey) {
  Json json{{"schema", 1},
            {"host", Json::array()},
            {"cuda", Json::array()},
            {"opencl", Json::array()},
            {"problems", survey.problems}};
  for (const auto& [name, resolution, read] : survey.host)
    json["host"].push_back({{"name", name}, {"resolution_ns", resolution}, {"read_ns", read}});
  for (const CudaDevice& device : survey.cuda) json["cuda"].push_back(convert(device));
  for (const OpenClDevice& device : survey.opencl) {
    json["opencl"].push_back({{"name", device.name},
                              {"resolution_ns", device.resolution_ns},
                              {"shortest_kernel_ns", method_of(device).shortest_ns()}});
  }
  return json_text(json);
}

}  // namespace gputrace::clocks
