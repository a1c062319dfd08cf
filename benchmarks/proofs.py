"""How long the kernel takes over the shipped proofs. Prints a Markdown table."""

import subprocess
import sys
import time

from lindley_sym import theorems

ALONE = """
import sys, time
from lindley_sym import prove, theorems
theorems()
start = time.perf_counter()
prove(sys.argv[1])
print(time.perf_counter() - start)
"""


def main():
    in_order = {}
    for theorem in theorems():
        start = time.perf_counter()
        theorem()
        in_order[theorem.id] = time.perf_counter() - start
    alone = {
        id: float(subprocess.check_output([sys.executable, "-c", ALONE, id])) for id in in_order
    }
    print("| job | seconds |\n| --- | ---: |")
    print(f"| All {len(in_order)} proofs | {sum(in_order.values()):.1f} |")
    for label, times in (("its own steps", in_order), ("with the theorems that it uses", alone)):
        median = sorted(times.values())[len(times) // 2]
        slowest = max(times, key=times.get)
        print(f"| The median proof, {label} | {median:.2f} |")
        print(f"| The slowest, {label}: `{slowest}` | {times[slowest]:.2f} |")
    late = [f"`{id}` ({seconds:.1f} s)" for id, seconds in alone.items() if seconds >= 2]
    print(f"\nAt 2 s or more, with the theorems that they use: {', '.join(late) or 'none'}.")


if __name__ == "__main__":
    main()
