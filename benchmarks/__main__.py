"""Every benchmark that needs no held-out network, each in a process of its own."""

import subprocess
import sys

for name in ("papers", "learners", "outlines", "commands", "window", "effort", "scan"):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]], check=True)
