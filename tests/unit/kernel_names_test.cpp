// Short names of kernels, and the notes that go by what a kernel or a copy is.
#include "launcher/symbols/kernel_names.h"

#include <set>

#include "launcher/support/text.h"
#include "tests/support/catch.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

const std::string fp32_product =
    "sm80_xmma_gemm_f32f32_f32f32_f32_tn_n_tilesize128x128x8_stage3_warpsize2x2x1_ffma_aligna4";
const std::string tf32_product =
    "sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tilesize128x128x32_warpgroupsize1x1x1_execute";

TEST_CASE("a kernel's name is cut to what it does") {
  const auto [name, expected] = GENERATE(table<std::string, std::string>({
      {"iterate(float*)", "iterate(float*)"},
      {fp32_product, "gemm 128x128 fp32"},
      {tf32_product, "gemm 128x128 tf32"},
      {"void cutlass::Kernel2<cutlass_80_simt_sgemm_256x128_8x4_nt_align1>(Params)",
       "gemm 256x128 fp32"},
      {"nvjet_tst_128x64_64x8_2x1_v_bz_TNN", "gemm 128x64 bf16"},
      {"void at::native::vectorized_elementwise_kernel<8, at::native::CUDAFunctor_add<c10::Half>, "
       "std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<c10::Half>)",
       "elementwise: add, half"},
      {"void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<at::native::"
       "BinaryFunctor<float, float, float, at::native::binary_internal::MulFunctor<float> > > "
       ">(int)",
       "elementwise: mul, float"},
      {"solver::detail::smooth(double const*, double*, int, int, int)", "smooth"},
  }));
  CHECK(KernelNames(std::vector{name}).of(name) == expected);
}

TEST_CASE("two kernels never get one short name") {
  std::vector<std::string> names{
      fp32_product, "gemm 128x128 fp32", "gemm 128x128 fp32 #1", std::string(100'000, '<'), "\xff",
      "\xfe"};
  for (int i = 0; i < 200; ++i) {
    names.push_back(fmt::format(
        "void tiles::multiply<{}, {}, float>(float const*, float const*, float*)", i % 10, i / 10));
    names.push_back(std::string(60, 'k') + std::to_string(i % 3));
  }
  const KernelNames short_names(names);
  std::set<std::string> seen;
  for (const std::string& name : names) {
    seen.insert(short_names.of(name));
    CHECK(width_of(short_names.of(name)) <= KernelNames::widest);
  }
  CHECK(seen.size() == std::set(names.begin(), names.end()).size());

  std::string transposed = fp32_product;
  transposed.replace(transposed.find("_tn_"), 4, "_nn_");
  CHECK(KernelNames(std::vector{fp32_product, transposed}).of(transposed) ==
        "gemm 128x128 fp32 [nn]");
}

TEST_CASE("fp32 products get a note where the tensor cores could do them") {
  const auto findings = [](const std::string& kernel, const std::string& device) {
    TimingProgram t;
    t.process.notices.push_back({.kind = trace::NoticeKind::device, .text = device});
    t.name_kernels(kernel);
    t.print("took {:.5f} ms", t.time_kernels(4, 10, true));
    return t.findings();
  };
  CHECK(findings(fp32_product, "9 0") == std::vector<std::string>{"no-tensor-cores note"});
  CHECK(findings(fp32_product, "7 5").empty());
  CHECK(findings(tf32_product, "9 0").empty());
}

TEST_CASE("copies from pageable memory get a note if they are most of a timer") {
  const auto findings = [](double kernel_ms, bool is_pageable) {
    TimingProgram t;
    t.print("took {:.5f} ms", t.time([&] {
      t.call(Op::copy, legacy);
      t.activity(10, trace::ActivityKind::copy);
      t.activities.back().is_pageable = is_pageable;
      t.kernel(kernel_ms);
      t.wait_all();
    }));
    return t.findings();
  };
  CHECK(findings(2, true) == std::vector<std::string>{"pageable-copies note"});
  CHECK(findings(20, true).empty());
  CHECK(findings(2, false).empty());
}

}  // namespace
}  // namespace gputrace::test
