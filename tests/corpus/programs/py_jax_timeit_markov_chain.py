# Times a jitted squaring of a transition matrix with timeit.repeat, without blocking on it.
# claim: refuted host-timer-no-sync /^\d+ loops, best of \d+: (\S+) msec per loop$/
# fix: 27
import os
import sys
import timeit

import jax
import jax.numpy as jnp
import numpy as np

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
fixed = "fixed" in sys.argv
STATES, NUMBER, REPEAT = 4096, 4, 3


@jax.jit
def fourth_power(p):
    p = jnp.dot(p, p, precision="highest")
    return jnp.dot(p, p, precision="highest")


def advance():
    result = fourth_power(transitions)
    if fixed:
        result.block_until_ready()
    return result


weights = np.random.default_rng(7).random((STATES, STATES), dtype=np.float32)
transitions = jax.device_put(weights / weights.sum(axis=1, keepdims=True))
for _ in range(2):
    jax.block_until_ready([advance() for _ in range(NUMBER)])

best = min(timeit.repeat(advance, number=NUMBER, repeat=REPEAT)) / NUMBER
print(f"{NUMBER} loops, best of {REPEAT}: {best * 1e3:.3g} msec per loop")
print("states:", advance().block_until_ready().shape[0])
