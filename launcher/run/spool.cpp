#include "launcher/run/spool.h"

#include <cstdio>
#include <fstream>

#include "trace/environment.h"
#include "trace/loss.h"

namespace gputrace {

void Spool::add(std::string_view bytes) {
  filter_.add(bytes, lines_);
  if (lines_.size() < 2 * tail_size) return;
  append();
  if (lines_.size() > tail_size) lines_.erase(0, lines_.find('\n', lines_.size() - tail_size) + 1);
}

void Spool::save() {
  append();
  if (!is_full_) return;
  // A report may be reading the previous tail file.
  const std::string tail = path_.string() + environment::output_tail_suffix;
  const std::string draft = tail + ".new";
  std::ofstream(draft, std::ios::binary) << lines_;
  std::rename(draft.c_str(), tail.c_str());
}

void Spool::finish() {
  filter_.finish(lines_);
  save();
}

void Spool::append() {
  if (is_full_ || lines_.empty()) return;
  const std::size_t size = room_ > 0 ? lines_.rfind('\n', room_ - 1) + 1 : 0;
  const bool is_written = std::ofstream(path_, std::ios::binary | std::ios::app)
                              .write(lines_.data(), static_cast<std::streamsize>(size))
                              .flush()
                              .good();
  if (!is_written) trace::mark_loss(path_.parent_path().c_str());
  lines_.erase(0, size);
  room_ -= size;
  is_full_ = !is_written || !lines_.empty();
}

}  // namespace gputrace
