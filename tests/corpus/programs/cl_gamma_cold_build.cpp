// Times a gamma correction whose first call also builds the kernel, and has no warm-up.
// claim: doubtful cold-start /^gamma correction: (\S+) microseconds$/
#include <chrono>
#include <iostream>

#include "cl_setup.h"

const char* kSource = R"(
kernel void correct(global float* pixels, float gamma) {
  pixels[get_global_id(0)] = pow(pixels[get_global_id(0)], 1 / gamma);
})";

static void correct_gamma(const Setup& cl, cl_mem image, size_t pixels) {
  static cl_kernel kernel = cl.build(kSource, "correct");
  set_arguments(kernel, image, 2.2f);
  cl.launch(kernel, pixels);
  clFinish(cl.queue);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const size_t pixels = 3840 * 2160 * 3;
  Setup cl;
  cl_mem image = cl.buffer(pixels, 0.5f);
  if (fixed) correct_gamma(cl, image, pixels);

  const auto before = std::chrono::steady_clock::now();
  correct_gamma(cl, image, pixels);
  const auto after = std::chrono::steady_clock::now();

  std::cout << "3840x2160 RGB, gamma 2.2\n";
  std::cout << "gamma correction: "
            << std::chrono::duration_cast<std::chrono::microseconds>(after - before).count()
            << " microseconds\n";
}
