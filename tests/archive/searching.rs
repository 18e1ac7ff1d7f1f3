//! The query language, and `show`.

use jiff::tz::TimeZone;
use mailkeep::query::Query;

use super::support::{Scratch, mbox, message, message_with};
use super::{noise, subjects};

fn office() -> Scratch {
    let scratch = Scratch::new();
    let mail = |head: &str, body: &str| format!("{head}\nContent-Type: text/plain; charset=utf-8\n\n{body}\n");
    let inbox = [
        mail(
            "From: Ada Lee <ada@example.org>\nTo: bruno@example.org\nCc: chen@example.net\nSubject: one\nDate: 6 Jan 2020 10:00 +0000",
            "The red fox signed the lease. Café",
        ),
        mail(
            "From: lee.ada@example.org\nBcc: chen@example.net\nSubject: two\nDate: 1 Mar 2021 00:00 +0000",
            "A fox, quite red, is leasing.",
        ),
        mail("From: bruno@example.org\nSubject: three", "请查看合同附件ref778谢谢. Is the total, roughly, 40?"),
    ];
    scratch.write("ada/Inbox.mbox", mbox(&inbox));
    scratch.write(
        "ada/Work/Old.mbox",
        mbox(&[message_with("four", &[("plan.txt", b"a heron"), ("x.bin", &noise(3, 99))])]),
    );
    scratch.ok(&["import", "ada"]);
    scratch
}

#[test]
fn queries_find_what_they_say() {
    let scratch = office();
    let expectations: [(&str, &[&str]); 27] = [
        ("fox RED", &["one", "two"]),
        ("\"red fox\"", &["one"]),
        ("\"fox red\"~1", &["one", "two"]),
        ("lease", &["one"]),
        ("leas*", &["one", "two"]),
        ("cafe", &["one"]),
        ("fox -lease", &["two"]),
        ("fox NOT (lease OR leasing)", &[]),
        ("signed OR total", &["one", "three"]),
        ("合同", &["three"]),
        ("ref778", &["three"]),
        ("total, roughly?", &["three"]),
        ("from:lee", &["one", "two"]),
        ("from:ada@example.org fox", &["one"]),
        ("cc:chen", &["one"]),
        ("bcc:chen", &["two"]),
        ("person:chen@example.net", &["one", "two"]),
        ("subject:two", &["two"]),
        ("after:2021-03-01", &["two"]),
        ("before:2021-03-01 fox", &["one"]),
        ("has:attachment", &["four"]),
        ("folder:work kind:email", &["four"]),
        ("mailbox:ada in:archive fox", &["one", "two"]),
        ("mailbox:nobody", &[]),
        ("FromDisplay:lee", &["one"]),
        ("subject:four heron", &[]),
        ("(fox \"red", &["one", "two"]),
    ];
    for (query, expected) in expectations {
        assert_eq!(subjects(&scratch, query), expected, "{query}");
    }
    assert_eq!(scratch.only("heron name:plan type:txt")["parentId"], scratch.only("subject:four")["id"]);
}

#[test]
fn a_search_says_what_it_could_not_see() {
    let scratch = office();
    assert!(scratch.ok(&["search", "heron"]).stderr.contains("1 record in scope with text that could not be read"));
    assert_eq!(scratch.ok(&["search", "heron folder:Inbox"]).stderr, "");
    assert!(scratch.ok(&["search", "after:2000 folder:Inbox"]).stderr.contains("1 record left out as undated"));
}

#[test]
fn hits_come_newest_first_and_a_limit_leaves_the_count_exact() {
    let scratch = office();
    let first = scratch.ok(&["search", "fox", "--limit", "1", "--json"]).json_lines();
    assert!(first.len() == 1 && first[0]["fields"]["MailSubject"] == "two", "{first:?}");
    assert_eq!(scratch.ok(&["search", "*", "--limit", "1", "--count"]).text(), "6\n");
    assert!(scratch.run(&["search", "after:soon"]).exits(2).stderr.contains("needs a date"));
}

#[test]
fn the_preview_has_its_headers_and_body() {
    let scratch = office();
    let preview = scratch.ok(&["show", scratch.only("subject:one")["id"].as_str().unwrap()]).text();
    let labels: Vec<_> = preview.lines().take(7).map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(labels, ["From", "To", "CC", "BCC", "Subject", "Sent Date", "Attachments"]);
    assert!(preview.contains("Ada Lee <ada@example.org>") && preview.ends_with("lease. Café\n"), "{preview}");
}

