//! The container readers, called directly.

use std::ops::ControlFlow;

use mailkeep::formats::{Context, Format, Part, Reading, container};
use mailkeep::model::{Placement, ProblemCode, inflate};
use zip::unstable::write::FileOptionsExt;

use crate::fixtures::*;
use crate::mutation::damaged;
use crate::support::shared;

fn read_with(bytes: &[u8], context: &Context) -> (Reading, Vec<Part<'static>>) {
    let mut parts = Vec::new();
    let reading = container::read(container::detect(bytes).unwrap(), bytes, context, &mut |part| {
        parts.push(Part { bytes: part.bytes.into_owned().into(), ..part });
        ControlFlow::Continue(())
    });
    (reading, parts)
}

fn read(bytes: &[u8]) -> (Reading, Vec<Part<'static>>) {
    read_with(bytes, &Context::default())
}

fn read_with_passwords(bytes: &[u8], passwords: &[String]) -> (Reading, Vec<Part<'static>>) {
    read_with(bytes, &Context { passwords, ..Context::default() })
}

fn codes(parts: &[Part]) -> Vec<Option<ProblemCode>> {
    parts.iter().map(|part| part.problems.first().map(|problem| problem.code)).collect()
}

fn names<'a>(parts: &'a [Part]) -> Vec<&'a str> {
    parts.iter().map(|part| part.name.as_deref().unwrap()).collect()
}

#[test]
fn every_format_gives_names_bytes_and_times() {
    let long = prose(40_000, 1).repeat(3);
    let files: Files = &[("dir/größe.txt", b"heron"), ("long.txt", &long), ("last.txt", b"egret")];
    for (extension, bytes) in every_format(files) {
        let (reading, parts) = read(&bytes);
        assert_eq!((reading.problems, codes(&parts)), (vec![], vec![None; 3]), "{extension}");
        let found: Vec<_> = parts.iter().map(|part| (part.name.as_deref().unwrap(), &*part.bytes)).collect();
        assert!(found == files, "{extension}: {:?}", names(&parts));
        assert!(parts.iter().all(|part| part.modified.unwrap().to_string() == WHEN), "{extension}");
    }
}

#[test]
fn a_compressed_file_has_one_member_named_after_it() {
    for (name, bytes) in [("a.txt.gz", gzip(b"heron")), ("a.txt.bz2", bzip2(b"heron")), ("a.txt.xz", xz(b"heron"))] {
        let (_, parts) = read_with(&bytes, &Context { name: Some(name), ..Context::default() });
        assert_eq!((names(&parts), &*parts[0].bytes, codes(&parts)), (vec!["a.txt"], &b"heron"[..], vec![None]));
    }
}

#[test]
fn a_zip_may_use_other_methods_than_deflate() {
    let text = prose(50_000, 1);
    for method in [zip::CompressionMethod::Bzip2, zip::CompressionMethod::Xz, zip::CompressionMethod::Ppmd] {
        let (_, parts) = read(&zip_with(&[("a.txt", &text)], zip_options().compression_method(method)));
        assert!(*parts[0].bytes == *text && codes(&parts) == [None], "{method}");
    }
}

#[test]
fn zip_and_tar_members_say_where_they_lie() {
    let files: Files = &[("a.txt", b"heron heron heron")];
    for bytes in [zip(files), streamed_zip(files), stored_zip(files), tar(files)] {
        let again = match read(&bytes).1.remove(0).placement.unwrap() {
            Placement::Deflated(range) => inflate(&bytes[range], 17).unwrap(),
            Placement::Verbatim(range) | Placement::Base64(range) => bytes[range].to_vec(),
        };
        assert_eq!(again, files[0].1);
    }
}

#[test]
fn a_truncated_container_gives_the_members_before_the_cut_and_says_so() {
    let (first, second) = (prose(70_000, 1), prose(400_000, 2));
    // 7z keeps every name at its end.
    for (extension, bytes) in every_format(&[("a.txt", &first), ("b.txt", &second)]) {
        let (reading, parts) = read(&bytes[..bytes.len() * 2 / 3]);
        let is_reported = !reading.problems.is_empty() || codes(&parts).contains(&Some(ProblemCode::Corrupt));
        assert!(is_reported, "{extension}");
        assert!(extension == "7z" || (parts[0].bytes == first && parts[0].problems.is_empty()), "{extension}");
        assert!(parts.iter().skip(1).all(|part| second.starts_with(&part.bytes) && !part.problems.is_empty()));
    }
}

#[test]
fn a_tar_cut_between_two_members_is_noticed() {
    let (reading, parts) = read(&tar(&[("a.txt", b"heron"), ("b.txt", b"egret")])[..1024]);
    assert_eq!((names(&parts), reading.problems[0].code), (vec!["a.txt"], ProblemCode::Corrupt));
}

#[test]
fn a_damaged_member_costs_only_itself() {
    let files: Files = &[("a.txt", b"heron"), ("b.txt", b"egret"), ("c.txt", b"stork")];
    for mut bytes in [stored_zip(files), rar4(files), rar5(files)] {
        let at = memchr::memmem::find(&bytes, b"egret").unwrap();
        bytes[at] = b'x';
        assert_eq!(codes(&read(&bytes).1), [None, Some(ProblemCode::Corrupt), None], "{:?}", container::detect(&bytes));
    }
}

