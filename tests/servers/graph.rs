//! What only Graph does.

use serde_json::{Value, json};

use crate::exchange::Case;
use crate::servers::MailServer;
use crate::servers::graph::{error, ok};
use crate::servers::http::{Http, Response};
use crate::*;

#[test]
fn a_token_that_expires_in_mid_run_is_renewed() {
    let Case { fake, scratch, .. } = Case::graph();
    let shared = fake.shared.clone();
    fake.http.spoil("/delta", 1, move |answer| {
        shared.lock().unwrap().oldest_token = 1;
        answer
    });
    assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
    assert_eq!(fake.http.asked("/token"), 2);
}

#[test]
fn links_and_redirects_are_followed_only_on_the_same_origin() {
    let Case { fake, scratch, .. } = Case::graph();
    let elsewhere = Http::start(|_| ok(json!({"value": []})));
    let link = format!("{}/more", elsewhere.url);
    for answer in [ok(json!({"value": [], "@odata.nextLink": link})), error(308, "Moved").with("Location", &link)] {
        let inbox = fake.tenant().folder(ADA, "INBOX").id.clone();
        fake.http.spoil(&format!("{inbox}/messages/delta"), usize::MAX, move |_| answer.clone());
        import(&scratch, 3);
        assert_errors(&scratch, &[("undelivered", "another host")]);
    }
    assert!(elsewhere.take_log().is_empty());

    fake.http.meddle(|request, answer| match request.target.ends_with("$value") {
        true => Response::new(308, "text/plain", "").with("Location", format!("{}?moved=1", request.target)),
        false => answer,
    });
    assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
}

#[test]
fn what_graph_counts_but_cannot_give_is_a_gap() {
    let Case { fake, scratch, .. } = Case::graph();
    let mut tenant = fake.tenant();
    tenant.add(ADA, "Notes", "IPM.StickyNote", &mail("note"));
    tenant.add(ADA, "Contacts", "IPM.DistList", &mail("list"));
    tenant.add(ADA, "Deleted Items", "IPM.Appointment", &mail("cancelled"));
    tenant.add(ADA, "INBOX/Migrated", "IPM.Note", &mail("migrated"));
    tenant.folder(ADA, "INBOX/Migrated").class = "IPF.Imap";
    tenant.add(ADA, "@archivemsgfolderroot/2019", "IPM.Note", &mail("old"));
    drop(tenant);
    import(&scratch, 3);
    let gaps = [
        ("out-of-reach", "cannot list Notes: it holds 1 item"),
        ("out-of-reach", "IPF.Contact: Exchange counts 1 item in them, but Graph gives 0"),
        ("count-mismatch", "counts 1 item in Deleted Items, but lists 0"),
        ("out-of-reach", "cannot list INBOX/Migrated"),
        ("out-of-reach", "subfolders (INBOX)"),
        ("out-of-reach", "cannot list Online Archive/Recoverable Items"),
    ];
    assert_errors(&scratch, &gaps);
    assert_eq!(folder_of(&scratch, "old"), "Online Archive/2019");
}

#[test]
fn each_missing_permission_is_named_and_keeps_the_mailbox_incomplete() {
    let Case { fake, scratch, .. } = Case::graph();
    fake.set_group("leavers@example.org", &[ADA]);
    let permissions =
        ["Mail.Read", "Calendars.Read", "Contacts.Read", "Tasks.Read.All", "MailboxFolder.Read.All", "User.Read.All"];
    for permission in permissions {
        fake.tenant().withheld = vec![permission];
        let checks = scratch.run(&["server", "test", "post", ADA, "--json"]).exits(3).json_lines();
        let names_it = |check: &Value| check["detail"].as_str().unwrap().contains(&format!("permission {permission}"));
        assert!(checks.iter().all(|check| check["passed"] == !names_it(check)), "{checks:#?}");
        assert_eq!(import(&scratch, 3)["runState"], "finalDoneIncomplete");
    }
    // Graph answers 200 here, with members that have no addresses.
    let group = scratch.run(&["import", "--server", "post", "--group", "leavers@example.org"]).exits(1);
    assert!(group.stderr.contains("User.Read.All"), "{}", group.stderr);
}

#[test]
fn a_full_mailbox_is_listed_without_delta() {
    let Case { fake, scratch, .. } = Case::graph();
    fake.http.spoil("/delta", usize::MAX, |_| error(403, "ErrorQuotaExceeded"));
    assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
}

#[test]
fn a_list_that_never_ends_is_a_gap() {
    let Case { fake, scratch, .. } = Case::graph();
    fake.http.meddle(|request, answer| match request.mentions("/calendars") {
        true => ok(json!({"value": [], "@odata.nextLink": request.target})),
        false => answer,
    });
    import(&scratch, 3);
    assert_errors(&scratch, &[("undelivered", "a list does not end")]);
}
