"""Runs every benchmark file, each in a process of its own.

uv run --all-groups python benchmarks/run.py
"""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    failed = False
    for file in sorted(Path(__file__).parent.glob("*.py")):
        if "\nBENCHMARKS = " in file.read_text(encoding="utf-8"):
            print(f"\n## {file.stem}\n", flush=True)
            failed |= subprocess.run([sys.executable, file]).returncode != 0
    sys.exit(int(failed))
