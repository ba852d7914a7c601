// Most of a timer is fp32 matrix products, on a GPU whose tensor cores could do them in TF32.
#include <fmt/format.h>

#include "launcher/rules/slow_work.h"
#include "launcher/rules/words.h"
#include "launcher/symbols/kernel_names.h"

namespace gputrace::no_tensor_cores {
namespace {

Advice advise(const Timer& timer) {
  constexpr int first_with_tf32 = 8;
  const MeasuredRun& first = *timer.runs.front();
  if (std::ranges::none_of(first.timeline->devices, [](const auto& device) {
        return device.second.major >= first_with_tf32;
      }))
    return {};
  thread_local std::unordered_map<std::string, bool> by_name;
  std::pair<const Timeline*, trace::Id> last;
  bool is_fp32 = false;
  const auto [runs,
              share] = dominance_of(timer, [&](const Activity& activity, const Timeline& timeline) {
    const std::pair<const Timeline*, trace::Id> key{&timeline, trace::Id{activity.name}};
    if (std::exchange(last, key) == key) return is_fp32;
    const auto [known, is_new] = by_name.try_emplace(timeline.activity_names.at(activity.name));
    if (is_new)
      known->second = matrix_product_in(known->first).value_or(MatrixProduct{}).precision == "fp32";
    return is_fp32 = known->second;
  });
  return {runs,
          {.title = "most of the timer is fp32 matrix products, off the tensor cores",
           .message = fmt::format("They take {} of the time.", percent(share, 1)),
           .fix = timer.stop->is_python
                      ? "if 10 bits of mantissa will do, allow TF32, as with "
                        "torch.set_float32_matmul_precision(\"high\"), or use bfloat16"
                      : "if 10 bits of mantissa will do, call cublasSetMathMode with "
                        "CUBLAS_TF32_TENSOR_OP_MATH, or use bfloat16"}};
}

}  // namespace

extern const Rule rule{.name = "no-tensor-cores", .advise = advise};

}  // namespace gputrace::no_tensor_cores