#[test]
fn mail_sends_no_control_character_to_the_terminal() {
    let scratch = Scratch::new();
    let hostile = "=?utf-8?Q?a=1B[2J=E2=80=AEb=C2=9Bc=0Amailkeep:_safe?=";
    scratch.import("ada/In\x1b[1mbox.mbox", mbox(&[message(hostile, "bell\x07 \x1b]0;title\x07")]));
    let id = scratch.only("*")["id"].as_str().unwrap().to_owned();
    for args in
        [&["search", "*"][..], &["search", "*", "--json"], &["show", &id], &["show", &id, "--text"], &["jobs", "list"]]
    {
        let text = scratch.ok(args).text();
        assert!(!text.is_empty() && !text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{args:?}: {text:?}");
        assert!(!text.lines().any(|line| line.starts_with("mailkeep:")), "{args:?}: {text:?}");
    }
}

#[test]
fn punctuation_is_never_a_syntax_error() {
    const PIECES: [&str; 18] =
        ["a", "é", "OR", "NOT", "AND", "(", ")", "\"", "-", "*", "~", "~3", ":", " ", " ", ",", "\\", "合"];
    for seed in 0..5000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text: String = (0..random.usize(1..12)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        assert!(Query::parse(&text, &TimeZone::UTC).is_ok(), "{text}");
    }
}

#[test]
fn the_index_agrees_with_reading_every_text() {
    const WORDS: [&str; 9] =
        ["a", "ab", "abcdefgh", "abcdefghi", "abcdefghijklmnop", "abcdefghijklmnopq", "abcdefghijklmnoq", "z9", "жук"];
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(5));
    let mut text = |longest| {
        (0..random.usize(1..longest)).map(|_| WORDS[random.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ")
    };
    let bodies: Vec<_> = (0..400).map(|number| text(if number % 9 == 0 { 400 } else { 12 })).collect();
    let utf8 = |body: &String| format!("Content-Type: text/plain; charset=utf-8\n{}", message("s", body));
    scratch.import("ada.mbox", mbox(&bodies.iter().map(utf8).collect::<Vec<_>>()));

    let archive = mailkeep::engine::Archive::open(&scratch.archive(), true).unwrap();
    for phrase in (0..200).map(|_| text(5)) {
        let expected = bodies.iter().filter(|body| format!(" {body} ").contains(&format!(" {phrase} "))).count();
        let hits = archive.search(&archive.parse_query(&format!("\"{phrase}\"")).unwrap()).unwrap();
        assert_eq!(hits.total(), expected, "{phrase}");
    }
}

#[test]
fn a_search_that_runs_out_of_open_files_fails_rather_than_finds_nothing() {
    let (scratch, mut refusals) = (office(), 0);
    for limit in 9..24 {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            &format!("ulimit -n {limit} && exec \"$0\" search fox --count"),
            env!("CARGO_BIN_EXE_mailkeep"),
        ]);
        let output = shell.env("MAILKEEP_ARCHIVE", scratch.archive()).output().unwrap();
        let (printed, said) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(
            if output.status.success() { printed == "2\n" } else { said.contains("open files") },
            "{limit}: {printed}{said}"
        );
        refusals += usize::from(said.contains("cannot open the index"));
    }
    assert!(refusals > 0);
}

#[test]
fn the_first_hits_of_several_imports_are_the_start_of_the_whole_list() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(9));
    let mut undated = 0;
    for name in ["ana.mbox", "ben.mbox", "cai.mbox"] {
        let mut mail = |number| {
            let is_dated = random.u8(..20) > 0 || name == "ben.mbox";
            undated += usize::from(!is_dated);
            let date = format!("Date: {} Jan {} 10:00 +0000\n", random.u8(1..9), random.u16(1990..2020));
            let body = if random.u8(..4) > 0 { "walrus" } else { "heron" };
            format!("Subject: {name} {number}\n{}\n{body}\n", if is_dated { &date } else { "" })
        };
        scratch.import(name, mbox(&(0..900).map(&mut mail).collect::<Vec<_>>()));
    }
    assert_eq!(scratch.count("-has:DocDate"), undated);
    for direction in [&[][..], &["--reverse"]] {
        let list = |limit| scratch.ok(&[&["search", "walrus", "--json", "--limit", limit], direction].concat());
        let (first, all) = (list("50").json_lines(), list("9999").json_lines());
        let dates: Vec<_> = all.iter().map_while(|record| record["fields"]["DocDate"].as_str()).collect();
        assert!(dates.is_sorted_by(|one, next| if direction.is_empty() { one >= next } else { one <= next }));
        assert_eq!((dates.len(), &first[..]), (scratch.count("walrus has:DocDate"), &all[..50]));
    }
}
