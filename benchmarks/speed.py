"""Run every speed benchmark and print the tables of docs/performance.md."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    for name in ("peers", "survival_speed", "readers", "features", "steps", "limits", "reading", "warehouse"):
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
        print(flush=True)
