//! Every command in a pipe.

use std::collections::BTreeSet;
use std::process::Stdio;

use clap::CommandFactory;
use mailkeep::cli::Cli;

use crate::references::commands;
use crate::support::{Scratch, message};

/// Each command once, with its exit code. A later one often needs an earlier one's work.
const SCRIPT: &str = "\
0 demo --messages 10
0 policy aliases
0 policy save leavers rules
3 import ada --policy leavers
0 policy list
0 policy show leavers
0 policy preview leavers ada
3 status
0 jobs list
3 jobs retry --mailbox ada
0 jobs waive --mailbox ada --reason gone
0 status
0 jobs unwaive --mailbox ada
0 report ada
0 policy assign ada
0 policy remove leavers
0 mailbox pause ada
3 mailbox resume ada
0 jobs retry --mailbox ada --queue-only
0 mailbox cancel ada
3 mailbox recheck ada
3 mailbox relocate ada ada
0 run
0 reprocess --all
0 mailbox list
0 mailbox get ada
0 search heron
0 show ID
0 thread ID
0 tag add hot heron
0 tag list
0 tag remove hot heron
0 tag undo
0 note add ID seen
0 note list ID
0 note remove ID 1
0 saved add birds heron
0 saved list
0 saved remove birds
0 terms rules
0 fields
0 export heron --format dat --out load
0 server add disk kind=files path=live
0 server edit disk groups.staff=ben
0 server list
0 server show disk
0 server test disk ben
0 server groups disk
0 server mailboxes disk
0 gdpr schedule
0 gdpr add staff --group disk
0 gdpr edit staff --schedule daily
0 gdpr run staff
1 gdpr confirm staff nobody
0 gdpr list
0 gdpr show staff
0 gdpr log
0 gdpr remove staff --yes
0 server remove disk
0 access Ada
0 hold add case heron
0 hold list
0 hold items case
3 erase heron --reason asked --yes
0 hold release case
0 audit
0 verify
0 backup copy
0 mailbox rename ada eve
1 mailbox remove eve
0 mailbox remove eve --yes
0 completions zsh
0 man
0 --help";

/// Runs the script, and returns all that it printed.
fn printed(output: fn() -> Stdio) -> String {
    let (scratch, mut all) = (Scratch::new(), String::new());
    let mail = message("=?utf-8?q?a_=1B[31mred_heron?=", "A \x1b[2J heron.");
    scratch.write("ada/cur/1:2,S", &mail);
    scratch.write("ada/cur/2:2,S", "");
    scratch.write("live/ben/cur/1:2,S", &mail);
    scratch.write("rules", "exclude Junk\n");
    for (code, line) in SCRIPT.lines().filter_map(|line| line.split_once(' ')) {
        let id = || scratch.only("heron")["id"].as_str().unwrap().to_owned();
        let line = if line.contains(" ID") { line.replace("ID", &id()) } else { line.to_owned() };
        let mut command = scratch.command(&line.split(' ').collect::<Vec<_>>());
        let done = command.env_remove("XDG_CACHE_HOME").env_remove("CLICOLOR_FORCE").stdout(output()).output().unwrap();
        let text = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
        assert_eq!(done.status.code(), code.parse().ok(), "{line}: {text}");
        all += &text;
    }
    all
}

#[test]
fn the_script_has_every_command() {
    let leaves = commands(&Cli::command(), "").into_iter().filter(|(_, command)| !command.has_subcommands());
    let missing: BTreeSet<_> = leaves.map(|(name, _)| name).filter(|name| !SCRIPT.contains(name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn no_colour_and_no_progress_goes_into_a_pipe() {
    let text = printed(Stdio::piped);
    assert!(text.contains("^[[31mred heron") && !text.contains(['\x1b', '\r']), "{text}");
}

#[test]
fn a_closed_pipe_is_quiet_and_changes_neither_the_work_nor_the_exit_code() {
    let notes = printed(|| std::io::pipe().unwrap().1.into());
    assert!(!notes.contains("pipe") && notes.lines().all(|line| line.starts_with("mailkeep: ")), "{notes}");
}
