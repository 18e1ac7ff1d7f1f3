//! Access databases: every table's rows, and the database's properties.

use std::io::Cursor;

use jetdb::{CatalogEntry, FileError, ObjectType, PageReader, TableRows, Value};

use super::output::Output;
use crate::model::Field;

pub fn read(bytes: &[u8], out: &mut Output) {
    match read_database(bytes, out) {
        Ok(()) => {}
        Err(FileError::PasswordRequired | FileError::InvalidPassword) => out.locked(),
        Err(error) => out.corrupt(format!("its list of tables cannot be read: {error}")),
    }
}

fn read_database(bytes: &[u8], out: &mut Output) -> Result<(), FileError> {
    let open = |password| PageReader::open_reader_with_password(Cursor::new(bytes.to_vec()), password);
    let mut database = open(None);
    for password in out.context.passwords {
        if matches!(database, Err(FileError::PasswordRequired | FileError::InvalidPassword)) {
            database = open(Some(password));
        }
    }
    let mut database = database?;
    for entry in jetdb::read_catalog(&mut database)? {
        if entry.name == "SummaryInfo" && entry.object_type != ObjectType::Table {
            read_properties(&entry, &database, out);
        } else if entry.object_type == ObjectType::Table
            && !entry.is_system()
            && !entry.name.starts_with("MSys")
            && let Err(error) = read_table(&entry, &mut database, out)
        {
            out.corrupt(format!("the table {} cannot be read: {error}", entry.name));
        }
    }
    Ok(())
}

fn read_properties(entry: &CatalogEntry, database: &PageReader, out: &mut Output) {
    let maps = jetdb::entry_properties(entry, database.text_encoding()).map(|object| object.maps);
    for property in maps.unwrap_or_default().into_iter().flat_map(|map| map.properties) {
        use Field::*;
        let fields = [Title, Subject, Author, Manager, Company, Category, Keywords, Comments];
        if let Some(field) = fields.into_iter().find(|field| field.name() == property.name) {
            out.fields.set(field, shown(property.value));
        }
    }
}

fn read_table(entry: &CatalogEntry, database: &mut PageReader, out: &mut Output) -> Result<(), FileError> {
    out.line(&entry.name);
    let table = jetdb::read_table_def(database, &entry.name, entry.table_page)?;
    table.columns.iter().for_each(|column| out.cell(&column.name));
    let calculated = jetdb::calculated_column_types(database, &table);
    let mut rows = TableRows::new(&table, &calculated);
    while !out.is_spent()
        && let Some(row) = rows.next_row(database)?
    {
        out.end_line();
        row.values.into_iter().for_each(|value| out.cell(&shown(value)));
    }
    if rows.skipped_rows() > 0 {
        out.corrupt(format!("{} rows of the table {} cannot be read", rows.skipped_rows(), entry.name));
    }
    Ok(())
}

fn shown(value: Value) -> String {
    match value {
        Value::Byte(number) => number.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Long(number) => number.to_string(),
        Value::BigInt(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Double(number) => number.to_string(),
        Value::Timestamp(days) => jetdb::timestamp::format_default(days),
        Value::Text(text)
        | Value::Money(text)
        | Value::Numeric(text)
        | Value::Guid(text)
        | Value::DateTimeExtended(text) => text,
        _ => String::new(),
    }
}
