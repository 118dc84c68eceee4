"""Runs a command, and writes its seconds, processor seconds and peak megabytes to a file.

A process inherits the peak of the one that starts it, so the benchmark, which holds large texts,
cannot ask that of its own children.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    report, limit, *command = sys.argv[1:]
    began = time.perf_counter()
    status = subprocess.run(command, timeout=float(limit), check=False).returncode
    elapsed = time.perf_counter() - began
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures = f"{elapsed} {used.ru_utime + used.ru_stime} {used.ru_maxrss * 1024 / 1e6}"
    Path(report).write_text(figures, encoding="ascii")
    sys.exit(status)
