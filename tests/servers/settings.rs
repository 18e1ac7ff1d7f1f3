//! The `[servers.*]` settings, and the commands that change them. No server is contacted.

use std::fs;

use crate::support::Scratch;
use crate::*;

#[test]
fn commands_change_the_settings_and_keep_what_people_wrote() {
    let scratch = Scratch::new();
    let path = scratch.write("archive/config.toml", "# Ours\n[archive]\ntimezone = \"UTC\"  # for the auditors\n");
    let before = fs::read_to_string(&path).unwrap();
    scratch.ok(&[
        "server",
        "add",
        "post",
        "kind=imap",
        "url=imaps://mail.example.org",
        "password=env:IMAP",
        "retries=3",
    ]);
    scratch.ok(&["server", "edit", "post", "password=command:pass show mail", "retries=", "groups.sales=ada, bruno"]);
    let shown = "kind=imap\nurl=imaps://mail.example.org\npassword=command:pass show mail\ngroups.sales=ada, bruno\n";
    assert_eq!(scratch.ok(&["server", "show", "post"]).text(), shown);
    assert_eq!(scratch.ok(&["server", "mailboxes", "post"]).text(), "ada\nbruno\n");
    assert_eq!(scratch.ok(&["server", "list", "--json"]).json_lines()[0]["address"], "imaps://mail.example.org");

    for refused in [
        &["server", "add", "post", "kind=files", "path=/srv"][..],
        &["server", "edit", "other", "retries=3"],
        &["server", "edit", "post", "url="],
        &["server", "edit", "post", "password=hunter2"],
        &["server", "edit", "post", "hunter2"],
        &["server", "remove", "post", "--read-only"],
    ] {
        assert!(!scratch.run(refused).exits(1).stderr.contains("hunter2"));
    }
    assert_eq!(scratch.ok(&["server", "show", "post"]).text(), shown);
    scratch.ok(&["server", "remove", "post"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), before);
}

#[test]
fn a_national_cloud_sets_the_address() {
    let scratch = archive_for(
        "kind = \"graph\"\ncloud = \"us-dod\"\ntenant = \"t\"\nclient_id = \"c\"\nclient_secret = { env = \"S\" }",
    );
    assert_eq!(scratch.ok(&["server", "list", "--json"]).json_lines()[0]["address"], "https://dod-graph.microsoft.us/");
}

#[test]
fn bad_settings_are_named_without_repeating_a_secret() {
    let imap = "kind = \"imap\"\nurl = \"imaps://mail.example.org\"\n";
    for (settings, words) in [
        (format!("{imap}password = \"hunter2\""), "`password`: a secret is never written here"),
        (format!("{imap}password = hunter2"), "line 5"),
        (format!("{imap}pasword = \"hunter2\""), "did you mean `password`?"),
        (format!("{imap}password = {{ env = \"P\" }}\ntenant = \"t\""), "`tenant` has no effect"),
        (format!("{imap}password = {{ env = \"P\" }}\nconnections = 0"), "`connections` must be from 1 to 64"),
        (imap.to_owned(), "it needs a way to sign in"),
        (imap.replace("//", "//ada:hunter2@"), "`url` must hold no user and no password"),
        ("kind = \"ews\"\nurl = \"http://mail.example.org\"".to_owned(), "must start with https://"),
        ("kind = \"files\"\npath = \"mail\"".to_owned(), "`path` must be an absolute path"),
        ("kind = \"files\"\nurl = \"imaps://mail.example.org\"".to_owned(), "the kind files has no key `url`"),
        ("kind = \"pop\"".to_owned(), "not files, imap, graph or ews"),
    ] {
        let stderr = archive_for(&settings).run(&["server", "list"]).exits(1).stderr;
        assert!(stderr.contains(words) && !stderr.contains("hunter2"), "{stderr}");
    }
}

#[test]
fn a_mailbox_is_refused_before_any_contact_if_it_cannot_be_meant() {
    let url = format!("imap://127.0.0.1:{}", servers::listen(drop));
    let scratch = archive_for(&format!(
        "kind = \"imap\"\nurl = \"{url}\"\nusername = \"ada\"\npassword = {{ env = \"UNSET_HERE\" }}"
    ));
    scratch.run(&["import", "--server", "post", "ada", "bruno", "../ada"]).exits(3);
    let expected = [
        ("refused", "the environment variable UNSET_HERE: it is not set"),
        ("missing", "`username` is always `ada`"),
        ("missing", "cannot be the name of a mailbox"),
    ];
    assert_errors(&scratch, &expected);
    assert!(scratch.run(&["import", "--server", "other", "ada"]).exits(1).stderr.contains("no server `other`"));
}
