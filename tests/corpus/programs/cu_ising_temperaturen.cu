// Runs checkerboard Metropolis sweeps at four temperatures, and reports spin flips per ns.
// claim: confirmed /Dauer (\S+) ms/
// claim: confirmed /(\S+) Flips\/ns$/
// claim: confirmed /^Gesamtlaufzeit: (\S+) s$/
#include <chrono>
#include <cstdio>

constexpr int L = 4608, SWEEPS = 60;

__global__ void metropolis(signed char* s, int farbe, float beta, unsigned saat) {
  int y = blockIdx.y, x = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + ((y + farbe) & 1);
  unsigned r = (y * L + x) * 2654435761u + saat * 40503u;
  r = (r ^ r >> 15) * 0x85ebca6bu;
  r = (r ^ r >> 13) * 0xc2b2ae35u;
  int feld = s[y * L + (x + 1) % L] + s[y * L + (x + L - 1) % L] + s[(y + 1) % L * L + x] +
             s[(y + L - 1) % L * L + x];
  if (r * 0x1p-32f < __expf(-2 * beta * feld * s[y * L + x])) s[y * L + x] *= -1;
}

int main() {
  using Uhr = std::chrono::steady_clock;
  const auto programmstart = Uhr::now();
  signed char *spins, zeile[L];
  cudaMalloc(&spins, L * L);
  cudaMemset(spins, 1, L * L);
  const dim3 gitter(L / 2 / 256, L);
  metropolis<<<gitter, 256>>>(spins, 0, 1.f, 0);
  printf("Ising-Modell, %d x %d Spins, %d Sweeps je Temperatur\n", L, L, SWEEPS);
  for (float T : {1.8f, 2.1f, 2.269f, 2.6f}) {
    cudaMemset(spins, 1, L * L);
    cudaDeviceSynchronize();
    const auto anfang = Uhr::now();
    for (int i = 0; i < 2 * SWEEPS; ++i) metropolis<<<gitter, 256>>>(spins, i & 1, 1 / T, i);
    cudaDeviceSynchronize();
    const double ns = std::chrono::duration<double, std::nano>(Uhr::now() - anfang).count();
    cudaMemcpy(zeile, spins, L, cudaMemcpyDeviceToHost);
    double m = 0;
    for (signed char s : zeile) m += s;
    printf("T=%.3f  m=%+.4f  Dauer %.2f ms  %.1f Flips/ns\n", T, m / L, ns / 1e6,
           1.0 * L * L * SWEEPS / ns);
  }
  printf("Gesamtlaufzeit: %.2f s\n",
         std::chrono::duration<double>(Uhr::now() - programmstart).count());
}
