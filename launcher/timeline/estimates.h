// Estimates the GPU times of unsampled work, from measured work with the same stack and shape.
#pragma once

#include "launcher/timeline/timeline.h"

namespace gputrace {

/// `shapes` has one entry for each piece of work. Work with no measured match gets no times.
void estimate_unsampled_work(std::span<const std::uint16_t> shapes, Timeline& timeline);

}  // namespace gputrace
