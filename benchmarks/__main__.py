"""`python -m benchmarks [NAME ...]` runs the named benchmark modules, or all of them, on one core."""

import importlib
import os
import pkgutil
import sys

import benchmarks
from benchmarks.timing import report

if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    names = [name.removeprefix("bench_") for name in found if name.startswith("bench_")]
    if unknown := set(sys.argv[1:]) - set(names):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}: choose from {', '.join(names)}")
    for name in sys.argv[1:] or names:
        print(f"\n{name}")
        report(importlib.import_module(f"benchmarks.bench_{name}").comparisons())
