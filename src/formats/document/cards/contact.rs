//! The fields of a contact or a distribution list.

use super::calendar::without_scheme;
use super::lines::Component;
use super::zones::Zones;
use crate::formats::Reading;
use crate::model::{Field, Fields, Kind};

pub const IN_FIELDS: &[&str] =
    &["FN", "N", "ORG", "TITLE", "EMAIL", "TEL", "ADR", "URL", "BDAY", "REV", "CATEGORIES", "MEMBER", "KIND", "CLASS"];

pub fn read(card: &Component) -> Reading {
    let mut fields = Fields::default();
    let values = |name, scheme| card.all(name).map(move |property| without_scheme(&property.text(), scheme).to_owned());
    let time = |name| Some(Zones::default().moment(card.get(name)?)?.time);
    let structured = |name| card.all(name).map(|property| property.split(Some(';')));

    // The order is family, given, further names, prefix and suffix.
    let names = structured("N").next().unwrap_or_default();
    let spelled_out = joined([3, 1, 2, 0, 4].iter().filter_map(|at| names.get(*at)), " ");
    let full_name = card.text("FN").unwrap_or_else(|| spelled_out.clone());
    let is_list = card.get("MEMBER").is_some();
    fields.set(Field::MessageType, if is_list { "IPM.DistList" } else { "IPM.Contact" });
    if let Some((company, units)) = structured("ORG").next().unwrap_or_default().split_first() {
        fields.set(Field::Company, company.as_str());
        fields.set(Field::Department, joined(units, ", "));
    }
    fields.set_list(Field::JobTitle, values("TITLE", ""));
    fields.set_list(Field::EmailAddresses, values("EMAIL", "mailto:"));
    fields.set_list(Field::Phones, values("TEL", "tel:"));
    fields.set_list(Field::PostalAddresses, structured("ADR").map(|pieces| joined(&pieces, ", ").replace('\n', ", ")));
    fields.set_list(Field::WebPage, values("URL", ""));
    fields.set_list(Field::Members, values("MEMBER", "mailto:"));
    fields.set_list(Field::Category, card.all("CATEGORIES").flat_map(|list| list.split(Some(','))));
    fields.set_some(Field::Birthday, time("BDAY"));
    fields.set_some(Field::LastModifiedDate, time("REV"));

    // A middle or maiden name may be missing from the name that is shown.
    let text = if names.iter().all(|name| full_name.contains(name)) { String::new() } else { spelled_out + "\n" };
    fields.set(Field::FullName, full_name);
    Reading { kind: Kind::Contact, fields, text, ..Reading::default() }
}

fn joined<'a>(pieces: impl IntoIterator<Item = &'a String>, separator: &str) -> String {
    pieces.into_iter().filter(|piece| !piece.is_empty()).map(String::as_str).collect::<Vec<_>>().join(separator)
}
