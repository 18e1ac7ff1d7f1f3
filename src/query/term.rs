//! The meaning of one term, such as `offer`, `from:ada` or `PageCount:>10`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use strum::VariantArray;

use super::{Phrase, Query, QueryError, Scope};
use crate::model::{Field, FieldType, Kind, ProblemCode, Role};

/// What may stand before a colon, besides a field's name.
pub const KEYWORDS: &[(&str, &str)] = &[
    ("from", "The sender's name or address"),
    ("to", "A To recipient"),
    ("cc", "A Cc recipient"),
    ("bcc", "A Bcc recipient"),
    ("recipient", "Any recipient"),
    ("person", "The sender or any recipient"),
    ("subject", "Words in the subject"),
    ("name", "Words in the file name"),
    ("type", "The format by content, such as pdf"),
    ("kind", "email, calendar, contact, task, journal, note or file"),
    ("mailbox", "A mailbox's name"),
    ("folder", "A folder and its subfolders"),
    ("after", "On or after a day, month or year"),
    ("before", "Before a day, month or year"),
    ("age", "Older or newer than, as in >2y or <30d; also w and m"),
    ("size", "Larger or smaller than, as in >10MB or <500KB"),
    ("has", "attachment, problem, tag, note, or any field's name"),
    ("problem", "A problem code, or * for any"),
    ("is", "item, child, or left: gone from its source, but on hold"),
    ("family", "A record's id: its item and everything in that"),
    ("thread", "A message's id: its whole conversation"),
    ("tag", "A review tag, or * for any"),
    ("familytag", "A review tag on any record of the family"),
    ("dedupe", "all or mailbox: hides duplicate families"),
    ("in", "archive or gdpr"),
];

const DAY: f64 = 86_400.0;
const AGES: &[(&str, f64)] = &[("d", DAY), ("w", 7.0 * DAY), ("m", 365.25 * DAY / 12.0), ("y", 365.25 * DAY)];
const SIZES: &[(&str, f64)] =
    &[("", 1.0), ("b", 1.0), ("k", 1e3), ("kb", 1e3), ("m", 1e6), ("mb", 1e6), ("g", 1e9), ("gb", 1e9)];

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|(keyword, _)| keyword.eq_ignore_ascii_case(word)) || Field::named(word).is_some()
}

#[derive(Debug, PartialEq)]
pub(super) struct Term<'a> {
    pub keyword: Option<&'a str>,
    pub value: &'a str,
    pub is_quoted: bool,
    pub distance: u32,
    pub is_prefix: bool,
}

