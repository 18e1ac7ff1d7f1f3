#!/usr/bin/env python3
"""Time mailkeep beside its peers on the same generated mail, and print the ratios as a table.

Every import that is timed is also checked: its count, its verdict, and that each needle is found once.
The peers are in Debian's maildir-utils, notmuch, pst-utils and pff-tools.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gdpr import Job, measure_runs
from measure import Command, Sample, alternate, compare, heading, median, output, peak, row, timed

ROOT = Path(__file__).resolve().parent.parent
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
SEARCH_ROUNDS = 11


@dataclass(frozen=True)
class Mail:
    directory: Path
    messages: int
    size: int
    needles: list[str]

    @property
    def maildir(self) -> Path:
        return self.directory / "maildir"


@dataclass(frozen=True)
class Bench:
    binary: Path
    work: Path
    seed: int
    rounds: int

    def mail(self, profile: str, messages: int) -> Mail:
        directory = self.work / f"{profile}-{messages}-{self.seed}"
        if not (directory / "truth.json").exists():
            options = ["--messages", str(messages), "--profile", profile, "--seed", str(self.seed)]
            output([sys.executable, ROOT / "benches/make_mailboxes.py", directory, *options])
        truth = json.loads((directory / "truth.json").read_text())
        return Mail(directory, truth["messages"], truth["bytes"], [needle["word"] for needle in truth["needles"]])

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()
        return self.work / name

    def mailkeep(self, *args: str | Path) -> list[str | Path]:
        return [self.binary, "--archive", self.work / "archive", *args]

    def archive(self, mail: Mail, source: Path, prefix: Command = (), is_again: bool = False) -> Sample:
        if not is_again:
            self.fresh("archive")
        sample = timed([*prefix, *self.mailkeep("import", source)], watch_memory=True)
        mailbox = json.loads(output(self.mailkeep("mailbox", "list", "--json")))
        if mailbox["counts"]["done"] != mail.messages or not mailbox["safeToDelete"]:
            sys.exit(f"the import is wrong: {mailbox}")
        for word in mail.needles:
            if int(output(self.mailkeep("search", word, "--count"))) != 1:
                sys.exit(f"the needle {word} is not found exactly once")
        return sample

    def share(self, mail: Mail) -> str:
        size = sum(path.stat().st_size for path in (self.work / "archive").rglob("*") if path.is_file())
        return f"archive {size / mail.size:.0%} of the mail"

    def mu(self, verb: str, *args: str | Path) -> list[str | Path]:
        return ["mu", verb, f"--muhome={self.work / 'mu'}", *args]

    def mu_index(self, mail: Mail) -> Sample:
        self.fresh("mu")
        output(self.mu("init", f"--maildir={mail.maildir}"))
        return timed(self.mu("index"))


def text(bench: Bench, mail: Mail) -> list[Sample]:
    """Returns the Maildir's imports, and leaves its archive and mu's index behind for the parts that follow."""
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    runs = alternate(
        bench.rounds,
        {
            "mu": lambda: bench.mu_index(mail),
            "mu again": lambda: timed(bench.mu("index")),
            "mbox": lambda: bench.archive(mail, mail.directory / "mbox"),
            "one core": lambda: bench.archive(mail, mail.maildir, one_core),
            "Maildir": lambda: bench.archive(mail, mail.maildir),
            "again": lambda: bench.archive(mail, mail.maildir, is_again=True),
        },
    )
    for layout in ("Maildir", "mbox"):
        notes = peak(runs[layout]) + (f"; {bench.share(mail)}" if layout == "Maildir" else "")
        compare(f"Import {mail.messages:,} `text`, {layout}", runs[layout], "`mu index`", runs["mu"], notes)
    compare("The same Maildir again", runs["again"], "`mu index`", runs["mu again"])
    compare(f"Import on {len(os.sched_getaffinity(0))} cores", runs["Maildir"], "one core", runs["one core"])
    return runs["Maildir"]


def retrieval(bench: Bench, imports: list[Sample]) -> None:
    """Work on a whole archive, beside the time that importing it took."""

    def export(form: str) -> Sample:
        return timed(bench.mailkeep("export", "*", "--format", form, "--out", bench.fresh("exported")))

    def tag() -> Sample:
        sample = timed(bench.mailkeep("tag", "add", "all", "*"))
        output(bench.mailkeep("tag", "undo"))
        return sample

    work: dict[str, Callable[[], Sample]] = {"Tag every record": tag}
    work |= {f"Export as `{form}`": partial(export, form) for form in ("mbox", "eml", "csv", "dat", "xml", "html")}
    for name, samples in alternate(bench.rounds, work).items():
        compare(name, samples, "its import", imports, peak(samples))


def search(bench: Bench, mail: Mail) -> None:
    """Whole processes, for the count and for the first 50, against the faster peer for each."""
    settings = bench.fresh("notmuch") / "config"
    settings.write_text(f"[database]\npath={settings.parent}\nmail_root={mail.maildir}\n")
    notmuch = ["notmuch", f"--config={settings}"]
    output([*notmuch, "new"])
    sender = json.loads(output(bench.mailkeep("search", mail.needles[0], "--json")))["fields"]
    address, year = sender["FromSMTP"], int(sender["DocDate"][:4])
    peers_dates = f"from:{address} date:{year}-01-01..{year}-12-31"
    queries = {
        "a rare word": (mail.needles[0], mail.needles[0]),
        "a common word": ("people", "people"),
        "a phrase": ('"in the world"', '"in the world"'),
        "a sender with dates": (f"from:{address} after:{year} before:{year + 1}", peers_dates),
    }
    ratios = []
    for name, (ours, theirs) in queries.items():
        forms: dict[str, dict[str, Command]] = {
            "count": {
                "mailkeep": bench.mailkeep("search", ours, "--count"),
                "mu": bench.mu("find", theirs, "--fields=i"),
                "notmuch": [*notmuch, "count", theirs],
            },
            "first 50": {
                "mailkeep": bench.mailkeep("search", ours, "--limit", "50"),
                "mu": bench.mu("find", theirs, "--maxnum=50", "--sortfield=date", "--reverse"),
                "notmuch": [*notmuch, "search", "--limit=50", theirs],
            },
        }
        for form, commands in forms.items():
            runs = alternate(SEARCH_ROUNDS, {tool: partial(timed, command) for tool, command in commands.items()})
            peer = min(("mu", "notmuch"), key={tool: median(own) for tool, own in runs.items()}.__getitem__)
            ratios.append(compare(f"Search for {name}, {form}", runs["mailkeep"], peer, runs[peer]))
    row("Search, geometric mean", "", "the faster", "", f"{statistics.geometric_mean(ratios):.1f}x", "")


def office(bench: Bench, mail: Mail) -> None:
    runs = alternate(
        bench.rounds, {"mu": lambda: bench.mu_index(mail), "ours": lambda: bench.archive(mail, mail.maildir)}
    )
    notes = f"{peak(runs['ours'])}, children included; {bench.share(mail)}"
    compare(f"Import {mail.messages:,} `office`", runs["ours"], "`mu index`", runs["mu"], notes)


def pst(bench: Bench, mail: Mail) -> None:
    make_pst, store = bench.binary.parent / "examples/make-pst", mail.directory / "office.pst"
    if not store.exists():
        output([make_pst, mail.maildir, store])
    runs = alternate(
        bench.rounds,
        {
            "readpst": lambda: timed(["readpst", "-j", "0", "-q", "-o", bench.fresh("unpacked"), store]),
            "pffexport": lambda: timed(["pffexport", "-q", "-t", bench.fresh("unpacked") / "out", store]),
            "read": lambda: timed([make_pst, "--read", store]),
            "import": lambda: bench.archive(mail, store),
        },
    )
    what = f"a PST of {store.stat().st_size / 1e9:.2f} GB"
    compare(f"Read {what}, storing nothing", runs["read"], "`readpst -j 0`", runs["readpst"])
    compare(f"Import {what}", runs["import"], "`readpst -j 0`", runs["readpst"], peak(runs["import"]))
    compare(f"Import {what}", runs["import"], "`pffexport`", runs["pffexport"])


def nsf(bench: Bench, mail: Mail) -> None:
    """The same mail as a Notes database and as a PST."""
    stores = {kind: mail.directory / f"office.{kind}" for kind in ("nsf", "pst")}
    for kind, store in stores.items():
        if not store.exists():
            output([bench.binary.parent / f"examples/make-{kind}", mail.maildir, store])
    runs = alternate(bench.rounds, {kind: partial(bench.archive, mail, store) for kind, store in stores.items()})
    rates = {kind: store.stat().st_size / 1e6 / median(runs[kind]) for kind, store in stores.items()}
    notes = (
        f"{mail.messages / median(runs['nsf']):,.0f} documents and {rates['nsf']:.0f} MB a second; "
        f"per MB, {rates['pst'] / rates['nsf']:.2f} times the PST's cost; {peak(runs['nsf'])}"
    )
    what = f"Import an NSF of {stores['nsf'].stat().st_size / 1e9:.2f} GB"
    compare(what, runs["nsf"], "the same mail as a PST", runs["pst"], notes)


def gdpr(bench: Bench, mail: Mail) -> None:
    bench.fresh("mu")
    job = Job(bench.mailkeep(), bench.mu, bench.fresh("archive"), bench.fresh("live"))
    measure_runs(job, mail.maildir, bench.rounds, bench.seed)


def main() -> None:
    parts = ["text", "retrieval", "search", "office", "pst", "nsf", "gdpr"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--messages", type=int, default=50_000, help="for the text profile")
    parser.add_argument("--office-messages", type=int, default=20_000)
    parser.add_argument("--pst-messages", type=int, default=32_000)
    parser.add_argument("--gdpr-messages", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--binary", type=Path, help="default: a fresh release build")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "mailkeep-bench")
    args = parser.parse_args()
    chosen = set(args.parts or parts)
    if not chosen <= set(parts):
        parser.error(f"there is no part {', '.join(chosen - set(parts))}")
    if not args.binary:
        subprocess.run(["cargo", "build", "--release", "--bins", "--examples"], cwd=ROOT, check=True)
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench((args.binary or RELEASE / "mailkeep").resolve(), args.work.resolve(), args.seed, args.rounds)

    heading()
    if chosen & {"text", "retrieval", "search"}:
        imports = text(bench, bench.mail("text", args.messages))
        if "retrieval" in chosen:
            retrieval(bench, imports)
    if "search" in chosen:
        search(bench, bench.mail("text", args.messages))
    if "office" in chosen:
        office(bench, bench.mail("office", args.office_messages))
    if "pst" in chosen:
        pst(bench, bench.mail("office", args.pst_messages))
    if "nsf" in chosen:
        nsf(bench, bench.mail("office", args.pst_messages))
    if "gdpr" in chosen:
        gdpr(bench, bench.mail("text", args.gdpr_messages))


if __name__ == "__main__":
    main()
