//! Follows a guide as its reader would, straight from the Markdown.
//!
//! In a `console` block, a line that starts with `$ ` is run by bash. It must exit with 0, or as `# exits N` says, and
//! print what follows it, where `…` stands for anything. A block whose language is followed by a name is saved as that
//! file. `<!-- meanwhile: COMMAND -->` makes something happen that the reader does not do.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use regex::Regex;

use crate::support::Scratch;

pub struct Reader<'a> {
    scratch: &'a Scratch,
    /// What the guide says, and what stands for it here.
    stand_ins: Vec<(String, String)>,
    /// The shell's state: functions, and the `export` lines so far.
    prelude: String,
}

impl<'a> Reader<'a> {
    pub fn new(scratch: &'a Scratch) -> Reader<'a> {
        let srv = fs::canonicalize(scratch.path("")).unwrap().join("srv/").display().to_string();
        Reader { scratch, stand_ins: vec![("/srv/".to_owned(), srv)], prelude: "exec 2>&1\n".to_owned() }
    }

    pub fn replacing(mut self, written: &str, real: &str) -> Self {
        self.stand_ins.push((written.to_owned(), real.to_owned()));
        self
    }

    pub fn knowing(mut self, functions: &str) -> Self {
        self.prelude += functions;
        self
    }

    pub fn follow(mut self, guide: &str) {
        let mut text = fs::read_to_string(crate::root().join("docs/guides").join(guide)).unwrap();
        for (written, real) in &self.stand_ins {
            assert!(text.contains(written), "{guide} no longer has {written}");
            text = text.replace(written, real);
        }
        let parts = Regex::new(r"(?ms)^```(\w+) ?([^\n]*)\n(.*?)^```$|^<!-- meanwhile: (.*?) -->$").unwrap();
        let (mut steps, mut wrong) = (0, String::new());
        for part in parts.captures_iter(&text) {
            if let Some(command) = part.get(4) {
                let (code, printed) = self.run(command.as_str());
                assert_eq!(code, 0, "{}\n{printed}", command.as_str());
            } else if &part[1] == "console" {
                for step in format!("\n{}", &part[3]).split("\n$ ").skip(1) {
                    steps += 1;
                    wrong.extend(self.difference(step));
                }
            } else if !part[2].is_empty() {
                self.scratch.write(&part[2], &part[3]);
            }
        }
        assert!(steps > 5 && wrong.is_empty(), "{guide} has {steps} steps, and these went otherwise:\n{wrong}");
    }

    /// What happened instead of this command with its output, if anything.
    fn difference(&mut self, step: &str) -> Option<String> {
        let step = step.replace("\\\n", "");
        let (command, shown) = step.split_once('\n').unwrap_or((&step, ""));
        let wanted = command.rsplit_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
        let (code, printed) = self.run(command);
        if command.starts_with("export ") {
            self.prelude += &format!("{command}\n");
        }
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let pieces: Vec<_> = shown.split('…').map(|piece| regex::escape(&squeezed(piece))).collect();
        let is_as_shown = Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap().is_match(&squeezed(&printed));
        (code != wanted || !is_as_shown).then(|| format!("$ {command}\n{printed}(exit code {code})\n"))
    }

    fn run(&self, command: &str) -> (i32, String) {
        let binaries = Path::new(env!("CARGO_BIN_EXE_mailkeep")).parent().unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-o", "pipefail", "-c", &format!("{}{command}", self.prelude)]).env_clear().stdin(Stdio::null());
        bash.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        bash.env("HOME", self.scratch.path("")).env("USER", "admin").current_dir(self.scratch.path(""));
        let output = bash.output().unwrap();
        (output.status.code().unwrap_or(-1), String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