impl Term<'_> {
    pub fn to_query(&self, zone: &TimeZone) -> Result<Option<Query>, QueryError> {
        let value = self.value;
        let Some(keyword) = self.keyword else {
            return Ok(if value == "*" && !self.is_quoted {
                Some(Query::EVERYTHING)
            } else {
                self.text(Scope::Anywhere)
            });
        };
        if value.is_empty() && !self.is_quoted {
            // A word at the end of a sentence: `see the subject:`.
            return Ok(Phrase::new(keyword, 0, false).map(|phrase| Query::Text(Scope::Anywhere, phrase)));
        }
        let tag = || Query::Tag { name: value.trim_end_matches('*').to_owned(), is_prefix: self.is_prefix };
        let any_problem = || Query::Or(ProblemCode::VARIANTS.iter().copied().map(Query::Problem).collect());
        let query = match (keyword.to_lowercase().as_str(), value.to_lowercase().as_str()) {
            ("from", _) => self.party(Role::From, Field::MailFrom),
            ("to", _) => self.party(Role::To, Field::MailTo),
            ("cc", _) => self.party(Role::Cc, Field::MailCC),
            ("bcc", _) => self.party(Role::Bcc, Field::MailBCC),
            ("recipient", _) => {
                Query::Or([Role::To, Role::Cc, Role::Bcc].map(|role| self.party(role, role.fields()[0])).into())
            }
            ("age", _) => Query::Age(self.amounts(AGES, "a limit such as >2y, <30d or 1w..6m")?),
            ("size", _) => Query::Size(self.amounts(SIZES, "a limit such as >10MB, <500KB or 1MB..5MB")?),
            ("person", _) => Query::Or(Role::ALL.map(|role| self.party(role, role.fields()[0])).into()),
            // One name serves both a message's subject and a document's.
            ("subject", _) => Query::Or(vec![self.field(Field::MailSubject, zone)?, self.field(Field::Subject, zone)?]),
            ("name", _) => self.text(Scope::Name).unwrap_or(Query::NOTHING),
            ("type", name) => Query::Type(name.trim_start_matches('.').to_owned()),
            ("kind", _) => Query::Kind(self.one_of::<Kind>()?),
            ("mailbox", _) => Query::Mailbox(value.to_owned()),
            ("folder" | "folderfilename", _) => {
                let path = value.split(['/', '\\']).filter(|name| !name.is_empty()).collect();
                Query::Folder { path, with_subfolders: !value.is_empty() }
            }
            ("after", _) => Query::Between(Field::DocDate, *self.period(value, zone)?.start()..=i64::MAX),
            ("before", _) => Query::Between(Field::DocDate, i64::MIN..=*self.period(value, zone)?.start() - 1),
            ("has", "attachment" | "attachments") => Query::Between(Field::AttachmentCount, 1..=i64::MAX),
            ("has", "problem") | ("problem", "*" | "any") => any_problem(),
            ("has", "note" | "notes") => Query::HasNote,
            ("has", "tag" | "tags") => Query::Tag { name: String::new(), is_prefix: true },
            ("tag", _) => tag(),
            ("familytag", _) => Query::Families(Box::new(tag())),
            ("thread", _) if let Ok(id) = value.parse() => Query::Thread(id),
            ("has", _) => Query::Has(Field::named(value).ok_or_else(|| self.needs("attachment, problem or a field"))?),
            ("problem", _) => Query::Problem(self.one_of::<ProblemCode>()?),
            ("is", "item") => Query::IsItem,
            ("is", "child") => Query::Not(Box::new(Query::IsItem)),
            ("is", "left") => Query::Left,
            ("is" | "thread", _) => {
                return Ok(
                    Phrase::new(&format!("{keyword} {value}"), 0, false).map(|p| Query::Text(Scope::Anywhere, p))
                );
            }
            ("family", _) => Query::Family(value.parse().map_err(QueryError)?),
            ("in", "archive") => Query::Not(Box::new(Query::Live)),
            ("in", "gdpr") => Query::Live,
            ("in", _) => return Err(self.needs("archive or gdpr")),
            _ => Field::named(keyword).map_or(Ok(Query::NOTHING), |field| self.field(field, zone))?,
        };
        Ok(Some(query))
    }

    fn text(&self, scope: Scope) -> Option<Query> {
        Phrase::new(self.value, self.distance, self.is_prefix).map(|phrase| Query::Text(scope, phrase))
    }

    /// A whole address matches only itself, so `ada@example.org` does not find `lee.ada@example.org`.
    fn party(&self, role: Role, field: Field) -> Query {
        let address = self.value.trim_matches(['<', '>', ',', ';']);
        let is_whole = address.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
        if is_whole && !self.is_prefix && !address.contains(char::is_whitespace) {
            return Query::Address(role, address.to_lowercase());
        }
        if self.value == "*" {
            return Query::Has(field);
        }
        // `Ada Lee <ada@example.org>`, as the preview prints it.
        if let Some((_, address)) = self.value.strip_suffix('>').and_then(|text| text.rsplit_once('<')) {
            return Query::Address(role, address.to_lowercase());
        }
        self.text(Scope::Field(field)).unwrap_or(Query::NOTHING)
    }

    fn field(&self, field: Field, zone: &TimeZone) -> Result<Query, QueryError> {
        if let Some(role) = Role::ALL.into_iter().find(|role| role.fields().contains(&field)) {
            return Ok(self.party(role, field));
        }
        let number = |text: &str| text.parse().map(|number| number..=number).map_err(|_| self.needs("a whole number"));
        Ok(match field.field_type() {
            _ if self.value == "*" => Query::Has(field),
            FieldType::Prose | FieldType::Label => self.text(Scope::Field(field)).unwrap_or(Query::NOTHING),
            FieldType::Id => Query::Identifier(field, self.value.to_owned()),
            FieldType::Number => Query::Between(field, self.range(number)?),
            FieldType::Time => Query::Between(field, self.range(|text| self.period(text, zone))?),
            FieldType::Flag => match self.value.to_lowercase().as_str() {
                "true" | "yes" | "y" | "1" => Query::Between(field, 1..=1),
                "false" | "no" | "n" | "0" => Query::Between(field, 0..=0),
                _ => return Err(self.needs("true or false")),
            },
        })
    }

    /// `5`, `>5`, `<=5` or `5..9`, where each value itself covers a range, as a month does.
    fn range(
        &self,
        parse: impl Fn(&str) -> Result<RangeInclusive<i64>, QueryError>,
    ) -> Result<RangeInclusive<i64>, QueryError> {
        if let Some((low, high)) = self.value.split_once("..") {
            return Ok(*parse(low)?.start()..=*parse(high)?.end());
        }
        let value = self.value.trim_start_matches(['<', '>', '=']);
        let (start, end) = parse(value)?.into_inner();
        Ok(match &self.value[..self.value.len() - value.len()] {
            ">" => end.saturating_add(1)..=i64::MAX,
            ">=" => start..=i64::MAX,
            "<" => i64::MIN..=start.saturating_sub(1),
            "<=" => i64::MIN..=end,
            _ => start..=end,
        })
    }

    /// A range of numbers with units. One number alone would match next to nothing, and is refused.
    fn amounts(&self, units: &[(&str, f64)], example: &str) -> Result<RangeInclusive<i64>, QueryError> {
        let amount = |text: &str| {
            let number = text.trim_end_matches(char::is_alphabetic);
            let (_, unit) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text[number.len()..]))?;
            Some((number.parse::<f64>().ok().filter(|number| *number >= 0.0)? * unit) as i64)
        };
        let range = self.range(|text| amount(text).map(|own| own..=own).ok_or_else(|| self.needs(example)))?;
        if range.start() < range.end() { Ok(range) } else { Err(self.needs(example)) }
    }

    /// The seconds of a year, a month, a day or a moment.
    fn period(&self, text: &str, zone: &TimeZone) -> Result<RangeInclusive<i64>, QueryError> {
        if let Ok(moment) = text.parse::<Timestamp>() {
            return Ok(moment.as_second()..=moment.as_second());
        }
        let period = || {
            let numbers =
                text.split(['-', '/', '.']).map(|number| number.parse().ok()).collect::<Option<Vec<i16>>>()?;
            let (year, month, day, length) = match numbers[..] {
                [year] => (year, 1, 1, 1.year()),
                [year, month] => (year, month, 1, 1.month()),
                [year, month, day] => (year, month, day, 1.day()),
                _ => return None,
            };
            let first = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok().filter(|_| year >= 1000)?;
            let midnight = |day: Date| zone.to_timestamp(day.into()).ok().map(Timestamp::as_second);
            Some(midnight(first)?..=midnight(first.checked_add(length).ok()?)? - 1)
        };
        period().ok_or_else(|| self.needs("a date such as 2024-03-31, 2024-03 or 2024"))
    }

    pub fn one_of<Choice: FromStr + Display + VariantArray>(&self) -> Result<Choice, QueryError> {
        let choices = || Choice::VARIANTS.iter().map(Choice::to_string).collect::<Vec<_>>().join(", ");
        self.value.parse().map_err(|_| self.needs(&format!("one of {}", choices())))
    }

    fn needs(&self, what: &str) -> QueryError {
        let keyword = self.keyword.unwrap_or_default();
        QueryError(format!("`{keyword}:` needs {what}, not `{}`; quote it to search for those words", self.value))
    }
}
