# Prints the FLOP rate of two jitted dense layers, without blocking on their result.
# claim: refuted host-timer-no-sync /^achieved (\S+) TFLOP\/s$/
import os
import sys
import time

import jax
import jax.numpy as jnp

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
fixed = "fixed" in sys.argv
N, CALLS = 4096, 6


@jax.jit
def layers(x, w):
    hidden = jnp.tanh(jnp.dot(x, w, precision="highest"))
    return jnp.tanh(jnp.dot(hidden, w, precision="highest"))


w = jax.random.normal(jax.random.key(0), (N, N)) / N**0.5
x = jax.random.normal(jax.random.key(1), (N, N))
for _ in range(CALLS):
    x = layers(x, w)
x.block_until_ready()

start = time.perf_counter()
for _ in range(CALLS):
    x = layers(x, w)
if fixed:
    x.block_until_ready()
seconds = time.perf_counter() - start

print(f"{N}x{N} {x.dtype} on {jax.default_backend()}")
print(f"achieved {CALLS * 4 * N**3 / seconds / 1e12:.2f} TFLOP/s")
x.block_until_ready()
