//! A record as the index takes it.

use tantivy::schema::{self, OwnedValue};

use super::schema::{Mark, SCHEMA, Slot, mark};
use crate::model::{Draft, Field, FieldType, Links, Party, Role, Value};

/// It is made on one thread and dropped on another, where each allocation costs a cache miss, so it has few.
pub struct Document {
    /// The short texts one after another, and the slot and end of each.
    phrases: String,
    ends: Vec<(Slot, usize)>,
    text: String,
    pub(super) marks: Vec<u64>,
    columns: Vec<(schema::Field, OwnedValue)>,
}

impl Document {
    /// All but the numbers, which are known only at the commit.
    pub fn new(mailbox: i64, draft: &mut Draft) -> Document {
        let schema = &*SCHEMA;
        let (mut phrases, mut ends, mut columns) =
            (String::with_capacity(384), Vec::with_capacity(16), Vec::with_capacity(10));
        let mut add_phrase = |slot: Option<Slot>, text: &str| {
            if let Some(slot) = slot.filter(|_| !text.is_empty()) {
                phrases.push_str(text);
                ends.push((slot, phrases.len()));
            }
        };
        let mut marks = Vec::with_capacity(40);
        marks.extend([Mark::Mailbox(mailbox), Mark::Kind(draft.kind.into()), Mark::Type(&draft.file_type)]);
        marks.extend(draft.path.is_empty().then_some(Mark::IsItem));
        marks.extend(draft.problems.iter().map(|problem| Mark::Problem(problem.code.into())));
        let is_unreadable = draft.problems.iter().any(|problem| problem.code.hides_text());
        columns.extend(is_unreadable.then(|| (schema.unreadable, 1_i64.into())));
        columns.extend(draft.fields.time(Field::DocDate).is_none().then(|| (schema.undated, 1_i64.into())));

        let subject = draft.fields.text(Field::MailSubject).unwrap_or_default();
        for (field, value) in draft.fields.stored() {
            let number = match value {
                Value::Text(list) if field.field_type() == FieldType::Id => {
                    marks.extend(
                        list.split("; ").map(|text| Mark::Identifier(*field, text)).chain([Mark::Has(*field as u8)]),
                    );
                    continue;
                }
                Value::Text(topic) if *field == Field::ConversationTopic && subject.ends_with(topic) => continue,
                Value::Text(text) => {
                    add_phrase(Slot::of(*field), text);
                    continue;
                }
                Value::Time(time) => time.unix(),
                Value::Number(number) => *number,
                Value::Flag(flag) => i64::from(*flag),
            };
            columns.extend(schema.column(*field).map(|own| (own, number.into())));
        }
        marks
            .extend(Links::of(&draft.fields).conversation().map(|own| Mark::Identifier(Field::ConversationIndex, own)));
        for party in &draft.fields.parties {
            let [_, name, stored, smtp] = party.role.fields();
            for (field, text) in [(name, &party.name), (stored, &party.alias), (smtp, &party.smtp)] {
                add_phrase(Slot::of(field), text);
            }
            marks.extend((!party.smtp.is_empty()).then_some(Mark::Address(party.role, &party.smtp)));
        }
        add_phrase(Some(Slot::NAME), draft.name.as_deref().unwrap_or_default());
        marks.extend(ends.iter().map(|(slot, _)| Mark::Has(slot.0)));
        columns.extend(
            draft.fields.parties_in(Role::From).next().map(|sender| (schema.sender, sender_key(sender).into())),
        );
        columns.push((schema.size, draft.size.into()));
        let marks = marks.iter().map(|own| mark(*own)).collect();
        Document { phrases, ends, marks, columns, text: std::mem::take(&mut draft.text) }
    }

    /// About the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + self.phrases.len() + 1024
    }

    /// Each text whose words are indexed, with its slot.
    pub(super) fn texts(&self) -> impl Iterator<Item = (Slot, &str)> {
        let cut = |start: &mut usize, &(slot, end)| Some((slot, &self.phrases[std::mem::replace(start, end)..end]));
        self.ends.iter().scan(0, cut).chain([(Slot::TEXT, self.text.as_str())])
    }

    pub(super) fn numbered(mut self, number: u64, item: u64) -> Document {
        self.columns.extend([(SCHEMA.number, number.into()), (SCHEMA.item, item.into())]);
        self
    }
}

fn sender_key(sender: &Party) -> String {
    let brief = |text: &str| text[..text.floor_char_boundary(254)].replace('\t', " ");
    [brief(sender.display_name()), brief(&sender.smtp).to_lowercase()].join("\t")
}

type Borrow = for<'a> fn(&'a (schema::Field, OwnedValue)) -> (schema::Field, &'a OwnedValue);

/// tantivy takes only the columns.
impl tantivy::Document for Document {
    type Value<'a> = &'a OwnedValue;
    type FieldsValuesIter<'a> = std::iter::Map<std::slice::Iter<'a, (schema::Field, OwnedValue)>, Borrow>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        self.columns.iter().map(|(field, value)| (*field, value))
    }
}
