// Gives the work that sampling left out the GPU times of measured work with its stack and shape.
#pragma once

#include "launcher/timeline/timeline.h"

namespace gputrace {

/// `shapes` has one entry for each piece of work. Work whose like was never measured gets no times.
void estimate_unsampled_work(std::span<const std::uint16_t> shapes, Timeline& timeline);

}  // namespace gputrace
