#!/usr/bin/env python3
"""Changes valid manifests field by field, guided by the server's OpenAPI schemas."""

import copy
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from server import Json, Server

Route = tuple[str | int, ...]
ABSENT = object()

# What identifies the request, and what the server sets for itself.
LEFT_ALONE = {"apiVersion", "kind", "status", "namespace", "managedFields", "resourceVersion"}
IDENTITY = {("metadata", field) for field in ("name", "generateName", "uid")}
TYPED_METADATA = {("metadata", field) for field in ("name", "finalizers", "generation")}
NUMBERS = [-1, 0, 0, 1, 1, 2, 10, 30, 31, 100, 101, 255, 256, 511, 512, 599, 600, 1800, 1801, 3600, 3601, 30080]
NUMBERS += [65535, 65536, 86400, 86401, 100001, 10**9, 10**9 + 1, 2**31 - 1, 2**31, 2**32 + 1]
TEXTS = ["", "", "", " ", "a", "A", "1", "0", "-a", "a-", "a.b", "a..b", "a_b", "a b", "a/b", "a/b/c", "a=b", "a:b"]
TEXTS += ["*", "*.a.b", ".", "..", "..a", "../a", "a/../b", "/", "/a", "/a//b", "/a/..", "a%b", "é", "1a", "a--b"]
TEXTS += ["example.com/a", "kubernetes.io/a", "10.0.0.1", "010.0.0.1", "127.0.0.1", "0.0.0.0", "fd00::1"]
TEXTS += ["::ffff:1.2.3.4"]
TEXTS += ["10.0.0.0/8", "10.0.0.1/8", "fd00::/64", "None", *("a" * size for size in (15, 16, 52, 53, 63, 64, 253, 254))]
QUANTITIES = [0, 1, -1, "1m", "100m", "1500m", "0.0001", "2", "1k", "1e3", "1024", "1Mi", "3Mi", "1Gi", "64Gi", "1GB"]
PORTIONS = [-1, 0, 1, 80, 101, 65536, "", "0%", "00%", "1%", "100%", "101%", "-1%", "1.5%", "1", "http", "HTTP", "a--b"]
TIMES = ["2024-01-02T03:04:05Z", "2024-01-02T03:04:05.000000Z", "2024-01-02"]


@dataclass
class Site:
    """A place where a seed has a value, or could have one."""

    seed: int
    route: Route
    schema: Json
    # The struct and field, by which like places are pooled.
    name: str


@dataclass
class Mutant:
    manifest: Json
    change: str
    seed: int


