#!/usr/bin/env python3
"""Compare ksplint with a real API server on mutants of valid manifests.

    python3 scripts/differential KSPLINT [SEEDS]... [--seed N] [--count N]

Without SEEDS it takes the project's own manifests of the built-in kinds. Needs kubectl,
and what `scripts/cluster` needs, on PATH. Exits with 1 on a false error, or if less
than 99% of the refusals were caught.
"""

import sys
from pathlib import Path

import driver

CASES = Path(__file__).resolve().parents[2] / "tests/cases"

if __name__ == "__main__":
    options = driver.parser(__doc__).parse_args()
    if not options.seeds:
        options.seeds = [CASES / "seeds", CASES / "builtin.jsonl", CASES / "podsecurity.jsonl"]
        options.state.append(CASES / "state/podsecurity-namespaces.yaml")
        options.kinds = options.kinds or "^(?!CustomResourceDefinition)"
    sys.exit(driver.run(options))
