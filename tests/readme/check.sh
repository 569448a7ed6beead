#!/bin/sh
# Usage: check.sh EXAMPLE README
# The README's example must print what the README says that it prints.
set -eu
printed=$("$1")
echo "printed: $printed"
grep -qF "It prints \`$printed\`." "$2"
