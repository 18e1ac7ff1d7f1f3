//! A record as the index takes it.

use std::any::Any;
use std::sync::Arc;

use tantivy::schema::{self, OwnedValue};

use super::schema::{Mark, SCHEMA, mark};
use crate::model::{Draft, Field, FieldType, Role, Value};

/// Whatever should live until a document's text has left memory, such as a share of a budget.
pub type Hold = Arc<dyn Any + Send + Sync>;

pub struct Document {
    values: Vec<(schema::Field, OwnedValue)>,
    _hold: Option<Hold>,
}

impl Document {
    /// All but the numbers, which are known only at the commit.
    pub fn new(mailbox: i64, draft: &mut Draft, hold: Option<Hold>) -> Document {
        let schema = &*SCHEMA;
        let mut values: Vec<(schema::Field, OwnedValue)> = Vec::with_capacity(40);
        let mut marks = vec![Mark::Mailbox(mailbox), Mark::Kind(draft.kind.into()), Mark::Type(&draft.file_type)];
        marks.extend(draft.path.is_empty().then_some(Mark::IsItem));
        marks.extend(draft.problems.iter().map(|problem| Mark::Problem(problem.code.into())));

        let subject = draft.fields.text(Field::MailSubject).unwrap_or_default();
        for (field, value) in draft.fields.stored() {
            let value = match value {
                Value::Text(list) if field.field_type() == FieldType::Id => {
                    marks
                        .extend(list.split("; ").map(|text| Mark::Identifier(*field, text)).chain([Mark::Has(*field)]));
                    continue;
                }
                Value::Text(topic) if *field == Field::ConversationTopic && subject.ends_with(topic) => continue,
                Value::Text(text) => text.as_str().into(),
                Value::Time(time) => time.unix().into(),
                Value::Number(number) => (*number).into(),
                Value::Flag(flag) => i64::from(*flag).into(),
            };
            let is_text = matches!(field.field_type(), FieldType::Prose | FieldType::Label);
            // A value of the wrong type would stop the whole index.
            if is_text == matches!(value, OwnedValue::Str(_)) {
                values.extend(schema.own(*field).map(|own| (own, value)));
            }
        }
        for party in &draft.fields.parties {
            let [_, name, stored, smtp] = party.role.fields();
            for (field, text) in [(name, &party.name), (stored, &party.alias), (smtp, &party.smtp)] {
                values.extend(schema.own(field).filter(|_| !text.is_empty()).map(|own| (own, text.as_str().into())));
            }
            marks.extend((!party.smtp.is_empty()).then_some(Mark::Address(party.role, &party.smtp)));
        }
        if let Some(sender) = draft.fields.parties_in(Role::From).next() {
            let brief = |text: &str| text[..text.floor_char_boundary(254)].replace('\t', " ");
            let key = format!("{}\t{}", brief(sender.display_name()), brief(&sender.smtp).to_lowercase());
            values.push((schema.sender, key.into()));
        }
        values.extend(marks.into_iter().map(|own| (schema.marks, mark(own).into())));
        values.extend(draft.name.as_deref().map(|name| (schema.name, name.into())));
        values.push((schema.size, draft.size.into()));
        values.push((schema.text, std::mem::take(&mut draft.text).into()));
        Document { values, _hold: hold }
    }

    pub(super) fn numbered(mut self, number: u64, item: u64) -> Document {
        self.values.extend([(SCHEMA.number, number.into()), (SCHEMA.item, item.into())]);
        self
    }
}

type Borrow = for<'a> fn(&'a (schema::Field, OwnedValue)) -> (schema::Field, &'a OwnedValue);

impl tantivy::Document for Document {
    type Value<'a> = &'a OwnedValue;
    type FieldsValuesIter<'a> = std::iter::Map<std::slice::Iter<'a, (schema::Field, OwnedValue)>, Borrow>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        self.values.iter().map(|(field, value)| (*field, value))
    }
}
