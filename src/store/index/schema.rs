//! The index's fields, derived from the field table.

use std::sync::LazyLock;

use tantivy::schema::{self, FAST, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use crate::model::{Digest, Field, FieldGroup, FieldType, Role};

/// A new name here makes every archive rebuild its index, which a change to `each_word` needs.
const WORDS: &str = "words-1";

pub static SCHEMA: LazyLock<IndexSchema> = LazyLock::new(IndexSchema::new);

pub struct IndexSchema {
    pub schema: Schema,
    pub number: schema::Field,
    pub item: schema::Field,
    pub size: schema::Field,
    /// The sender as `name\taddress`, for sorting and counting.
    pub sender: schema::Field,
    /// Hashes of the values that are matched whole. See `mark`.
    pub marks: schema::Field,
    pub text: schema::Field,
    pub name: schema::Field,
    /// By the field's code: words for text, a column for times, numbers and flags.
    own: Vec<Option<schema::Field>>,
}

impl IndexSchema {
    fn new() -> IndexSchema {
        let indexing = TextFieldIndexing::default().set_tokenizer(WORDS).set_fieldnorms(false);
        let words = TextOptions::default()
            .set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqsAndPositions));
        let mut builder = Schema::builder();
        let mut own = vec![None; 256];
        for &field in Field::ALL {
            let is_combined = Role::ALL.iter().any(|role| role.fields()[0] == field);
            own[field as usize] = match field.field_type() {
                FieldType::Id => None,
                _ if is_combined || field == Field::FolderFileName => None,
                FieldType::Prose | FieldType::Label => Some(builder.add_text_field(field.name(), words.clone())),
                FieldType::Time | FieldType::Number | FieldType::Flag => {
                    Some(builder.add_i64_field(field.name(), FAST))
                }
            };
        }
        IndexSchema {
            number: builder.add_u64_field("number", FAST),
            item: builder.add_u64_field("item", FAST),
            size: builder.add_u64_field("size", FAST),
            sender: builder.add_text_field("sender", FAST),
            marks: builder.add_u64_field("marks", schema::NumericOptions::default().set_indexed()),
            text: builder.add_text_field("text", words.clone()),
            name: builder.add_text_field("name", words),
            own,
            schema: builder.build(),
        }
    }

    pub fn own(&self, field: Field) -> Option<schema::Field> {
        self.own[field as usize]
    }

    /// Where a field's words may be. Words that two fields share are indexed under one only.
    pub fn words_of(&self, field: Field) -> Vec<schema::Field> {
        let fields = match Role::ALL.map(Role::fields).into_iter().find(|fields| fields.contains(&field)) {
            Some([whole, name, stored, smtp]) if field == whole => vec![name, stored, smtp],
            Some([_, _, stored, smtp]) if field == stored => vec![stored, smtp],
            _ if field == Field::ConversationTopic => vec![field, Field::MailSubject],
            _ => vec![field],
        };
        fields.into_iter().filter_map(|field| self.own(field)).collect()
    }

    /// Where a plain word is looked for.
    pub fn everywhere(&self) -> Vec<schema::Field> {
        let is_prose = |field: &&Field| field.field_type() == FieldType::Prose || field.group() == FieldGroup::Address;
        Field::ALL.iter().filter(is_prose).filter_map(|field| self.own(*field)).chain([self.text, self.name]).collect()
    }
}

/// Something about a record that is matched as a whole.
pub enum Mark<'a> {
    Mailbox(i64),
    IsItem,
    Kind(&'a str),
    Type(&'a str),
    Problem(&'a str),
    Address(Role, &'a str),
    Identifier(Field, &'a str),
    /// Only for identifiers; words and columns show by themselves.
    Has(Field),
}

/// Eight bytes of hash make a far smaller dictionary than Message-IDs of any length would.
pub fn mark(mark: Mark) -> u64 {
    let (class, code, text) = match mark {
        Mark::Mailbox(id) => return id as u64,
        Mark::IsItem => return 0,
        Mark::Has(field) => return u64::MAX - field as u64,
        Mark::Kind(name) => (1, 0, name),
        Mark::Type(name) => (2, 0, name),
        Mark::Problem(name) => (3, 0, name),
        Mark::Address(role, address) => (4, role as u8, address),
        Mark::Identifier(field, value) => (5, field as u8, value.trim().trim_matches(['<', '>'])),
    };
    let mut bytes = text.to_lowercase().into_bytes();
    bytes.extend([class, code]);
    Digest::of(&bytes).prefix()
}
