#!/usr/bin/env python3
"""Compare ksplint with a real control plane under LimitRanges, quotas and mutating policies.

    python3 scripts/differential/admission.py KSPLINT [--seed N] [--count N] [--workloads N]

Objects go to random tenants in a dry run, a third of them with a field mutated. Each workload
is really created, in a namespace of its own, and kube-controller-manager shows whether its pods
can be. Needs Kubernetes 1.34. Exits with 1 on a false finding, or if less than 99% were caught.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import driver
import tenants
from driver import Case
from mutate import Mutant, Mutator
from server import CLUSTER, Json, Server, Verdict, start

FLAGS = ["--runtime-config=admissionregistration.k8s.io/v1beta1=true", "--feature-gates=MutatingAdmissionPolicy=true"]
# Or a DaemonSet would wait for the node to be ready.
FLAGS += ["--disable-admission-plugins=TaintNodesByCondition"]
CONTROLLERS = "resourcequota,deployment,replicaset,statefulset,daemonset,job,cronjob"
OBJECTS_PER_TENANT = 20
WORKLOADS_AT_ONCE = 150


def install(server: Server, objects: list[Json]) -> list[Json]:
    """Returns those that the server takes, once its quota controller has seen them."""
    server.namespaces |= {each["metadata"]["name"] for each in objects if each["kind"] == "Namespace"}
    held = [each for each in objects if server.send(each, "")[0] < 300]
    while not all(
        each["status"].get("used") or not each["spec"].get("hard") for each in everything(server, "resourcequotas")
    ):
        time.sleep(1)
    time.sleep(3)  # The admission plugins read from caches, with no condition to wait on.
    return held


def everything(server: Server, resource: str, selector: str = "") -> list[Json]:
    items: list[Json] = server.ask("GET", f"/api/v1/{resource}?fieldSelector={selector}")[1]["items"]
    return items


def dry_runs(server: Server, dice: tenants.Dice, count: int, state: list[Json]) -> list[Case]:
    names = [f"tenant-{number}" for number in range(1 + count // OBJECTS_PER_TENANT)]
    state += install(server, [each for name in names for each in dice.tenant(name)])
    mutator = Mutator(server, [dice.object() for _ in range(60)], dice, for_update=True)
    cases = []
    for _ in range(count):
        mutant = mutator.mutant() if dice.random() < 1 / 3 else Mutant(dice.object(), "", 0)
        mutant.manifest["metadata"]["namespace"] = dice.choice(names)
        cases.append(Case(mutant, server.create(mutant.manifest)))
    return cases


def workloads(server: Server, dice: tenants.Dice, numbers: range, state: list[Json]) -> list[Case]:
    """Of each workload that is admitted, whether its controller has been refused anything."""
    names = [f"workload-{number}" for number in numbers]
    state += install(server, [each for name in names for each in dice.tenant(name)])
    waiting, cases = {}, []
    for name in names:
        manifest = dice.workload(dice.choice(tenants.WORKLOADS))
        manifest["metadata"]["namespace"] = name
        status, stored = server.send(manifest, "")
        if status < 300:
            waiting[name] = (manifest, stored["spec"].get("replicas", 1))
    deadline = time.monotonic() + 100
    while waiting and time.monotonic() < deadline:
        time.sleep(2)
        pods = Counter(pod["metadata"]["namespace"] for pod in everything(server, "pods"))
        events = everything(server, "events", "type=Warning")
        failures = {event["metadata"]["namespace"]: event["message"] for event in events if is_refusal(event)}
        for name, (manifest, replicas) in list(waiting.items()):
            if pods[name] >= replicas or name in failures:
                cases.append(Case(Mutant(manifest, "", 0), Verdict(pods[name] < replicas, failures.get(name, ""))))
                del waiting[name]
                # Its controller would go on trying.
                server.ask("DELETE", f"{server.collection(manifest)}/{manifest['metadata']['name']}")
    for name, (manifest, _) in waiting.items():
        print(f"no outcome for the {manifest['kind']} in {name}")
    return cases


def is_refusal(event: Json) -> bool:
    is_passing = "status unknown for quota" in event["message"] or "has been modified" in event["message"]
    return event["reason"] in ("FailedCreate", "ReplicaSetCreateError") and not is_passing


def findings_of(ksplint: Path, state: list[Json], cases: list[Case]) -> list[list[Json]]:
    found: list[list[Json]] = [[] for _ in cases]
    with tempfile.TemporaryDirectory() as name:
        Path(name, "state.yaml").write_text(as_yaml(state))
        Path(name, "new").mkdir()
        for number, case in enumerate(cases):
            Path(name, f"new/{number}.json").write_text(json.dumps(case.mutant.manifest))
        command = [str(ksplint.resolve()), "check", "new", "--format=json", "--kubernetes-version=1.34"]
        done = subprocess.run([*command, "--state=state.yaml"], cwd=name, capture_output=True, text=True, check=False)
    for finding in driver.findings_in(done):
        found[int(Path(finding["file"]).stem)].append(finding)
    return found


def as_yaml(objects: list[Json]) -> str:
    return "---\n".join(json.dumps(each) + "\n" for each in objects)


def save(path: Path, state: list[Json], sent: list[Case], started: list[Case]) -> None:
    """Writes a case file, and its state beside it."""
    state_path = path.parent / "state" / f"{path.stem}.yaml"
    state_path.parent.mkdir(parents=True, exist_ok=True)
    state_path.write_text(as_yaml(state))
    recorded = [driver.as_recorded(number, case, "1.34", False) for number, case in enumerate(sent + started)]
    for case in recorded[len(sent) :]:
        case |= {"starts": case["verdict"] == "admit", "verdict": "admit"}
    path.write_text("".join(json.dumps(case | {"state": [f"state/{state_path.name}"]}) + "\n" for case in recorded))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ksplint", type=Path, help="the binary to test")
    parser.add_argument("--seed", type=int, default=1, help="of the random choices")
    parser.add_argument("--count", type=int, default=2000, help="how many objects to send in a dry run")
    parser.add_argument("--workloads", type=int, default=150, help="how many workloads to create")
    parser.add_argument("--show", type=int, default=50, help="print up to this many disagreements of each sort")
    parser.add_argument("--save", type=Path, help="write every object and its verdict to this case file")
    options = parser.parse_args()
    dice, state, started = tenants.Dice(options.seed), tenants.shared(), []
    with start(FLAGS) as server:
        if len(install(server, state)) < len(state):
            raise SystemExit("the server refused a policy")
        server.ask("POST", "/api/v1/nodes", {"metadata": {"name": "node"}})
        subprocess.run([CLUSTER, "controllers", server.folder, CONTROLLERS], check=True)
        sent = dry_runs(server, dice, options.count, state)
        for first in range(0, options.workloads, WORKLOADS_AT_ONCE):
            started += workloads(server, dice, range(first, min(first + WORKLOADS_AT_ONCE, options.workloads)), state)
    if options.save:
        save(options.save, state, sent, started)
    found = findings_of(options.ksplint, state, sent + started)
    errors = [list(filter(driver.is_refusal, each)) for each in found[: len(sent)]]
    doomed = [
        [it for it in each if it["rule"] == "workload/never-starts" or driver.is_refusal(it)]
        for each in found[len(sent) :]
    ]
    return driver.report(sent, errors, options.show) | (driver.report(started, doomed, options.show) if started else 0)


if __name__ == "__main__":
    sys.exit(main())
