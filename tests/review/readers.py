"""Reads an exported file with other people's libraries, and prints what they find as JSON."""

import csv
import email
import email.policy
import json
import mailbox
import sys
from datetime import UTC
from pathlib import Path

import icalendar
import recurring_ical_events


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, strict=True))


def subject(message: bytes) -> str:
    parsed = email.message_from_bytes(message, policy=email.policy.default)
    assert not [defect for part in parsed.walk() for defect in part.defects]
    return str(parsed["Subject"] or "")


def subjects(directory: Path) -> list[str]:
    found = [subject(path.read_bytes()) for path in directory.rglob("*.eml")]
    for path in directory.rglob("*.mbox"):
        box = mailbox.mbox(path, create=False)
        found += [subject(box.get_bytes(key)) for key in box.iterkeys()]
    return found


def occurrences(path: Path) -> list[str]:
    calendar = icalendar.Calendar.from_ical(path.read_text(encoding="utf-8"))
    events = recurring_ical_events.of(calendar).between(2020, 2021)
    return sorted(event["DTSTART"].dt.astimezone(UTC).strftime("%m-%d %H:%M") for event in events)


if __name__ == "__main__":
    print(
        json.dumps({"table": table, "subjects": subjects, "occurrences": occurrences}[sys.argv[1]](Path(sys.argv[2])))
    )
