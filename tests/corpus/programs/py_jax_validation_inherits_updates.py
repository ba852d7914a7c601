# Logs the time of a validation pass, which starts while the updates before it still run.
# claim: refuted host-timer-inherits-work /validation finished in (\S+) ms$/
# fix: 38
import logging
import os
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
fixed = "fixed" in sys.argv
N, UPDATES, EPOCHS = 4096, 6, 3

logging.basicConfig(stream=sys.stdout, format="[%(levelname)s] %(message)s")
log = logging.getLogger("reservoir")
log.setLevel(logging.INFO)


@jax.jit
def propagate(state, w):
    return jnp.tanh(jnp.dot(state, w, precision="highest"))


values = np.random.default_rng(0).random((N, N), dtype=np.float32)
state, w = jax.device_put(values), jax.device_put(values * (2 / N))
for _ in range(2 * UPDATES):
    state = propagate(state, w)
propagate(state, w).block_until_ready()

for epoch in range(1, EPOCHS + 1):
    for _ in range(UPDATES):
        state = propagate(state, w)
    if fixed:
        state.block_until_ready()
    start = time.monotonic()
    propagate(state, w).block_until_ready()
    elapsed = time.monotonic() - start
    log.info("epoch %d: validation finished in %.1f ms", epoch, elapsed * 1e3)
