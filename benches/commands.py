"""Every command as a whole process, on a tiny archive and on a large one."""

import json
from collections.abc import Callable
from functools import partial

from inputs import Bench, Mail
from measure import Sample, heading, output, peak, row, spread, timed

TINY = 500
QUICK_ROUNDS = 11
Timings = dict[str, list[Sample]]


def time_commands(bench: Bench, messages: int, has_archive: bool) -> None:
    mail = bench.mail("text", messages, only="mbox")
    if not has_archive:
        bench.archive(mail, mail.mbox)
    large = time_all(bench, mail)
    mail = bench.mail("text", TINY, only="mbox")
    bench.archive(mail, mail.mbox)
    tiny = time_all(bench, mail)
    heading("Command", f"{TINY:,} records", f"{messages:,} records", "Memory at that size")
    for name in large:
        row(name, spread(tiny[name]), spread(large[name]), peak(large[name]))


def time_all(bench: Bench, mail: Mail) -> Timings:
    def run(*args: str) -> Sample:
        return timed(bench.mailkeep(*args))

    lines = output(bench.mailkeep("search", "*", "--limit", str(bench.rounds + 1), "--json")).splitlines()
    record, *erasable = map(json.loads, lines)
    own, sender = record["id"], record["fields"]["FromSMTP"]
    quick = {
        "`--version`": ["--version"],
        "`status`": ["status"],
        "`mailbox list`": ["mailbox", "list"],
        "`report`": ["report", record["mailbox"]],
        "`jobs list --state ERROR`": ["jobs", "list", "--state", "ERROR"],
        "`search '*' --count`": ["search", "*", "--count"],
        "`search '*' --limit 50`": ["search", "*", "--limit", "50"],
        "`search people --limit 50`": ["search", "people", "--limit", "50"],
        "`search '\"in the world\"' --count`": ["search", '"in the world"', "--count"],
        "`search folder:Projects --count`": ["search", "folder:Projects", "--count"],
        "`show`": ["show", own],
        "`show --html`": ["show", own, "--html"],
        "`thread`": ["thread", own],
        "`note add`": ["note", "add", own, "seen"],
        "`audit --last 20`": ["audit", "--last", "20"],
    }
    timings = {name: [run(*args) for _ in range(QUICK_ROUNDS)] for name, args in quick.items()}

    def export(form: str) -> Sample:
        return run("export", "after:2024", "--format", form, "--out", str(bench.fresh("exported")))

    def undone(args: list[str], undo: list[str]) -> Sample:
        sample = run(*args)
        output(bench.mailkeep(*undo))
        return sample

    slow: dict[str, Callable[[], Sample]] = {
        "`access` for one person": partial(run, "access", sender),
        "`jobs list`, all": partial(run, "jobs", "list"),
        "`search '*'`, all": partial(run, "search", "*"),
        "`tag add` on all": partial(undone, ["tag", "add", "all", "*"], ["tag", "undo"]),
        "`hold add` on all": partial(undone, ["hold", "add", "all", "*"], ["hold", "release", "all"]),
        **{f"`export` of a tenth as {form}": partial(export, form) for form in "mbox eml csv xml dat html".split()},
        "`import` again, unchanged": partial(run, "import", str(mail.mbox)),
        "`verify --quick`": partial(run, "verify", "--quick"),
        "`verify`": partial(run, "verify"),
        "`backup`, the first": lambda: run("backup", str(bench.fresh("backup"))),
        "`backup` again": partial(run, "backup", str(bench.work / "backup")),
    }
    timings |= {name: [work()] for name, work in slow.items()}
    erase = [run("erase", f"family:{own['id']}", "--reason", "timing", "--yes") for own in erasable]
    for name in ("exported", "backup"):
        bench.fresh(name)
    return timings | {"`erase` of one item": erase}
