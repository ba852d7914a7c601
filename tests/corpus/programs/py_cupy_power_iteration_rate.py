# Finds a dominant eigenvalue by power iteration, waiting through float(), and prints a dict.
# claim: confirmed /'elapsed_s': ([\d.e+-]+)/
# claim: confirmed /^speed: (\S+) it\/s$/
import time

import cupy as cp

N, ITERATIONS = 16384, 150


def iterate(matrix, vector, count):
    for _ in range(count):
        vector = matrix @ vector
        norm = cp.sqrt((vector * vector).sum())
        vector /= norm
    return float(norm)


cp.random.seed(3)
matrix = cp.random.rand(N, N, dtype=cp.float32)
guess = cp.ones(N, dtype=cp.float32)
iterate(matrix, guess, 3)

start = time.time()
eigenvalue = iterate(matrix, guess, ITERATIONS)
elapsed = time.time() - start

print({"n": N, "iterations": ITERATIONS, "eigenvalue": round(eigenvalue, 2), "elapsed_s": elapsed})
print(f"speed: {ITERATIONS / elapsed:.2f} it/s")
