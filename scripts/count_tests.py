"""Prints the totals of a Meson test log. Meson counts programs; this counts the tests in them."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

CMOCKA_LINE = re.compile(r"^\[ RUN +\] .*?^\[ +(OK|FAILED|SKIPPED|ERROR) +\]", re.M | re.S)
PYTEST_LINE = re.compile(r"^\S+::.* (PASSED|FAILED|SKIPPED|ERROR)\b.*%\]$", re.M)
OUTCOMES = {"OK": "passed", "PASSED": "passed", "SKIP": "skipped", "SKIPPED": "skipped"}


def outcomes(result: str, output: str) -> list[str]:
    words = CMOCKA_LINE.findall(output) + PYTEST_LINE.findall(output)
    inside = [OUTCOMES.get(word, "failed") for word in words]
    whole = OUTCOMES.get(result, "failed")
    # A program that crashed, or that lists no tests, counts as one.
    if not inside or (whole == "failed" and "failed" not in inside):
        inside.append(whole)
    return inside


def main() -> None:
    totals: Counter[str] = Counter()
    for line in Path(sys.argv[1]).read_text().splitlines():
        program = json.loads(line)
        totals.update(outcomes(program["result"], program.get("stdout") or ""))
    print(", ".join(f"{totals[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped")))


if __name__ == "__main__":
    main()
