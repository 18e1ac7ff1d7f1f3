//! Made-up mail of a made-up shipping firm, the same on every run.

use std::io::Write;

use fastrand::Rng;
use jiff::tz::TimeZone;

use crate::model::{Digest, Time};

const FIRST_DAY: i64 = 1_641_200_000;
const THREE_YEARS: i64 = 3 * 365 * 86_400;

const PEOPLE: [(&str, &str); 9] = [
    ("Ada Okafor", "ada@harbourline.example"),
    ("Bruno Weiß", "bruno@harbourline.example"),
    ("Chen Wei", "chen@harbourline.example"),
    ("Dana Levi", "dana@harbourline.example"),
    ("Renée Martin", "renee@quai-douze.example"),
    ("Marta Oliveira", "marta@lisboa-frete.example"),
    ("Søren Holm", "soren@nordhafen.example"),
    ("Priya Nair", "priya@audit-partners.example"),
    ("Accounts", "accounts@harbourline.example"),
];
const PORTS: [&str; 8] = ["Rotterdam", "Hamburg", "Lisbon", "Gdańsk", "Aarhus", "Valencia", "Antwerp", "Gothenburg"];

/// In the texts, `{port}` is a port and `{n}` a number.
pub struct Language {
    greeting: &'static str,
    farewell: &'static str,
    subjects: &'static [&'static str],
    sentences: &'static [&'static str],
}

pub const ENGLISH: Language = Language {
    greeting: "Hello",
    farewell: "Kind regards",
    subjects: &[
        "Invoice {n} for {port}",
        "Customs papers for container {n}",
        "Re: Berth schedule in {port}",
        "Quarterly figures, {port} office",
        "Re: Lease of warehouse {n}",
        "Delay at {port}",
        "Audit questions on order {n}",
        "Fwd: Freight rates to {port}",
    ],
    sentences: &[
        "The vessel left {port} this morning and should arrive on Thursday.",
        "Could you confirm that invoice {n} has been paid?",
        "Customs has asked for the certificate of origin again.",
        "We can offer the same rate as last year if you sign before the end of the month.",
        "The auditors would like to see the contract for order {n}.",
        "Two pallets were damaged in {port}, and the insurer has been told.",
        "I have put the revised figures into the shared folder.",
        "Let us talk about the lease when I am back from {port}.",
        "Please treat the draft as confidential until the board has met.",
        "The forwarder now expects a delay of two days.",
    ],
};

pub const GERMAN: Language = Language {
    greeting: "Guten Tag",
    farewell: "Viele Grüße",
    subjects: &[
        "Rechnung {n} für {port}",
        "Zollpapiere für Container {n}",
        "AW: Liegeplätze in {port}",
        "Angebot für die Fracht nach {port}",
        "Verspätung in {port}",
        "WG: Prüfung der Bestellung {n}",
    ],
    sentences: &[
        "Das Schiff hat {port} heute früh verlassen.",
        "Können Sie bestätigen, dass die Rechnung {n} bezahlt ist?",
        "Der Zoll verlangt noch einmal das Ursprungszeugnis.",
        "Wir halten den Preis, wenn Sie bis Monatsende unterschreiben.",
        "Zwei Paletten wurden in {port} beschädigt; die Versicherung weiß Bescheid.",
        "Die überarbeiteten Zahlen liegen im gemeinsamen Ordner.",
        "Über den Mietvertrag sprechen wir nächste Woche.",
    ],
};

pub struct Author {
    owner: (&'static str, &'static str),
    language: &'static Language,
    random: Rng,
}

impl Author {
    pub fn new(owner: &str, language: &'static Language) -> Author {
        let owner = PEOPLE.into_iter().find(|(name, _)| *name == owner).unwrap_or(PEOPLE[0]);
        Author { owner, language, random: Rng::with_seed(Digest::of(owner.0.as_bytes()).prefix()) }
    }

