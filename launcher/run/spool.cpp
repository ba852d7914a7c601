#include "launcher/run/spool.h"

#include <fstream>

namespace gputrace {

void Spool::add(std::string_view bytes) {
  const std::string_view first = bytes.substr(0, part_size - head_.size());
  head_ += first;
  tail_ += bytes.substr(first.size());
  if (tail_.size() < 2 * part_size) return;
  tail_.erase(0, tail_.size() - part_size);
  skip();
}

void Spool::save(const std::filesystem::path& file) const {
  std::string_view head = head_;
  std::string_view tail = tail_;
  if (has_gap_) {  // Half a number would be a wrong number.
    head = head.substr(0, head.rfind('\n') + 1);
    tail.remove_prefix(std::min(tail.find('\n'), tail.size()));
  }
  // A report may be reading the last one.
  const std::string draft = file.string() + ".new";
  std::ofstream(draft, std::ios::binary) << head << tail;
  std::rename(draft.c_str(), file.c_str());
}

}  // namespace gputrace
