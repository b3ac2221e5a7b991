#!/usr/bin/env bash
# Prints one PASS or FAIL line a test. -B keeps bytecode out of the skill's folder.
set -euo pipefail
skill="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
PYTHONPATH="$skill/scripts" exec python -B "$skill/tests/check_extractors.py"
