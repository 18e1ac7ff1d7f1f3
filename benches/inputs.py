"""The generated mail, and the checked runs of mailkeep and mu on it."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from make_mailboxes import corpus_dir
from measure import Command, Sample, output, timed

ROOT = Path(__file__).resolve().parent.parent
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"


@dataclass(frozen=True)
class Mail:
    directory: Path
    messages: int
    size: int
    needles: list[str]

    @property
    def maildir(self) -> Path:
        return self.directory / "maildir"

    @property
    def mbox(self) -> Path:
        return self.directory / "mbox"


@dataclass(frozen=True)
class Bench:
    binary: Path
    work: Path
    seed: int
    rounds: int

    def mail(self, profile: str, messages: int, only: str = "") -> Mail:
        name = f"{profile}-{messages}-{self.seed}"
        directory = self.work / (f"{name}-{only}" if only and not (self.work / name).exists() else name)
        if not (directory / "truth.json").exists():
            shutil.rmtree(directory, ignore_errors=True)
            options = ["--messages", str(messages), "--profile", profile, "--seed", str(self.seed)]
            layout = ["--only", only] if only else []
            output([sys.executable, ROOT / "benches/make_mailboxes.py", directory, *options, *layout])
        truth = json.loads((directory / "truth.json").read_text())
        return Mail(directory, truth["messages"], truth["bytes"], [needle["word"] for needle in truth["needles"]])

    def real_mail(self) -> Mail:
        """The SpamAssassin corpus as a Maildir, without the separator lines that some of its files start with."""
        directory, files = self.fresh("real"), sorted(corpus_dir().glob("*/*.txt"))
        for number, path in enumerate(files):
            folder, message = directory / "maildir" / path.parent.name, path.read_bytes()
            for part in ("cur", "new", "tmp"):
                (folder / part).mkdir(parents=True, exist_ok=True)
            start = message.index(b"\n") + 1 if message.startswith(b"From ") else 0
            (folder / "cur" / f"{number}.bench:2,S").write_bytes(message[start:])
        return Mail(directory, len(files), size_of(directory), [])

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()
        return self.work / name

    def mailkeep(self, *args: str | Path) -> list[str | Path]:
        return [self.binary, "--archive", self.work / "archive", *args]

    def archive(self, mail: Mail, source: Path, prefix: Command = (), is_again: bool = False) -> Sample:
        if not is_again:
            self.fresh("archive")
        warm(source)
        sample = timed([*prefix, *self.mailkeep("import", source)], watch_memory=True)
        mailbox = json.loads(output(self.mailkeep("mailbox", "list", "--json")))
        if mailbox["counts"]["done"] != mail.messages or not mailbox["safeToDelete"]:
            sys.exit(f"the import is wrong: {mailbox}")
        self.check_needles(mail)
        return sample

    def check_needles(self, mail: Mail) -> None:
        if not mail.needles:
            return
        (self.work / "needles.txt").write_text("\n".join(mail.needles))
        lines = output(self.mailkeep("terms", self.work / "needles.txt", "--json")).splitlines()
        hits = {row["query"]: row["hits"] for row in map(json.loads, lines)}
        if wrong := [word for word in mail.needles if hits.get(word) != 1]:
            sys.exit(f"these needles are not found exactly once: {wrong}")

    def share(self, mail: Mail) -> str:
        return f"archive {size_of(self.work / 'archive') / mail.size:.0%} of the mail"

    def mu(self, verb: str, *args: str | Path) -> list[str | Path]:
        return ["mu", verb, f"--muhome={self.work / 'mu'}", *args]

    def mu_index(self, mail: Mail, is_again: bool = False) -> Sample:
        if not is_again:
            self.fresh("mu")
            output(self.mu("init", f"--maildir={mail.maildir}"))
        warm(mail.maildir)
        return timed(self.mu("index"))


def files_in(source: Path) -> list[Path]:
    return [source] if source.is_file() else sorted(path for path in source.rglob("*") if path.is_file())


def size_of(source: Path) -> int:
    return sum(path.stat().st_size for path in files_in(source))


def warm(source: Path) -> None:
    """Brings the input into the page cache, so that no tool pays for the disk and the next one not."""
    output(["find", source, "-type", "f", "-exec", "sh", "-c", 'cat "$@" >/dev/null', "cat", "{}", "+"])