class Mutator:
    def __init__(self, server: Server, seeds: list[Json], chance: random.Random, for_update: bool) -> None:
        self.server, self.seeds, self.chance, self.for_update = server, seeds, chance, for_update
        self.donors: dict[str, list[Json]] = defaultdict(list)
        self.keys: dict[str, list[str]] = defaultdict(list)
        self.sites_of = [list(self.sites(n, seed, server.schema(seed), (), "")) for n, seed in enumerate(seeds)]
        pooled: dict[str, list[Site]] = defaultdict(list)
        for sites in self.sites_of:
            for site in sites:
                # Metadata has rules of each kind's own, so it is pooled by kind.
                kind = seeds[site.seed]["kind"] if site.route[:2] in TYPED_METADATA else ""
                pooled[kind + site.name].append(site)
        self.pools = list(pooled.values())

    def resolve(self, schema: Json) -> tuple[str, Json]:
        reference = schema.get("allOf", [schema])[0].get("$ref", "").rpartition("/")[2]
        return (reference, self.server.schemas[reference] | schema) if reference else ("", schema)

    def sites(self, seed: int, value: Json, schema: Json, route: Route, name: str) -> Iterator[Site]:
        if route and is_left_alone(route) or self.for_update and route in IDENTITY:
            return
        if route and route != ("metadata",):
            yield Site(seed, route, schema, name)
        if value is ABSENT or value is None:
            return
        struct, resolved = self.resolve(schema)
        for pool in {name, struct}:
            if value not in self.donors[pool]:
                self.donors[pool].append(value)
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.sites(seed, item, resolved.get("items", {}), (*route, index), name + "[]")
        elif isinstance(value, dict) and "properties" in resolved:
            for key, field in resolved["properties"].items():
                yield from self.sites(seed, value.get(key, ABSENT), field, (*route, key), f"{struct or name}.{key}")
        elif isinstance(value, dict):
            self.keys[name] += value
            for key, entry in value.items():
                yield from self.sites(seed, entry, value_schema(resolved), (*route, key), name + "{}")

    def mutant(self, seed: int | None = None) -> Mutant:
        """Every field of every struct is as likely to change, however often the seeds use it."""
        site = self.chance.choice(self.chance.choice(self.pools) if seed is None else self.sites_of[seed])
        manifest = copy.deepcopy(self.seeds[site.seed])
        changes = [self.change(manifest, site)]
        if self.chance.random() < 0.3:
            # A second change beside the first, to reach the rules between two fields.
            siblings = [s for s in self.sites_of[site.seed] if s.route[:-1] == site.route[:-1] and s is not site]
            if siblings and isinstance(site.route[-1], str):
                changes.append(self.change(manifest, self.chance.choice(siblings)))
        return Mutant(manifest, ", ".join(changes), site.seed)

    def change(self, manifest: Json, site: Site) -> str:
        parent, last = manifest, site.route[-1]
        for step in site.route[:-1]:
            parent = parent[step]
        old = parent[last] if isinstance(last, int) else parent.get(last, ABSENT)
        where, roll = ".".join(map(str, site.route)), self.chance.random()
        if old is not ABSENT and roll < 0.15:
            del parent[last]
            return f"{where} removed"
        parent[last] = None if roll > 0.97 else copy.deepcopy(self.value(site.schema, site.name, old, 0))
        return f"{where} = {parent[last]!r:.200}"

    def value(self, schema: Json, name: str, old: Json, depth: int) -> Json:
        struct, schema = self.resolve(schema)
        pick, kind = self.chance.choice, schema.get("type")
        donors = self.donors[name] or (self.donors[struct] if struct else [])
        if donors and self.chance.random() < (0.7 if depth else 0.25):
            return pick(donors)
        if struct.endswith(".Quantity"):
            return pick(QUANTITIES)
        if struct.endswith(".IntOrString") or schema.get("x-kubernetes-int-or-string"):
            return pick(PORTIONS)
        if schema.get("format") == "date-time":
            return pick(TIMES)
        if kind == "boolean":
            return self.chance.random() < 0.5
        if kind in ("integer", "number"):
            near = [schema.get("minimum"), schema.get("maximum"), old]
            numbers = NUMBERS + [n + step for n in near if isinstance(n, int) for step in (-1, 0, 1)] * 3
            return pick(numbers)
        if kind == "array":
            return self.items(schema, name, old if isinstance(old, list) else [], depth)
        if kind == "object":
            return self.entries(schema, struct or name, old if isinstance(old, dict) else {}, depth)
        return self.text(schema, old)

    def text(self, schema: Json, old: Json) -> str:
        pick, roll = self.chance.choice, self.chance.random()
        # Many fields list their values only in prose.
        words = schema.get("enum") or re.findall(r"[\"'`]([\w./-]+)[\"'`]", schema.get("description", ""))
        if words and roll < 0.5:
            return str(pick(words))
        if isinstance(old, str) and roll > 0.65:
            cut = self.chance.randrange(len(old) + 1)
            spliced = old[:cut] + pick("-./_ :*0A,") + old[cut:]
            return pick([old.upper(), old.lower(), old + " ", old + ".", old + "-", old[:cut], old[cut:], spliced])
        return pick(TEXTS)

    def items(self, schema: Json, name: str, old: list[Json], depth: int) -> list[Json]:
        roll = self.chance.random()
        if roll < 0.15:
            return []
        if old and roll < 0.4:
            return [*old, self.chance.choice(old)]
        if old and roll < 0.5:
            return self.chance.choice([old[::-1], old[:1] * self.chance.choice([4, 21, 33, 65, 101])])
        return [*old, self.value(schema.get("items", {}), name + "[]", ABSENT, depth + 1)]

    def entries(self, schema: Json, name: str, old: dict[str, Json], depth: int) -> dict[str, Json]:
        if depth > 4 or self.chance.random() < 0.2:
            return {}
        if "properties" in schema:
            required, roll = schema.get("required", []), self.chance.random
            fields = [f for f in schema["properties"].items() if roll() < (0.9 if f[0] in required else 0.2)]
            return {key: self.value(field, f"{name}.{key}", ABSENT, depth + 1) for key, field in fields}
        known = self.keys[name] if self.chance.random() < 0.5 else [key for keys in self.keys.values() for key in keys]
        key = self.chance.choice(known) if known and self.chance.random() < 0.6 else self.chance.choice(TEXTS)
        return old | {key: self.value(value_schema(schema), name + "{}", ABSENT, depth + 1)}


def is_left_alone(route: Route) -> bool:
    return route[-1] in LEFT_ALONE and route[:-1] in ((), ("metadata",))


def value_schema(schema: Json) -> Json:
    values = schema.get("additionalProperties")
    return values if isinstance(values, dict) else {}