#[test]
fn names_from_before_unicode_are_decoded() {
    let cases: [(&[u8], &str); 5] = [
        (b"Gr\x94\xE1e \x9Abersicht.txt", "Größe Übersicht.txt"),
        (b"caf\xE9.txt", "café.txt"),
        (b"\x95\xB6\x8F\xCD\\\x8C\xA9\x90\xCF\x8F\x91\x82\xCC\x95\x5C.txt", "文章/見積書の表.txt"),
        (b"\x84\xAE\xA3\xAE\xA2\xAE\xE0 \xAF\xAE\xE1\xE2\xA0\xA2\xAA\xA8.txt", "Договор поставки.txt"),
        (b"\xBA\xCF\xCD\xAC\xB8\xBD\xBC\xFE\xB5\xC4\xCB\xB5\xC3\xF7.txt", "合同附件的说明.txt"),
    ];
    for (stored, name) in cases {
        assert_eq!(names(&read(&raw_zip(&[(stored, &deflate(b""), 0, 0)])).1), [name]);
    }
}

#[test]
fn a_wrong_password_never_passes_for_the_right_one() {
    let files: Files = &[("a.txt", b"heron")];
    let stored = zip_options().compression_method(zip::CompressionMethod::Stored);
    let bytes = zip_with(files, stored.with_deprecated_encryption(b"right").unwrap());
    // Enough of them for a few to pass ZipCrypto's one-byte test.
    let mut passwords: Vec<_> = (0..1500).map(|number| number.to_string()).collect();
    assert_eq!(codes(&read_with_passwords(&bytes, &passwords).1), [Some(ProblemCode::Encrypted)]);
    passwords.push("right".to_owned());
    assert_eq!(&*read_with_passwords(&bytes, &passwords).1[0].bytes, b"heron");
}

#[test]
fn a_zip_password_is_tried_in_the_code_pages_of_windows() {
    for spelling in [&b"Gr\xC3\xBC\xC3\x9Fe"[..], b"Gr\xFC\xDFe", b"Gr\x81\xE1e"] {
        let bytes = zip_with(&[("a.txt", b"heron")], zip_options().with_deprecated_encryption(spelling).unwrap());
        assert_eq!(&*read_with_passwords(&bytes, &["Grüße".to_owned()]).1[0].bytes, b"heron");
    }
}

#[test]
fn a_method_without_a_decoder_is_unsupported_rather_than_corrupt() {
    const JPEG: u8 = 96;
    let mut bytes = stored_zip(&[("a.txt", b"heron")]);
    let central = memchr::memmem::find(&bytes, b"PK\x01\x02").unwrap();
    (bytes[8], bytes[central + 10]) = (JPEG, JPEG);
    assert_eq!(codes(&read(&bytes).1), [Some(ProblemCode::Unsupported)]);
}

#[test]
fn a_member_cannot_grow_past_its_declared_size() {
    let (_, parts) = read(&raw_zip(&[(b"liar", &deflated_zeros(64).0, 100, 0)]));
    assert_eq!((parts[0].bytes.len(), codes(&parts)), (100, vec![Some(ProblemCode::Limit)]));
}

#[test]
fn text_that_starts_like_a_container_is_not_one() {
    for text in ["PK is short for penalty kick", "BZh9 was the code", "MSCF stands for", "Rar! said the lion"] {
        assert_eq!(Format::detect(text.repeat(40).as_bytes()), Format::Text);
    }
}

#[test]
fn damage_never_panics_and_never_passes_off_wrong_bytes() {
    let long = prose(700, 1);
    let files: Files = &[("a.txt", b"heron"), ("dir/b.txt", &long)];
    let mut random = fastrand::Rng::with_seed(4);
    for (extension, original) in every_format(files) {
        for _ in 0..150 {
            let bytes = damaged(&original, &mut random);
            if container::detect(&bytes).is_none() {
                continue;
            }
            let (reading, parts) = read(&bytes);
            let is_clean = reading.problems.is_empty() && parts.iter().all(|part| part.problems.is_empty());
            // tar has no checksum of its content, and a cabinet has none of its sizes.
            if is_clean && !["tar", "cab"].contains(&extension) {
                let found: Vec<_> = parts.iter().map(|part| &*part.bytes).collect();
                assert!(found == [files[0].1, files[1].1], "{extension}: {}", hex::encode(&bytes));
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn public_archives_open_with_their_passwords_and_only_with_them() {
    let corpus = shared().join("corpus");
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(corpus.join("expected.json")).unwrap()).unwrap();
    let is_container = |path: &str| ["zip/", "cab/", "rar/", "7z/", "tar/"].iter().any(|kind| path.starts_with(kind));
    let cases: Vec<_> = expected.as_object().unwrap().iter().filter(|(path, _)| is_container(path)).collect();
    assert!(cases.len() >= 20);
    for (path, facts) in cases {
        let bytes = std::fs::read(corpus.join(path)).unwrap();
        let problems = |passwords: &[String]| {
            let (reading, parts) = read_with_passwords(&bytes, passwords);
            assert!(!parts.is_empty() || !reading.problems.is_empty(), "{path}");
            let all = parts.into_iter().flat_map(|part| part.problems).chain(reading.problems);
            all.filter(|problem| !problem.message.contains("Quantum")).collect::<Vec<_>>()
        };
        let locked = problems(&["wrong".to_owned()]);
        assert!(locked.iter().all(|problem| problem.code == ProblemCode::Encrypted), "{path}: {locked:?}");
        assert_eq!(facts["encrypted"], !problems(&[]).is_empty(), "{path}");
        if let Some(password) = facts["password"].as_str() {
            assert_eq!(problems(&["wrong".to_owned(), password.to_owned()]), [], "{path}");
        }
    }
}
