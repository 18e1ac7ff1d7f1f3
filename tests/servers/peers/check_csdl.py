"""Checks the paths and property names in logged Graph traffic against the v1.0 CSDL, and prints the types."""

import json
import re
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

EDM = "{http://docs.oasis-open.org/odata/ns/edm}"
ROOT = "the service"


def short(name: str) -> str:
    return re.sub(r"#?(microsoft\.)?graph\.", "", name)


class Model:
    def __init__(self, csdl: Path) -> None:
        schemas = ElementTree.parse(csdl).iter(EDM + "Schema")
        schema = next(own for own in schemas if own.get("Namespace") == "microsoft.graph")
        kinds = (EDM + "EntityType", EDM + "ComplexType")
        self.types = {own.attrib["Name"]: own for own in schema if own.tag in kinds}
        self.entries = {
            own.attrib["Name"]: short(own.get("Type") or f"Collection({own.get('EntityType')})")
            for own in schema.findall(f"{EDM}EntityContainer/*[@Name]")
        }

    def properties(self, name: str) -> dict[str, str]:
        if name == ROOT:
            return self.entries
        base = self.types[name].get("BaseType")
        own = {part.attrib["Name"]: short(part.attrib["Type"]) for part in self.types[name].findall("*[@Type]")}
        return (self.properties(short(base)) if base else {}) | own

    def type_at(self, path: list[str]) -> str:
        current = ROOT
        for step in path:
            if step not in ("delta", "$value"):
                current = element_of(current) if current.startswith("Collection(") else self.properties(current)[step]
        return current

    def check(self, value: Any, declared: str) -> None:
        if isinstance(value, list):
            for entry in value:
                self.check(entry, element_of(declared))
        elif isinstance(value, dict):
            properties = self.properties(short(value.get("@odata.type", declared)))
            for name, inner in value.items():
                if not name.startswith("@"):
                    self.check(inner, properties[name])


def element_of(collection: str) -> str:
    return collection.removeprefix("Collection(").removesuffix(")")


def main(model: Model, log: Path) -> None:
    seen: set[str] = set()
    for exchange in json.loads(log.read_text()):
        path, _, query = exchange["target"].partition("?")
        if not path.startswith("/v1.0/"):
            continue
        declared = model.type_at(path.split("/")[2:])
        seen.add(element_of(declared))
        # A group's members are users, though the schema knows them only as directory objects.
        known = model.properties(element_of(declared).replace("directoryObject", "user"))
        for names in re.findall(r"(?:^|&)\$(?:select|expand|filter)=([\w,]+)", query):
            assert set(names.split(",")) <= set(known), exchange["target"]
        if exchange["status"] == 200 and not path.endswith("$value"):
            answer = json.loads(exchange["answer"])
            model.check(answer["value"] if declared.startswith("Collection(") else answer, declared)
    print(*sorted(seen), sep="\n")


if __name__ == "__main__":
    main(Model(Path(sys.argv[1])), Path(sys.argv[2]))
