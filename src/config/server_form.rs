//! A server's settings as people type them, on the command line or in a form: `password` = `env:IMAP_PASSWORD`.

use anyhow::{Context, Result, bail};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

use super::{KeyType, ServerKey, edit};

/// What stands before a group's name in a key.
pub const GROUP_PREFIX: &str = "groups.";

/// The keys that a server has, with their values.
pub fn server_form(document: &DocumentMut, name: &str) -> Option<Vec<(String, String)>> {
    let server = document.get("servers")?.get(name)?.as_table_like()?;
    let own = server.iter().filter(|(key, _)| *key != "groups").map(|(key, item)| (key.to_owned(), shown(item)));
    let groups = server.get("groups").and_then(Item::as_table_like).into_iter().flat_map(|groups| groups.iter());
    Some(own.chain(groups.map(|(group, item)| (format!("{GROUP_PREFIX}{group}"), shown(item)))).collect())
}

/// Sets these keys of a server. An empty value removes its key.
pub fn fill_server(document: &mut DocumentMut, name: &str, values: &[(String, String)]) -> Result<()> {
    for (key, text) in values {
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        if let Some(group) = key.strip_prefix(GROUP_PREFIX) {
            let members = |text: &str| Value::from_iter(text.split(',').map(str::trim).filter(|own| !own.is_empty()));
            edit::set(edit::table(document, &["servers", name, "groups"])?, group, text.map(members));
        } else {
            let holds = ServerKey::named(key)?.holds;
            let value = text.map(|text| typed(holds, text)).transpose().with_context(|| format!("`{key}`"))?;
            edit::set(edit::table(document, &["servers", name])?, key, value);
        }
    }
    Ok(())
}

fn typed(holds: KeyType, text: &str) -> Result<Value> {
    let absolute = |path: &str| anyhow::Ok(Value::from(&*std::path::absolute(path)?.to_string_lossy()));
    Ok(match holds {
        KeyType::Text => text.into(),
        KeyType::Path => absolute(text)?,
        KeyType::Number => text.parse::<i64>().ok().context("it must be a whole number")?.into(),
        KeyType::Flag => text.to_lowercase().parse::<bool>().ok().context("it must be true or false")?.into(),
        KeyType::Secret => InlineTable::from_iter([match text.split_once(':') {
            Some(("env", name)) => ("env", name.into()),
            Some(("file", path)) => ("file", absolute(path)?),
            Some(("command", list)) if list.starts_with('[') => {
                ("command", list.parse::<Value>().ok().context("the command's list cannot be read")?)
            }
            Some(("command", words)) => ("command", Value::from_iter(words.split_whitespace())),
            _ => bail!("a secret is never stored; refer to it as env:NAME, file:PATH or command:PROGRAM ARGUMENT"),
        }])
        .into(),
    })
}

fn shown(item: &Item) -> String {
    let words = |list: &Array| list.iter().filter_map(Value::as_str).map(str::to_owned).collect::<Vec<_>>();
    match (item.as_table_like().and_then(|secret| secret.iter().next()), item.as_value()) {
        (Some((way, source)), _) => match source.as_array().map(words) {
            Some(words) if words.iter().any(|word| word.is_empty() || word.contains(char::is_whitespace)) => {
                format!("{way}:{}", Array::from_iter(words))
            }
            Some(words) => format!("{way}:{}", words.join(" ")),
            None => format!("{way}:{}", shown(source)),
        },
        (_, Some(Value::String(text))) => text.value().clone(),
        (_, Some(Value::Array(list))) => words(list).join(", "),
        (_, other) => other.map(|value| value.clone().decorated("", "").to_string()).unwrap_or_default(),
    }
}
