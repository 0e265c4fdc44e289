#!/usr/bin/env python3
"""Compare ksplint with a real API server on mutants of custom resources.

    python3 scripts/differential/custom.py KSPLINT [SEEDS]... [--state CRDS]... [--built-in]

Without SEEDS it takes the project's own CRDs and their cases. With --built-in only the
server gets the CRDs, which tests ksplint's own knowledge of Fission. That server has no
webhook, so the rules of Fission's webhook are left out of the comparison.
"""

import argparse
import sys
from pathlib import Path

import driver
from server import Json

CASES = Path(__file__).resolve().parents[2] / "tests/cases"
WEBHOOK_RULES = {
    f"fission/{name}"
    for name in (
        "capability cross-namespace host-access label-selector privileged queue-podspec queue-type "
        "runtime-container service-account topic unreadable"
    ).split()
}
judge = driver.errors_of


def without_crds(options: argparse.Namespace, version: str, cases: list[driver.Case]) -> list[list[Json]]:
    """ksplint's errors with no state. A webhook's rule counts only where the CRD refuses too."""
    errors = judge(argparse.Namespace(**vars(options) | {"state": []}), version, cases)
    return [
        [error for error in found if case.verdict.refused or error["rule"] not in WEBHOOK_RULES]
        for case, found in zip(cases, errors, strict=True)
    ]


if __name__ == "__main__":
    parser = driver.parser(__doc__)
    parser.add_argument("--built-in", action="store_true", help="do not give the state to ksplint")
    arguments = parser.parse_args()
    if not arguments.seeds:
        arguments.seeds = [CASES / "crd.jsonl"]
        arguments.state.append(CASES / "state/crd-freight")
    if arguments.built_in:
        driver.errors_of = without_crds
    sys.exit(driver.run(arguments))
