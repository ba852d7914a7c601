// A process's place in a job of many, as its launcher has put it in the environment.
#pragma once

#include <array>
#include <cstdlib>
#include <optional>

namespace gputrace::trace {

struct Rank {
  int number = 0;
  int job_size = 0;
};

/// Nothing for a job of one. Launchers nest, so the innermost kind comes first.
inline std::optional<Rank> rank_of_this_process() {
  struct Names {
    const char* rank;
    const char* size;
  };
  constexpr auto launchers = std::to_array<Names>({{"RANK", "WORLD_SIZE"},
                                                   {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                                   {"PMI_RANK", "PMI_SIZE"},
                                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}});
  for (const auto [rank_name, size_name] : launchers) {
    const char* const number = std::getenv(rank_name);
    const char* const size = std::getenv(size_name);
    if (number == nullptr || size == nullptr) continue;
    const Rank rank{std::atoi(number), std::atoi(size)};
    if (rank.job_size > 1 && rank.number >= 0 && rank.number < rank.job_size) return rank;
  }
  return std::nullopt;
}

}  // namespace gputrace::trace
