#include "launcher/formats/perfetto.h"

#include <fmt/format.h>

#include <protozero/pbf_writer.hpp>

#include "launcher/formats/layout.h"
#include "launcher/support/text.h"

namespace gputrace {
namespace {

using protozero::pbf_writer;
using Tag = protozero::pbf_tag_type;

// Field numbers and values of perfetto_trace.proto.
constexpr Tag trace_packet = 1;
namespace packet {
constexpr Tag timestamp = 8;
constexpr Tag sequence = 10;
constexpr Tag track_event = 11;
constexpr Tag interned_data = 12;
constexpr Tag sequence_flags = 13;
constexpr Tag track_descriptor = 60;
constexpr std::uint32_t clears_state = 1;
constexpr std::uint32_t needs_state = 2;
}  // namespace packet
namespace track {
constexpr Tag uuid = 1;
constexpr Tag name = 2;
constexpr Tag parent = 5;
constexpr Tag child_ordering = 11;
constexpr Tag order_rank = 12;
constexpr std::int32_t explicit_order = 3;
}  // namespace track
namespace event {
constexpr Tag type = 9;
constexpr Tag name_id = 10;
constexpr Tag track = 11;
constexpr Tag flow = 47;
constexpr Tag terminating_flow = 48;
constexpr std::int32_t begins = 1;
constexpr std::int32_t ends = 2;
}  // namespace event
namespace interned {
constexpr Tag event_names = 2;
constexpr Tag id = 1;
constexpr Tag name = 2;
}  // namespace interned

class Trace {
 public:
  /// `fill` writes the packet's one message.
  template <class Fill>
  void add(Tag kind, std::uint32_t flags, std::optional<Nanos> time, const Fill& fill) {
    pbf_writer whole(bytes);
    pbf_writer one(whole, trace_packet);
    if (time) one.add_uint64(packet::timestamp, static_cast<std::uint64_t>(*time));
    one.add_uint32(packet::sequence, 1);
    one.add_uint32(packet::sequence_flags, flags);
    pbf_writer message(one, kind);
    fill(message);
  }

  void add_track(std::uint64_t id, std::uint64_t parent, const std::string& title) {
    add(packet::track_descriptor, 0, {}, [&](pbf_writer& message) {
      message.add_uint64(track::uuid, id);
      message.add_string(track::name, printable(title));
      if (parent != 0) message.add_uint64(track::parent, parent);
      message.add_enum(track::child_ordering, track::explicit_order);
      message.add_int32(track::order_rank, static_cast<std::int32_t>(id));
    });
  }

  void add_slice(const Slice& slice, std::uint64_t row, std::uint64_t name) {
    add(packet::track_event, packet::needs_state, slice.begin, [&](pbf_writer& message) {
      message.add_enum(event::type, event::begins);
      message.add_uint64(event::track, row);
      message.add_uint64(event::name_id, name);
      if (slice.work == 0) return;
      message.add_fixed64(
          slice.kind == SliceKind::submission ? event::flow : event::terminating_flow,
          std::uint64_t{slice.process} << 32U | slice.work);
    });
    add(packet::track_event, packet::needs_state, slice.end, [&](pbf_writer& message) {
      message.add_enum(event::type, event::ends);
      message.add_uint64(event::track, row);
    });
  }

  std::string bytes;
};

}  // namespace

std::string perfetto_report(const Report& report) {
  std::vector<std::string> names = report.picture.names;
  const std::size_t first_timer = names.size();
  for (const TimerSummary& timer : report.timers) {
    names.push_back(fmt::format("timer {}{}{} [{}]", label_of(timer), timer.name.empty() ? "" : " ",
                                timer.name, timer.verdict));
  }
  Trace trace;
  trace.add(packet::interned_data, packet::clears_state, {}, [&](pbf_writer& message) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      pbf_writer entry(message, interned::event_names);
      entry.add_uint64(interned::id, i + 1);
      entry.add_string(interned::name, printable(names[i]));
    }
  });

  std::uint64_t id = 0;
  for (const JobProcess& process : report.processes) trace.add_track(++id, 0, title_of(process));
  for (const Row& row : lay_out(report).rows) {
    trace.add_track(++id, row.process + 1, row.title);
    for (const Slice& slice : row.slices)
      trace.add_slice(slice, id,
                      1 + slice.name + (slice.kind == SliceKind::timer ? first_timer : 0));
  }
  return std::move(trace.bytes);
}

}  // namespace gputrace
