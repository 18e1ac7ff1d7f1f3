#!/usr/bin/env python3
"""Time mailkeep beside its peers on the same generated mail, and print the ratios as a table.

Every import that is timed is also checked: its count, its verdict, and that each needle is found once.
The peers are in Debian's maildir-utils, notmuch, pst-utils, pff-tools and isync; it also needs dovecot-imapd,
openssl, zstd and npm.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from commands import time_commands
from gdpr import Job, measure_runs
from inputs import RELEASE, ROOT, Bench, Mail, files_in, warm
from measure import Command, Sample, alternate, compare, heading, median, output, peak, row, spread, timed

SEARCH_ROUNDS = 11


def text(bench: Bench, mail: Mail) -> None:
    """Leaves the Maildir's archive and mu's index behind."""
    cores = os.sched_getaffinity(0)
    one_core = ["taskset", "--cpu-list", str(min(cores))]
    runs = alternate(
        bench.rounds,
        {
            "mu": lambda: bench.mu_index(mail),
            "mu again": lambda: bench.mu_index(mail, is_again=True),
            "mbox": lambda: bench.archive(mail, mail.mbox),
            "floor": lambda: floor(mail.mbox, len(cores)),
            "one core": lambda: bench.archive(mail, mail.maildir, one_core),
            "Maildir": lambda: bench.archive(mail, mail.maildir),
            "again": lambda: bench.archive(mail, mail.maildir, is_again=True),
        },
    )
    what = f"{mail.messages:,} `text`"
    writer = statistics.median(run.main_thread_seconds / run.cpu_seconds for run in runs["Maildir"])
    for layout, notes in {"Maildir": f"; {bench.share(mail)}", "mbox": ""}.items():
        compare(f"Import {what}, {layout}", runs[layout], "`mu index`", runs["mu"], peak(runs[layout]) + notes)
    compare(f"{what} again, unchanged", runs["again"], "`mu index`", runs["mu again"])
    notes = f"the writer has {writer:.0%} of the CPU time, a ceiling of {1 / writer:.1f} cores"
    compare(f"{what} on {len(cores)} cores", runs["Maildir"], "one core", runs["one core"], notes)
    distance = f"{median(runs['mbox']) / median(runs['floor']):.1f} times the floor"
    row(f"{what}, mbox", spread(runs["mbox"]), "the floor", spread(runs["floor"]), "", distance)


def floor(source: Path, cores: int) -> Sample:
    """Reading, hashing and compressing the same bytes, if the cores shared that work perfectly."""
    tools = [["openssl", "dgst", "-sha256"], ["zstd", "-1", "--single-thread", "--stdout"]]
    return Sample(sum(timed([*tool, *files_in(source)]).cpu_seconds for tool in tools) / cores)


def real(bench: Bench) -> None:
    mail = bench.real_mail()
    runs = alternate(
        bench.rounds, {"mu": lambda: bench.mu_index(mail), "ours": lambda: bench.archive(mail, mail.maildir)}
    )
    notes = f"{peak(runs['ours'])}; {bench.share(mail)}"
    compare(f"Import {mail.messages:,} real messages", runs["ours"], "`mu index`", runs["mu"], notes)


def scale(bench: Bench, messages: int) -> None:
    """Leaves the larger archive behind."""
    small, large = (bench.mail("text", count, only="mbox") for count in (messages // 10, messages))

    def ten_small() -> Sample:
        """As many messages as the large one has, so that both meet as many of the machine's moods."""
        return Sample(statistics.mean(bench.archive(small, small.mbox).seconds for _ in range(10)))

    runs = alternate(bench.rounds, {"small": ten_small, "large": lambda: bench.archive(large, large.mbox)})
    notes = f"{median(runs['large']) / median(runs['small']) / 10:.2f} times the time per message"
    notes += f"; {peak(runs['large'])}; {bench.share(large)}"
    row(f"Import {messages:,} `text`, mbox", spread(runs["large"]), "a tenth of it", spread(runs["small"]), "", notes)


def imap(bench: Bench, mail: Mail) -> None:
    """This prints its own rows."""
    subprocess.run([bench.binary.parent / "examples/time-servers", bench.binary, mail.maildir / "ada"], check=True)


def search(bench: Bench, mail: Mail) -> None:
    """Whole processes, for the count and for the first 50, against the faster peer for each."""
    settings = mail.directory / "notmuch/config"
    settings.parent.mkdir(exist_ok=True)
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
    row("Search, geometric mean", "", "the faster", "", f"{statistics.geometric_mean(ratios):.2f}x", "")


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
    warm(store)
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
    parts = ["text", "search", "real", "office", "pst", "nsf", "imap", "gdpr", "scale", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--messages", type=int, nargs="+", default=[20_000, 100_000], help="for `text`")
    parser.add_argument("--office-messages", type=int, default=20_000)
    parser.add_argument("--pst-messages", type=int, default=30_000)
    parser.add_argument("--scale-messages", type=int, default=1_000_000, help="for `scale` and `commands`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--binary", type=Path, help="with examples/ beside it; default: a fresh release build")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "mailkeep-bench")
    args = parser.parse_args()
    chosen = set(args.parts or parts)
    if not chosen <= set(parts):
        parser.error(f"there is no part {', '.join(chosen - set(parts))}")
    if not args.binary:
        subprocess.run(["cargo", "build", "--release", "--bins", "--examples"], cwd=ROOT, check=True)
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench((args.binary or RELEASE / "mailkeep").resolve(), args.work.resolve(), args.seed, args.rounds)

    heading("Work", "mailkeep", "Against", "Its time", "Ratio", "Notes")
    for messages in args.messages if chosen & {"text", "search"} else []:
        text(bench, bench.mail("text", messages))
    others: dict[str, Callable[[], None]] = {
        "search": lambda: search(bench, bench.mail("text", args.messages[-1])),
        "real": lambda: real(bench),
        "office": lambda: office(bench, bench.mail("office", args.office_messages)),
        "pst": lambda: pst(bench, bench.mail("office", args.pst_messages, only="maildir")),
        "nsf": lambda: nsf(bench, bench.mail("office", args.pst_messages, only="maildir")),
        "imap": lambda: imap(bench, bench.mail("text", args.messages[0])),
        "gdpr": lambda: gdpr(bench, bench.mail("text", args.messages[-1])),
        "scale": lambda: scale(bench, args.scale_messages),
        "commands": lambda: time_commands(bench, args.scale_messages, has_archive="scale" in chosen),
    }
    for part, run in others.items():
        if part in chosen:
            run()


if __name__ == "__main__":
    main()
