//! The search-term report.

use crate::exported::{column, rows};
use crate::outlook::utf16;
use crate::support::{Scratch, mbox, message, message_with};

#[test]
fn each_query_has_its_hits_its_families_and_what_only_it_finds() {
    let scratch = Scratch::new();
    let messages = [
        message_with("Offer", &[("a.txt", b"heron"), ("b.txt", b"heron walrus"), ("c.txt", b"other")]),
        message("Lease", "walrus"),
        message("Lunch", "neither"),
    ];
    scratch.import("ana.mbox", mbox(&messages));
    scratch.import("ben.mbox", mbox(&messages[1..]));
    let list = "# Agreed\r\nheron\r\n\r\n  walrus\r\n=gecko\r\n";
    let report = |within: &str| {
        let rows = rows(&scratch.ok(&["terms", "terms.txt", "--csv", "--within", within]).text(), ',', '"');
        assert_eq!(column(&rows, "QUERY"), ["heron", "walrus", "'=gecko", "(all together)"]);
        ["HITS", "WITH FAMILIES", "UNIQUE"].map(|name| column(&rows, name).join(" "))
    };
    for saved in [list.as_bytes().to_vec(), utf16(&format!("\u{FEFF}{list}"))] {
        scratch.write("terms.txt", saved);
        assert_eq!(report("*"), ["2 3 0 4", "4 6 0 6", "1 2 0 3"]);
    }
    assert_eq!(report("dedupe:all"), ["2 2 0 3", "4 5 0 5", "1 1 0 2"]);
    assert_eq!(report("mailbox:ben"), ["0 1 0 1", "0 1 0 1", "0 1 0 1"]);

    scratch.write("terms.txt", "heron\r\nafter:soon\r\n");
    assert!(scratch.run(&["terms", "terms.txt"]).exits(2).stderr.contains("line 2"));
    scratch.write("terms.txt", "# Nothing yet\n");
    assert!(scratch.run(&["terms", "terms.txt"]).exits(1).stderr.contains("no query"));
}
