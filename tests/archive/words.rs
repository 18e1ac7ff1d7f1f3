//! The index against a plain scan of the same words.

use super::support::{Scratch, mbox};

/// Words share their starts, and their lengths lie on both sides of what the index packs into a number.
fn word(random: &mut fastrand::Rng) -> String {
    let length = [1, 2, 3, 9, 10, 11, 12, 17, 30][random.usize(..9)];
    "k".repeat(length - 1) + ["a", "k", "z", "я"][random.usize(..4)]
}

fn holds(text: &[String], phrase: &[String], is_prefix: bool) -> bool {
    let (last, leading) = phrase.split_last().unwrap();
    text.windows(phrase.len()).any(|own| {
        own.starts_with(leading)
            && if is_prefix { own[leading.len()].starts_with(last) } else { own[leading.len()] == *last }
    })
}

#[test]
fn words_phrases_and_prefixes_are_found_where_they_stand_and_nowhere_else() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(5));
    let mut words = |count: usize| (0..count).map(|_| word(&mut random)).collect::<Vec<_>>();
    let mails: Vec<_> = (0..60).map(|number| (words(3), words(if number == 7 { 40_000 } else { number }))).collect();
    let written = mails.iter().map(|(subject, body)| {
        format!("Subject: {}\nContent-Type: text/plain; charset=utf-8\n\n{}\n", subject.join(" "), body.join("\n"))
    });
    scratch.import("ada.mbox", mbox(&written.collect::<Vec<_>>()));

    let mut phrases: Vec<_> = (0..150).map(|number| words(1 + number % 3)).collect();
    phrases.extend([16_378, 16_381, 32_764, 39_994].map(|start| mails[7].1[start..start + 6].to_vec()));
    phrases.extend(mails[1..9].iter().map(|(subject, body)| vec![subject[2].clone(), body[0].clone()]));
    let mut expected = std::collections::BTreeMap::new();
    for phrase in &phrases {
        for (scope, star) in [("", ""), ("", "*"), ("subject:", ""), ("subject:", "*")] {
            let has = |text: &[String]| holds(text, phrase, star == "*");
            let count = mails.iter().filter(|(subject, body)| has(subject) || scope.is_empty() && has(body)).count();
            expected.insert(format!("{scope}{}{star}", phrase.join("-")), count);
        }
    }
    scratch.write("terms.txt", expected.keys().map(|query| format!("{query}\n")).collect::<String>());
    let rows = scratch.ok(&["terms", "terms.txt", "--json"]).json_lines();
    for (query, count) in expected {
        assert_eq!(rows.iter().find(|row| row["query"] == *query).unwrap()["hits"], count, "{query}");
    }
}
