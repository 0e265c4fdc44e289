#!/usr/bin/env python3
"""Puts mutants to the API server and to ksplint, and prints where the two disagree."""

import argparse
import copy
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from mutate import Mutant, Mutator
from server import Json, Server, Verdict, start

# Refusals that rest on what a cluster holds or on how it is set up, which no manifest shows.
DEPENDS_ON_CLUSTER = re.compile(
    r"no PriorityClass with name|RuntimeClass \S+ not found|already exists|already marked as default"
    r"|not configured (on this cluster|for dual-stack)|failed to allocate IP|provided port is|is already allocated"
    r"|when serviceAccountName is not set|admin access to devices requires|uid mismatch"
)
# kubectl could not work out a patch, so the server was never asked.
NOT_ASKED = re.compile(r"creating patch with|applying patch locally|The order in patch list")
# Stored, these would make the server call out or change its other verdicts.
NEVER_STORED = re.compile("WebhookConfiguration|APIService|CustomResourceDefinition|AdmissionPolicy|FlowSchema")
FENCED = ("LimitRange", "ResourceQuota")
LIMITING = (*FENCED, "PriorityClass", "RuntimeClass")


@dataclass
class Case:
    mutant: Mutant
    verdict: Verdict
    # For an update, the old object: as the manifest that made it, or as the server holds it.
    previous: Json = None


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("ksplint", type=Path, help="the binary to test")
    options.add_argument("seeds", nargs="*", type=Path, help="valid manifests, folders of them, or case files")
    options.add_argument("--seed", type=int, default=1, help="of the random choices")
    options.add_argument("--count", type=int, default=2000, help="how many mutants to judge")
    options.add_argument("--updates", type=float, default=0.2, help="the share of them that are updates")
    options.add_argument("--state", type=Path, action="append", default=[], help="CRDs and Namespaces for both sides")
    options.add_argument("--server-side", action="store_true", help="apply server-side, on both sides")
    options.add_argument("--kinds", default="", help="a regular expression: only seeds of these kinds")
    options.add_argument("--kubernetes-version", help="for ksplint; the server's unless given")
    options.add_argument("--server-flag", action="append", default=[], help="such as =--feature-gates=A=true")
    options.add_argument("--show", type=int, default=50, help="print up to this many disagreements of each sort")
    options.add_argument("--save", type=Path, help="write every mutant and its verdict to this case file")
    return options


def load_seeds(server: Server, paths: Sequence[Path], kinds: str) -> list[Json]:
    """The objects that the server admits. A case file gives the manifests of its admitted cases."""
    objects = []
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            if path.suffix == ".jsonl":
                for number, line in enumerate(path.read_text().splitlines()):
                    if (case := json.loads(line))["verdict"] == "admit":
                        Path(folder, f"{number}.yaml").write_text(case["manifest"])
            objects += server.read(Path(folder) if path.suffix == ".jsonl" else path)
    seeds = []
    for seed in objects:
        if re.search(kinds, seed["kind"]) and server.resource(seed) and "name" in seed["metadata"]:
            if not seed["metadata"].get("labels"):
                seed["metadata"].pop("labels", None)
            verdict = server.create(seed)
            # An older release gets the seed without the fields that it does not know.
            for route in re.findall(r'unknown field "([^"]+)"', verdict.message):
                *steps, key = re.findall(r"\w+", route)
                del reduce(lambda value, step: value[int(step) if step.isdigit() else step], steps, seed)[key]
                verdict = server.create(seed)
            if verdict.refused:
                print(f"skipped the seed {seed['kind']} {seed['metadata']['name']}: {verdict.message:.200}")
            else:
                seeds.append(seed)
    return seeds


def creates(server: Server, seeds: list[Json], chance: random.Random, count: int) -> list[Case]:
    mutator = Mutator(server, seeds, chance, for_update=False)
    return [Case(mutant, server.create(mutant.manifest)) for mutant in (mutator.mutant() for _ in range(count))]


def updates(server: Server, originals: list[Json], chance: random.Random, count: int) -> list[Case]:
    """Stores the originals, then applies one mutant over each, round after round."""
    bases, previous = [], []
    for number, original in enumerate(originals if count else []):
        if NEVER_STORED.search(original["kind"]) or original.get("globalDefault") or "is-default" in str(original):
            continue
        base = copy.deepcopy(original)
        base["metadata"]["name"] = f"stored-{number}"
        base["metadata"].pop("uid", None)
        if base["kind"] in FENCED:
            base["metadata"]["namespace"] = "fenced"
        if stored := server.store(base):
            bases.append(base)
            previous.append(chance.choice([base, stored]))
    mutator = Mutator(server, bases, chance, for_update=True)
    cases: list[Case] = []
    waiting: list[Mutant] = []
    while bases and len(cases) < count:
        waiting += [mutator.mutant() for _ in range(len(bases))]
        batch = list({mutant.seed: mutant for mutant in waiting}.values())[: count - len(cases)]
        taken = set(map(id, batch))
        waiting = [mutant for mutant in waiting if id(mutant) not in taken]
        verdicts = server.apply([mutant.manifest for mutant in batch])
        cases += [Case(mutant, verdict, previous[mutant.seed]) for mutant, verdict in zip(batch, verdicts)]
    return cases


