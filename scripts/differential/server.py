#!/usr/bin/env python3
"""A throwaway API server on loopback, and the verdicts that it gives."""

import http.client
import json
import re
import ssl
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

Json = Any
CLUSTER = Path(__file__).resolve().parent.parent / "cluster"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@dataclass
class Verdict:
    refused: bool
    message: str = ""


class Server:
    """Asks over one HTTPS connection, which is a hundred times faster than a kubectl for each case."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.server_side = False
        port = re.findall(r"127\.0\.0\.1:(\d+)", (folder / "kubeconfig").read_text())[0]
        self.token = (folder / "tokens.csv").read_text().split(",")[0]
        context = ssl.create_default_context(cafile=folder / "certs/apiserver.crt")
        self.connection = http.client.HTTPSConnection("127.0.0.1", int(port), context=context, timeout=60)
        self.resources: dict[str, dict[str, Json]] = {}
        self.schemas: dict[str, Json] = {}
        self.namespaces = {"default"}
        self.version = "1." + self.ask("GET", "/version")[1]["gitVersion"].split(".")[1]

    def ask(self, method: str, path: str, body: Json = None) -> tuple[int, Json]:
        content = "application/apply-patch+yaml" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content}
        # As kubectl writes it, since the server compares embedded JSON byte by byte.
        data = None if body is None else json.dumps(body, sort_keys=True, separators=(",", ":")).encode()
        try:
            self.connection.request(method, path, data, headers)
            response = self.connection.getresponse()
        except (ConnectionError, ssl.SSLEOFError):
            # The server closes a connection that was idle, and one whose request made it panic.
            self.connection.close()
            self.connection.request(method, path, data, headers)
            response = self.connection.getresponse()
        text = response.read()
        return response.status, json.loads(text) if text.startswith(b"{") else {"message": text.decode()}

    def kubectl(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = ["kubectl", f"--kubeconfig={self.folder}/kubeconfig", f"--cache-dir={self.folder}/cache"]
        return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)

    def install(self, state: Sequence[Path]) -> None:
        """Gives the server CRDs, Namespaces or whatever else the files hold."""
        for path in state:
            done = self.kubectl("apply", "--server-side", "-R", "-f", str(path))
            if done.returncode:
                raise SystemExit(f"the server refused {path}: {done.stderr[:600]}")
        if state:
            self.kubectl("wait", "--for=condition=Established", "crd", "--all")

    def read(self, path: Path) -> list[Json]:
        """The objects of a manifest or a folder of them. kubectl reads the YAML, since Python cannot."""
        done = self.kubectl("label", "--local", "-R", "-f", str(path), "-o", "json", "unused-")
        if done.returncode and not done.stdout:
            raise SystemExit(f"kubectl cannot read {path}: {done.stderr[:600]}")
        objects: list[Json] = []
        text, position = done.stdout, 0
        while (position := text.find("{", position)) >= 0:
            value, position = json.JSONDecoder().raw_decode(text, position)
            objects += value["items"] if value["kind"] == "List" else [value]
        return objects

    def resource(self, manifest: Json) -> Json:
        """The discovery entry of the manifest's kind, or None if the server does not serve it."""
        version = manifest["apiVersion"]
        if version not in self.resources:
            found = self.ask("GET", prefix(version))[1].get("resources", [])
            self.resources[version] = {entry["kind"]: entry for entry in found if "/" not in entry["name"]}
            self.schemas |= self.ask("GET", "/openapi/v3" + prefix(version))[1].get("components", {}).get("schemas", {})
        return self.resources[version].get(manifest["kind"])

    def schema(self, manifest: Json) -> Json:
        """A reference to the OpenAPI schema of the manifest's kind."""
        self.resource(manifest)
        group, _, version = manifest["apiVersion"].rpartition("/")
        wanted = {"group": group, "version": version, "kind": manifest["kind"]}
        names = (name for name, of in self.schemas.items() if wanted in of.get("x-kubernetes-group-version-kind", []))
        return {"$ref": next(names)}

    def collection(self, manifest: Json) -> str:
        resource, path = self.resource(manifest), prefix(manifest["apiVersion"])
        if resource["namespaced"]:
            namespace = manifest["metadata"].get("namespace", "default")
            if namespace not in self.namespaces:
                self.namespaces.add(namespace)
                self.ask("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
            path += f"/namespaces/{namespace}"
        return f"{path}/{resource['name']}"

    def send(self, manifest: Json, query: str) -> tuple[int, Json]:
        """Creates the object or, on a server that is applied to server-side, applies it as Flux does."""
        url, query = self.collection(manifest), f"?fieldValidation=Strict{query}"
        if not self.server_side:
            return self.ask("POST", url + query, manifest)
        name = manifest["metadata"].get("name")
        if not name or not isinstance(name, str):
            return 400, {"message": "there is no name to apply to"}
        return self.ask("PATCH", f"{url}/{quote(name, safe='')}{query}&fieldManager=kubectl&force=true", manifest)

    def create(self, manifest: Json) -> Verdict:
        """What `kubectl create --dry-run=server` would say."""
        try:
            status, answer = self.send(manifest, "&dryRun=All")
        except ConnectionError:
            self.connection.close()
            self.ask("GET", "/version")
            return Verdict(True, "the server dropped this request without an answer")
        return Verdict(True, answer["message"]) if status >= 300 else Verdict(False)

    def store(self, manifest: Json) -> Json:
        """Creates the object as `kubectl apply` does. Returns it as stored, or None if it was refused."""
        annotations = (manifest["metadata"].get("annotations") or {}) | {LAST_APPLIED: json.dumps(manifest)}
        body = manifest | {"metadata": manifest["metadata"] | {"annotations": annotations}}
        status, answer = self.send(manifest if self.server_side else body, "")
        return answer if status < 300 else None

    def apply(self, manifests: Sequence[Json]) -> list[Verdict]:
        """What `kubectl apply --dry-run=server` says of each. No two may have the same name."""
        if self.server_side:
            return [self.create(manifest) for manifest in manifests]
        with tempfile.TemporaryDirectory() as folder:
            for number, manifest in enumerate(manifests):
                Path(folder, f"{number}.json").write_text(json.dumps(manifest))
            # With these two flags kubectl does not read the OpenAPI document again for each object. Mutants have no
            # unknown fields, and kubectl's own types say how to merge.
            done = self.kubectl("apply", "--dry-run=server", "--validate=false", "--openapi-patch=false", "-f", folder)
        admitted = set(re.findall(r"^\S+?/(.+) \w+ \(server dry run\)$", done.stdout, re.MULTILINE))
        errors = re.split(r"\n(?=Error from|error|The |Warning)", done.stderr)

        def refusal(number: int, name: str) -> Verdict:
            mine = (e for e in errors if not e.startswith("Warning") and (f"/{number}.json" in e or f'"{name}"' in e))
            return Verdict(True, next(mine, "").rpartition('.json": ')[2])

        names = [manifest["metadata"]["name"] for manifest in manifests]
        return [Verdict(False) if name in admitted else refusal(number, name) for number, name in enumerate(names)]


def prefix(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


@contextmanager
def start(flags: Sequence[str] = ()) -> Iterator[Server]:
    """Runs the kube-apiserver that is on PATH, with further flags."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([CLUSTER, "up", folder, *flags], check=True, stdout=subprocess.DEVNULL)
        try:
            yield Server(Path(folder))
        except (OSError, http.client.HTTPException) as error:
            # The log goes with the folder, and only it says whether the server died.
            log = Path(folder, "apiserver.log").read_text(errors="replace")
            raise SystemExit(f"{error!r}\nThe API server's log ends:\n{log[-3000:]}") from error
        finally:
            subprocess.run([CLUSTER, "down", folder], check=True)
