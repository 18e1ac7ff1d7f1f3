//! `completions` and `man`, both made from the commands' own definitions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};

use super::output::Output;
use super::{Cli, Outcome};

/// Print the completions for a shell
#[derive(Args)]
#[command(after_help = "Example: mailkeep completions bash > /etc/bash_completion.d/mailkeep")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "mailkeep", &mut script);
        out.bytes(&script).map(|()| Outcome::Done)
    }
}

/// Print the man page, or write one for each command
#[derive(Args)]
#[command(after_help = "Example: mailkeep man --out /usr/local/share/man/man1")]
pub struct Man {
    /// The directory to write all the pages into
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        if let Some(directory) = self.out {
            // Unlike mail, these are for everyone to read.
            rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
            let write = || {
                std::fs::create_dir_all(&directory).and_then(|()| clap_mangen::generate_to(Cli::command(), &directory))
            };
            write().with_context(|| format!("cannot write to {}", directory.display()))?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            out.bytes(&page)?;
        }
        Ok(Outcome::Done)
    }
}
