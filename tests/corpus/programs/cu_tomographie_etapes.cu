// Back-projects a sinogram, and times three stages with one chain of events.
// claim: confirmed /^(?:envoi|calcul|retour)\s+(\S+) ms/
// claim: confirmed /^total\s+(\S+) ms/
// claim: confirmed /soit (\S+) coupes\/s/
#include <cstdio>

const int N = 724, ANGLES = 360, COUPES = 24;

__global__ void retroprojection(const float* sino, float* volume) {
  int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
  float somme = 0;
  for (int a = 0; a < ANGLES; a++) {
    float s, c;
    __sincosf(a * 3.14159265f / ANGLES, &s, &c);
    int t = (x - N / 2) * c + (y - N / 2) * s + N / 2;
    if (t >= 0 && t < N) somme += sino[(z * ANGLES + a) * N + t];
  }
  volume[(z * N + y) * N + x] = somme / ANGLES;
}

int main() {
  const size_t ns = size_t(COUPES) * ANGLES * N, nv = size_t(COUPES) * N * N;
  float *sino, *volume, *d_sino, *d_volume;
  cudaMallocHost(&sino, 4 * ns);
  cudaMallocHost(&volume, 4 * nv);
  cudaMalloc(&d_sino, 4 * ns);
  cudaMalloc(&d_volume, 4 * nv);
  for (size_t i = 0; i < ns; i++) sino[i] = 1;
  cudaStream_t flux;
  cudaStreamCreate(&flux);
  cudaEvent_t top[4];
  for (auto& e : top) cudaEventCreate(&e);
  // Le premier passage sert de chauffe.
  for (int passage = 0; passage < 2; passage++) {
    cudaEventRecord(top[0], flux);
    cudaMemcpyAsync(d_sino, sino, 4 * ns, cudaMemcpyHostToDevice, flux);
    cudaEventRecord(top[1], flux);
    retroprojection<<<dim3(N, COUPES), N, 0, flux>>>(d_sino, d_volume);
    cudaEventRecord(top[2], flux);
    cudaMemcpyAsync(volume, d_volume, 4 * nv, cudaMemcpyDeviceToHost, flux);
    cudaEventRecord(top[3], flux);
    cudaStreamSynchronize(flux);
  }
  const char* noms[] = {"envoi", "calcul", "retour"};
  float duree[3], total = 0;
  for (int i = 0; i < 3; i++) {
    cudaEventElapsedTime(&duree[i], top[i], top[i + 1]);
    total += duree[i];
  }
  printf("Volume %dx%dx%d, centre = %.3f\n", N, N, COUPES, volume[N / 2 * N + N / 2]);
  for (int i = 0; i < 3; i++)
    printf("  %-7s %8.3f ms  (%4.1f %%)\n", noms[i], duree[i], 100 * duree[i] / total);
  printf("  total   %8.3f ms, soit %.0f coupes/s\n", total, COUPES * 1e3 / total);
}
