"""A GDPR job's first run, and its later ones after no change and after changes to 1% of the items."""

import json
import os
import random
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Command, Sample, alternate, compare, output, timed


@dataclass(frozen=True)
class Job:
    mailkeep: Command
    mu: Callable[..., Command]
    archive: Path
    # Links to the generated mail, which may be changed.
    maildir: Path

    def run(self, **expected: int) -> Sample:
        sample = timed([*self.mailkeep, "gdpr", "run", "all"])
        counts = json.loads(output([*self.mailkeep, "gdpr", "log", "--limit", "1", "--json"]))["counts"]
        found = int(output([*self.mailkeep, "search", "is:item", "--count"]))
        if any(counts[name] != count for name, count in expected.items()) or found != len(self.messages()):
            sys.exit(f"the run is wrong: {counts}, and {found} are found")
        return sample

    def messages(self) -> list[Path]:
        return sorted(path for path in self.maildir.rglob("*") if path.parent.name in ("cur", "new"))

    def first_run(self) -> Sample:
        shutil.rmtree(self.archive, ignore_errors=True)
        self.archive.mkdir()
        server = f'[servers.disk]\nkind = "files"\npath = {json.dumps(str(self.maildir))}\n'
        (self.archive / "config.toml").write_text(server + '[gdpr.all]\ngroups = ["disk"]\n')
        return self.run()


def measure_runs(job: Job, original: Path, rounds: int, seed: int) -> None:
    """The changed items are spread over all folders, and so over all packs and segments."""
    shutil.copytree(original, job.maildir, copy_function=os.link, dirs_exist_ok=True)
    output(job.mu("init", f"--maildir={job.maildir}"))
    output(job.mu("index"))
    total, chance, aside = len(job.messages()), random.Random(seed), job.maildir.with_name("set-aside")
    share = total // 100
    deleted: list[Path] = []
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir()

    def delete() -> Sample:
        deleted[:] = chance.sample(job.messages(), share)
        for number, path in enumerate(deleted):
            path.rename(aside / str(number))
        return job.run(removed=share, fetched=0)

    def add() -> Sample:
        for number, path in enumerate(deleted):
            (aside / str(number)).rename(path)
        return job.run(added=share)

    def move() -> Sample:
        moves = []
        for path in chance.sample(job.messages(), share):
            owner = job.maildir / path.relative_to(job.maildir).parts[0]
            others = [folder for folder in sorted(owner.rglob("cur")) if folder.parent != path.parent.parent]
            moves.append((path, path.rename(chance.choice(others) / path.name)))
        sample = job.run(moved=share, extracted=0)
        for old, new in moves:
            new.rename(old)
        return sample

    def mu_unchanged() -> Sample:
        output(job.mu("index"))
        return timed(job.mu("index"))

    runs = alternate(
        rounds,
        {
            "first": job.first_run,
            "mu": mu_unchanged,
            "unchanged": lambda: job.run(fetched=0),
            "deleted and erased": delete,
            "added": add,
            "moved": move,
        },
    )
    compare(f"GDPR run over {total:,} unchanged items", runs["unchanged"], "`mu index`", runs["mu"])
    for change in ("added", "moved", "deleted and erased"):
        compare(f"GDPR run with 1% {change}", runs[change], "its first run", runs["first"])
