"""Validates logged EWS requests and answers against Microsoft's schemas, and prints the operations."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import xmlschema


def operation_of(envelope: str) -> ElementTree.Element:
    return ElementTree.fromstring(envelope).findall("{http://schemas.xmlsoap.org/soap/envelope/}Body/*")[0]


def main(schemas: Path, log: Path) -> None:
    schema = xmlschema.XMLSchema([str(path) for path in sorted(schemas.glob("*.xsd"))])
    operations: set[str] = set()
    for exchange in json.loads(log.read_text()):
        request = operation_of(exchange["request"])
        schema.validate(request)
        schema.validate(operation_of(exchange["answer"]))
        operations.add(request.tag.split("}")[1])
    print(*sorted(operations))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
