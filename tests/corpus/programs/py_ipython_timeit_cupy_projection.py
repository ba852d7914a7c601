# Times a CuPy matrix product with IPython's %timeit, which does not wait for the GPU.
# claim: refuted host-timer-no-sync /^(\S+) \S+ \S+ \S+ \S+ per loop/
# fix: 22
import sys

import cupy as cp
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

fixed = "fixed" in sys.argv
SAMPLES, FEATURES = 8192, 4096

data = cp.full((SAMPLES, FEATURES), 0.5, dtype=cp.float32)
basis = cp.full((FEATURES, FEATURES), 1 / FEATURES, dtype=cp.float32)
scores = cp.empty_like(data)


def project():
    cp.matmul(data, basis, out=scores)
    if fixed:
        cp.cuda.Device().synchronize()
    return scores


config = Config()
config.HistoryManager.enabled = False
shell = InteractiveShell.instance(config=config)
shell.push({"project": project})

for _ in range(3):
    project()
cp.cuda.Device().synchronize()

print(f"projecting {SAMPLES} samples with {FEATURES} features")
shell.run_line_magic("timeit", "-n 5 -r 3 project()")
print("score:", float(scores[0, 0]))