    /// A message to the mailbox's owner, or from them.
    pub fn letter(&mut self, is_sent: bool) -> String {
        let (other, copied) = (self.someone_else(), self.someone_else());
        let (from, to) = if is_sent { (self.owner, other) } else { (other, self.owner) };
        let address = |(name, address): (&str, &str)| format!("{} <{address}>", header_text(name));
        let cc = if copied != other && self.random.u8(..4) == 0 {
            format!("Cc: {}\n", address(copied))
        } else {
            String::new()
        };
        let sent = Time::from_unix(FIRST_DAY + self.random.i64(0..THREE_YEARS));
        let date = sent.map(|time| time.format("%a, %d %b %Y %H:%M:%S +0000", &TimeZone::UTC)).unwrap_or_default();
        let subject = header_text(&self.phrase(self.language.subjects));
        format!(
            "From: {}\nTo: {}\n{cc}Subject: {subject}\nDate: {date}\nMessage-ID: <{:x}@harbourline.example>\nMIME-Version: 1.0\n{}",
            address(from),
            address(to),
            self.random.u64(..),
            self.content(from.0, to.0)
        )
    }

    fn content(&mut self, from: &str, to: &str) -> String {
        let Language { greeting, farewell, sentences, .. } = self.language;
        let said: Vec<_> =
            self.random.choose_multiple(sentences.iter(), 4).into_iter().map(|own| self.fill(own)).collect();
        let first_name = to.split(' ').next().unwrap_or(to);
        let text = format!(
            "{greeting} {first_name},\n\n{}\n\n{}\n\n{farewell}\n{from}\n",
            said[..2].join(" "),
            said[2..].join(" ")
        );
        let plain = format!("Content-Type: text/plain; charset=utf-8\n\n{text}");
        let attached = |name: String, bytes: &[u8]| {
            let lines: Vec<_> = bytes.chunks(57).map(|line| base64_simd::STANDARD.encode_to_string(line)).collect();
            format!(
                "Content-Type: multipart/mixed; boundary=part\n\n--part\n{plain}--part\nContent-Type: application/octet-stream\n\
                 Content-Disposition: attachment; filename=\"{name}\"\nContent-Transfer-Encoding: base64\n\n{}\n--part--\n",
                lines.join("\n")
            )
        };
        match self.random.u8(..100) {
            0..8 => attached(self.fill("rates-{n}.csv"), self.rates().as_bytes()),
            8 => attached(self.fill("papers-{n}.zip"), &zipped("rates.csv", &self.rates()).unwrap_or_default()),
            9..35 => {
                let row = |line: &str| format!("<tr><td>{}</td></tr>", line.replace(',', "</td><td>"));
                format!(
                    "Content-Type: text/html; charset=utf-8\n\n<p>{greeting} {first_name},</p>\n<p><b>{}</b> {}</p>\n\
                     <ul><li>{}</li><li><i>{}</i></li></ul>\n<table border=1>{}</table>\n\
                     <p>{farewell}<br>{from}<br><a href=\"https://harbourline.example/\">Harbourline</a></p>\n",
                    said[0],
                    said[1],
                    said[2],
                    said[3],
                    self.rates().lines().map(row).collect::<String>()
                )
            }
            _ => plain,
        }
    }

    fn rates(&mut self) -> String {
        "Port,Containers,EUR\n".to_owned()
            + &(0..3)
                .map(|_| format!("{},{}\n", self.fill("{port},{n}"), self.random.u32(900..4000)))
                .collect::<String>()
    }

    fn someone_else(&mut self) -> (&'static str, &'static str) {
        let others: Vec<_> = PEOPLE.into_iter().filter(|person| *person != self.owner).collect();
        // The smaller of two draws, so that some write more than others.
        others[self.random.usize(..others.len()).min(self.random.usize(..others.len()))]
    }

    fn phrase(&mut self, choices: &[&str]) -> String {
        let template = choices[self.random.usize(..choices.len())];
        self.fill(template)
    }

    fn fill(&mut self, template: &str) -> String {
        template
            .replace("{port}", PORTS[self.random.usize(..PORTS.len())])
            .replace("{n}", &self.random.u32(100..9999).to_string())
    }
}

fn header_text(text: &str) -> String {
    if text.is_ascii() {
        text.to_owned()
    } else {
        format!("=?utf-8?B?{}?=", base64_simd::STANDARD.encode_to_string(text))
    }
}

fn zipped(name: &str, content: &str) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default())?;
    zip.write_all(content.as_bytes())?;
    Ok(zip.finish()?.into_inner())
}
