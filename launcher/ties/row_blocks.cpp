#include "launcher/ties/row_blocks.h"

#include <algorithm>
#include <memory>
#include <set>

#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

RowBlocks equal_blocks(Steps steps, std::uint32_t start, std::uint32_t size) {
  return {steps, [=](std::uint32_t i) { return Block{start + i * size, start + (i + 1) * size}; }};
}

/// For a table whose cells were measured row by row, or column by column.
void add_each_column(std::uint32_t rows, std::uint32_t columns,
                     const std::function<Block(std::uint32_t)>& cell, std::vector<RowBlocks>& all) {
  for (std::uint32_t column = 0; column < columns; ++column) {
    all.push_back({2, [=](std::uint32_t row) { return cell(row * columns + column); }});
    all.push_back({2, [=](std::uint32_t row) { return cell(column * rows + row); }});
  }
}

}  // namespace

std::vector<RowBlocks> ways_to_share(const Candidate& timer, std::uint32_t rows) {
  const std::uint32_t count = timer.size();
  const std::uint32_t size = count / rows;
  // If the runs do not divide evenly, the extra ones are more often warm-ups than the last runs.
  std::vector all{equal_blocks(0, count % rows, size)};
  if (timer.shape > Candidate::Shape::user_reads && !timer.is_running_total) return all;
  if (count % rows > 0) all.push_back(equal_blocks(1, 0, size));
  all.push_back({1, [=](std::uint32_t i) { return Block{0, (i + 1) * size}; }, true});
  if (count % rows > 0)
    all.push_back(
        {1, [=](std::uint32_t i) { return Block{count % rows, count % rows + (i + 1) * size}; },
         true});
  if (size == 1) return all;

  const auto natural = std::make_shared<const std::vector<Block>>(natural_blocks(timer));
  if (natural->size() >= rows && natural->size() < count)
    all.push_back({natural->size() == rows ? 0 : 1,
                   [=](std::uint32_t i) { return (*natural)[natural->size() - rows + i]; }});
  all.insert(all.end(), {equal_blocks(1, count - rows, 1), equal_blocks(1, 0, 1)});
  // A row is printed at every k-th iteration, starting with iteration zero.
  for (const std::uint32_t k : std::set{(count + rows - 1) / rows, (count - 1) / (rows - 1)}) {
    if (k * (rows - 1) >= count) continue;
    all.push_back(
        {1, [=](std::uint32_t i) { return Block{std::max(i * k + 1, k) - k, i * k + 1}; }});
    all.push_back({2, [=](std::uint32_t i) { return Block{0, i * k + 1}; }, true});
  }
  for (std::uint32_t columns = 2; columns <= limits::columns_of_one_timer; ++columns) {
    if (timer.shape != Candidate::Shape::gpu_timer || count > limits::runs_for_all_formulas) break;
    if (natural->size() == std::size_t{rows} * columns) {
      add_each_column(rows, columns, [=](std::uint32_t i) { return (*natural)[i]; }, all);
    } else if (count % (rows * columns) == 0) {
      add_each_column(rows, columns, equal_blocks(0, 0, size / columns).block_at, all);
    }
  }
  return all;
}

}  // namespace gputrace
