"""The time to compute and draw each figure, and that of the whole command."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lindley_sym.studies.figures import NUMBERS, figure


def main() -> None:
    print("| Figure | Study (s) | Drawing as PNG (s) |")
    print("| --- | ---: | ---: |")
    for number in NUMBERS:
        start = time.perf_counter()
        result = figure(number)
        studied = time.perf_counter()
        result.image()
        print(f"| {number} | {studied - start:.2f} | {time.perf_counter() - studied:.2f} |")
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("lindley"), "figure", "--all", "-o", folder]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"\n`lindley figure --all` takes {time.perf_counter() - start:.1f} s.")


if __name__ == "__main__":
    main()
