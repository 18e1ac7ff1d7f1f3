//! References to secrets. The settings never hold a secret itself.

use std::fmt;
use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Secret {
    Env(String),
    File(PathBuf),
    Command(Vec<String>),
}

impl<'de> Deserialize<'de> for Secret {
    /// By hand, since a derived error would quote a password that was written in place.
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Secret, D::Error> {
        let value = toml::Value::deserialize(input)?;
        let only = value.as_table().filter(|table| table.len() == 1).and_then(|table| table.iter().next());
        let secret = only.and_then(|(way, value)| match way.as_str() {
            "env" => Some(Secret::Env(value.as_str().filter(|name| !name.is_empty())?.to_owned())),
            "file" => Some(PathBuf::from(value.as_str()?)).filter(|path| path.is_absolute()).map(Secret::File),
            "command" => value.clone().try_into().ok().filter(|words: &Vec<_>| !words.is_empty()).map(Secret::Command),
            _ => None,
        });
        secret.ok_or_else(|| {
            D::Error::custom(
                "a secret is never written here; refer to it with { env = \"NAME\" }, { file = \"/absolute/path\" } \
                 or { command = [\"program\", \"argument\"] }",
            )
        })
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Secret::Env(name) => write!(out, "the environment variable {name}"),
            Secret::File(path) => write!(out, "the file {}", path.display()),
            Secret::Command(words) => write!(out, "the command `{}`", words[0]),
        }
    }
}
