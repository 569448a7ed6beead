#!/bin/sh
# Runs a command on Oclgrind's simulated device, and fails if Oclgrind reports anything: a data
# race, a divergent barrier or a stray access. Exits with 77 if it is not installed.
set -eu

oclgrind=$(command -v oclgrind) || exit 77

# The library opens the OpenCL loader by name, which bypasses the library that Oclgrind preloads.
# So the loader is given Oclgrind as its only driver.
OCL_ICD_VENDORS=$(find "$(dirname "$oclgrind")/../lib" -name liboclgrind-rt-icd.so | head -n 1)
export OCL_ICD_VENDORS
test -n "$OCL_ICD_VENDORS"

# Each OpenCL context truncates the log, so the log is a pipe.
exec 4>&1
reports=$("$oclgrind" --data-races --max-errors 20 --log /dev/fd/3 "$@" 3>&1 >&4) ||
    status=$?
if [ -n "$reports" ]; then
    printf '%s\n' "$reports" >&2
    exit 1
fi
exit "${status:-0}"
