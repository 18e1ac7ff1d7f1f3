//! Stubs that other archiving products left, from servers and from files.

use mailkeep::formats::outlook::mapi::{Message, keys};
use mailkeep::formats::outlook::write_msg;
use serde_json::json;

use crate::exchange::Case;
use crate::support::{Scratch, mbox, message, message_with, problems};
use crate::*;

const SHORTCUT: &str = "IPM.Note.EnterpriseVault.Shortcut";
const ID: &str = "Message-ID: <lease@example.org>\n";

fn stub() -> String {
    ID.to_owned() + &message("lease", "This message has been archived.")
}

fn original() -> String {
    ID.to_owned() + &message_with("lease", &[("terms.txt", b"five years")])
}

fn outlook_item(class: &str) -> Vec<u8> {
    let mut item = Message::default();
    for (key, text) in
        [(keys::MESSAGE_CLASS, class), (keys::SUBJECT, "lease"), (keys::INTERNET_MESSAGE_ID, "<lease@example.org>")]
    {
        item.properties.set(key, text);
    }
    write_msg(&item)
}

#[test]
fn a_stub_is_a_gap_until_a_retry_finds_its_original_in_the_archive() {
    for Case { fake, scratch, .. } in [Case::graph(), Case::ews()] {
        fake.tenant().add(ADA, "INBOX/Old", SHORTCUT, &stub());
        scratch.import("forged.eml", original().replace("ada@", "eve@"));
        assert_eq!(
            import(&scratch, 3)["counts"],
            json!({"source": 6, "excluded": 0, "todo": 0, "done": 6, "error": 0})
        );
        assert_errors(&scratch, &[("stub", "no `stubs.command` is set")]);

        scratch.import("bruno.mbox", mbox(&[original()]));
        scratch.ok(&["jobs", "retry", "--cause", "stub"]);
        let (stub, theirs) = (scratch.only("problem:stub"), scratch.only("mailbox:bruno subject:lease"));
        let ours = scratch.only(&format!("StubOf:{}", stub["id"].as_str().unwrap()));
        assert_eq!(
            [&ours["mailbox"], &ours["folder"], &ours["sha256"]],
            [&json!(ADA), &json!("INBOX/Old"), &theirs["sha256"]]
        );
        assert_eq!(
            [&ours["fields"]["DocumentType"], &theirs["fields"]["DocumentType"]],
            [&json!("StubOriginal"), &json!(null)]
        );
        assert!(ours["fields"]["RevisionID"].is_string());
        assert_eq!(scratch.count(&format!("mailbox:{ADA} \"five years\"")), 1);

        // It is a document of its own, which outlives the copy that it was made from.
        scratch.ok(&["mailbox", "remove", "bruno", "--yes"]);
        scratch.ok(&["reprocess", "--all"]);
        assert_eq!(import(&scratch, 0)["counts"]["done"], 6);
        assert_eq!(scratch.only("DocumentType:StubOriginal"), ours);
        assert_eq!(scratch.show(&ours, "--raw").text(), original());
        assert_eq!(scratch.report(ADA)["itemsGone"], 0);
    }
}

#[test]
fn outlook_classes_mark_stubs_and_never_displace_an_original() {
    let scratch = Scratch::new();
    let classes = [
        SHORTCUT,
        "ipm.document.enterprisevault.shortcut.DeleteMe",
        "IPM.ixos-archive",
        "IPM.Note.EnterpriseVault.PendingArchive",
        "IPM.Note.EASY",
    ];
    for (number, class) in classes.iter().enumerate() {
        scratch.write(&format!("ada/{number}.msg"), outlook_item(class));
    }
    scratch.ok(&["import", "ada"]);
    assert_eq!(
        [scratch.count("problem:stub"), scratch.count("DocumentType:StubOriginal"), scratch.count("*")],
        [3, 3, 8]
    );
    let revisions =
        scratch.search("DocumentType:StubOriginal").into_iter().map(|own| own["fields"]["RevisionID"].to_string());
    assert_eq!(revisions.collect::<std::collections::HashSet<_>>().len(), 3);
}

#[test]
fn a_command_asks_the_old_product_and_is_not_taken_on_trust() {
    let scratch = Scratch::new();
    let by_link = format!(
        "Content-Type: text/html\n{}",
        message("offer", r#"<a href="https://vault.example/view?id=7">Open</a>"#)
    );
    scratch.write(
        "ada.mbox",
        mbox(&["X-Vault-Id: 12\n".to_owned() + &stub(), by_link, message("plain", "X-Vault-Id: 3")]),
    );
    scratch.write("lease@example.org", original());
    scratch.write("other", "Message-ID: <other@example.org>\n".to_owned() + &message("other", "Another one."));
    let import = |script: &str, code| {
        let rule = "product = \"Vault\"\nheaders = [\"x-vault-id\"]\nbody = ['vault\\.example/view\\?id=\\d+']";
        let seconds = if script.starts_with("sleep") { 1 } else { 60 };
        let command = format!("command = [\"sh\", \"-c\", {script:?}]\ntimeout_seconds = {seconds}");
        scratch.write(
            "archive/config.toml",
            format!("[stubs]\ndocument_type = \"Restored\"\n{command}\n[[stubs.rules]]\n{rule}"),
        );
        scratch.run(&["import", "ada.mbox"]).exits(code);
    };
    for (script, words) in
        [("exit 4", "exit status: 4"), ("cat", "a stub again"), ("echo sorry", "neither"), ("sleep 60", "within 1 s")]
    {
        import(script, 3);
        assert_errors(&scratch, &[("stub", words), ("stub", words)]);
    }
    assert_eq!(problems(&scratch.only("subject:offer")), ["stub"]);
    import("cat other", 3);
    assert_errors(&scratch, &[("stub", "another message")]);
    import(r#"grep -q "X-Vault-Id: 12" && cat "$MAILKEEP_MESSAGE_ID""#, 0);
    assert_eq!(scratch.show(&scratch.only("DocumentType:Restored subject:lease"), "--raw").text(), original());
}