def errors_of(options: argparse.Namespace, version: str, cases: list[Case]) -> list[list[Json]]:
    """ksplint's errors for each case. What the server only saw in a dry run must not limit the other cases."""
    errors: list[list[Json]] = [[] for _ in cases]
    for limits in (False, True):
        numbers = [n for n, case in enumerate(cases) if (case.mutant.manifest["kind"] in LIMITING) == limits]
        for number, found in zip(numbers, errors_of_run(options, version, [cases[n] for n in numbers])):
            errors[number] = found
    return errors


def errors_of_run(options: argparse.Namespace, version: str, cases: list[Case]) -> list[list[Json]]:
    errors: list[list[Json]] = [[] for _ in cases]
    if not cases:
        return errors
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("new", "old"):
            (folder / part).mkdir()
        for number, case in enumerate(cases):
            (folder / f"new/{number}.json").write_text(json.dumps(case.mutant.manifest))
            if case.previous:
                (folder / f"old/{case.mutant.seed}.json").write_text(json.dumps(case.previous))
        state = [*options.state, folder / "old"] if cases[0].previous else options.state
        command = [options.ksplint.resolve(), "check", "new", "--format=json", f"--kubernetes-version={version}"]
        command += [f"--state={path.resolve()}" for path in state]
        command += ["--server-side"] if options.server_side else []
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    for finding in filter(is_refusal, findings_in(done)):
        errors[int(Path(finding["file"]).stem)].append(finding)
    return errors


def findings_in(done: subprocess.CompletedProcess[str]) -> list[Json]:
    if done.returncode not in (0, 1):
        raise SystemExit(f"ksplint ended with status {done.returncode}: {done.stderr[:600]}")
    findings: list[Json] = json.loads(done.stdout)["findings"]
    return findings


def is_refusal(finding: Json) -> bool:
    # Whether a Secret may lie in git unencrypted is not the server's concern.
    return finding["severity"] == "error" and not re.match("secret/(plaintext|unencrypted)", finding["rule"])


def as_recorded(number: int, case: Case, version: str, server_side: bool) -> Json:
    """The case in the format of `scripts/record`."""
    manifest = case.mutant.manifest
    recorded: Json = {"id": f"{number} {manifest['kind']} {case.mutant.change}", "manifest": json.dumps(manifest)}
    if case.previous:
        recorded["previous"] = json.dumps(case.previous)
    if server_side:
        recorded["server_side"] = True
    verdict = "deny" if case.verdict.refused else "admit"
    return recorded | {"version": version, "verdict": verdict, "message": case.verdict.message[:600]}


def report(cases: list[Case], errors: list[list[Json]], show: int) -> int:
    counts: Counter[str] = Counter()
    for number, (case, found) in enumerate(zip(cases, errors)):
        if case.verdict.refused and not found and DEPENDS_ON_CLUSTER.search(case.verdict.message):
            outcome = "cluster"
        elif case.verdict.refused and not found and NOT_ASKED.search(case.verdict.message):
            outcome = "unasked"
        elif case.verdict.refused:
            outcome = "caught" if found else "missed"
        else:
            outcome = "false" if found else "admitted"
        counts[outcome] += 1
        if outcome in ("missed", "false") and counts[outcome] <= show:
            why = f"{found[0]['rule']}: {found[0]['message']}" if found else " ".join(case.verdict.message.split())
            verb = "update" if case.previous else "create"
            print(f"{outcome} {number} {verb} {case.mutant.manifest['kind']} {case.mutant.change}\n    {why:.400}")
    refused = counts["caught"] + counts["missed"]
    share = 100 * counts["caught"] / max(refused, 1)
    print(
        f"{len(cases)} mutants: caught {counts['caught']}/{refused} ({share:.2f}%), "
        f"false {counts['false']}/{counts['false'] + counts['admitted']}, "
        f"left out {counts['cluster']} refusals that depend on the cluster and {counts['unasked']} by kubectl alone"
    )
    return int(counts["false"] > 0 or share < 99)


def run(options: argparse.Namespace) -> int:
    """Returns 1 on a false error, or if less than 99% of the refusals were caught."""
    chance = random.Random(options.seed)
    update_count = round(options.count * options.updates)
    with start(options.server_flag) as server:
        version = options.kubernetes_version or server.version
        server.install(options.state)
        server.server_side = options.server_side
        seeds = load_seeds(server, options.seeds, options.kinds)
        if not seeds:
            raise SystemExit("the server admits none of the seeds")
        created = creates(server, seeds, chance, options.count - update_count)
        # Admitted mutants are stored too, so that an update also takes unusual values away.
        unusual = [case.mutant.manifest for case in created if not case.verdict.refused][: len(seeds)]
        updated = updates(server, seeds + unusual, chance, update_count)
    cases = created + updated
    if options.save:
        recorded = (as_recorded(*case, version, options.server_side) for case in enumerate(cases))
        options.save.write_text("".join(json.dumps(case) + "\n" for case in recorded))
    return report(cases, errors_of(options, version, created) + errors_of(options, version, updated), options.show)
