use serde_json::json;

use crate::build::package::{deflated, docx, member};
use crate::build::pdf::Page;
use crate::support::{Scratch, message_with};

#[test]
fn a_document_in_a_message_in_a_message_is_the_third_of_three_linked_records() {
    let inner = message_with("B", &[("plan.docx", &docx("heron"))]);
    let scratch = Scratch::new();
    scratch.import("a.eml", message_with("A", &[("b", inner.as_bytes())]));
    let [a, b, plan] = ["subject:A", "subject:B", "heron"].map(|query| scratch.only(query));
    assert_eq!(json!([a["parentId"], b["parentId"], plan["parentId"]]), json!([null, a["id"], b["id"]]));
    assert_eq!(json!([b["kind"], plan["name"], scratch.count("*")]), json!(["email", "plan.docx", 3]));
}

#[test]
fn a_document_that_is_sent_twice_is_found_in_both_families() {
    let (plan, bill) = (docx("heron"), Page::saying("egret").build());
    let scratch = Scratch::new();
    scratch.write("mail/1.eml", message_with("Plain", &[("plan.docx", &plan), ("bill.pdf", &bill)]));
    let zip = deflated(&[member("renamed.txt", &plan), member("bill.pdf", &bill)]);
    scratch.write("mail/2.eml", message_with("Zipped", &[("both.zip", &zip)]));
    scratch.ok(&["import", "mail"]);
    assert_eq!((scratch.count("heron type:docx"), scratch.count("egret type:pdf"), scratch.count("*")), (2, 2, 7));
}
