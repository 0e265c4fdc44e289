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
    "fission/capability",
    "fission/cross-namespace",
    "fission/host-access",
    "fission/label-selector",
    "fission/privileged",
    "fission/queue-podspec",
    "fission/queue-type",
    "fission/runtime-container",
    "fission/service-account",
    "fission/topic",
    "fission/unreadable",
}
judge = driver.errors_of


def errors_of(options: argparse.Namespace, version: str, cases: list[driver.Case]) -> list[list[Json]]:
    """ksplint's errors, less those that this server was never in a position to raise."""
    given = argparse.Namespace(**vars(options) | {"state": []}) if options.built_in else options

    def is_comparable(case: driver.Case, rule: str) -> bool:
        # Client-side updates are sent without strict field validation.
        is_lenient = case.previous is not None and not options.server_side
        unseen = rule in WEBHOOK_RULES or (rule == "schema/unknown-field" and is_lenient)
        return case.verdict.refused or not unseen

    found = zip(cases, judge(given, version, cases), strict=True)
    return [[error for error in errors if is_comparable(case, error["rule"])] for case, errors in found]


if __name__ == "__main__":
    parser = driver.parser(__doc__)
    parser.add_argument("--built-in", action="store_true", help="do not give the state to ksplint")
    arguments = parser.parse_args()
    if not arguments.seeds:
        arguments.seeds = [CASES / "crd.jsonl"]
        arguments.state.append(CASES / "state/crd-freight")
    driver.errors_of = errors_of
    sys.exit(driver.run(arguments))
