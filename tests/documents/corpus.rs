use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use unicode_normalization::UnicodeNormalization;

use crate::Imported;
use crate::support::shared;

#[test]
#[ignore = "needs ../shared and python3"]
fn public_documents_agree_with_other_readers() {
    let mut check = Command::new(shared().join("tools/check-corpus"));
    check.args([
        env!("CARGO_BIN_EXE_mailkeep"),
        "--kind",
        "doc,docx,xls,xlsx,xlsm,xlt,ppt,pptx,pps,ppsx,pot,pdf,mdb,mpp,vsd",
    ]);
    let output = check.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

fn words(text: &str) -> BTreeSet<String> {
    let text = text.nfkc().collect::<String>().to_lowercase();
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 2).map(str::to_owned).collect()
}

#[test]
#[ignore = "needs ../shared and pdftotext"]
fn hardly_a_word_that_pdftotext_finds_is_lost() {
    let (mut total, mut lost) = (0, Vec::new());
    for entry in fs::read_dir(shared().join("corpus/pdf")).unwrap() {
        let path = entry.unwrap().path();
        let theirs =
            words(&String::from_utf8_lossy(&Command::new("pdftotext").arg(&path).arg("-").output().unwrap().stdout));
        total += theirs.len();
        lost.extend(theirs.difference(&words(&Imported::new(fs::read(&path).unwrap()).text())).cloned());
    }
    assert!(total > 1000 && lost.len() * 200 < total, "lost {lost:?} of {total} words");
}
