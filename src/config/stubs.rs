//! The `[stubs]` settings: what marks another archiving product's stub, and how to get its original.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use regex::{RegexSet, RegexSetBuilder};
use serde::Deserialize;

/// Products, and the message classes of their stubs.
const DEFAULT_RULES: [(&str, &str); 5] = [
    ("Enterprise Vault", "*.EnterpriseVault.Shortcut"),
    ("OpenText", "IPM.ixos-archive"),
    ("EAS", "IPM.Note.EAS"),
    ("SourceOne", "IPM.Note.ExShortcut"),
    ("Archive Manager", "IPM.Note.PamMessage"),
];

#[derive(Debug, Clone, Default)]
pub struct Stubs {
    pub rules: Vec<StubRule>,
    /// The DocumentType of a retrieved original.
    pub document_type: String,
    pub command: Vec<String>,
    pub timeout: Duration,
}

/// Any one of its marks makes an item a stub.
#[derive(Debug, Clone)]
pub struct StubRule {
    pub product: String,
    /// In lower case, and with a dot at the end.
    classes: Vec<String>,
    pub headers: Vec<String>,
    pub body: Option<RegexSet>,
}

impl StubRule {
    /// A class covers those that derive from it, and `*` stands for any start.
    pub fn covers_class(&self, class: &str) -> bool {
        let class = class.to_lowercase() + ".";
        self.classes.iter().any(|own| own.strip_prefix('*').map_or(class.starts_with(own), |end| class.contains(end)))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StubsSection {
    document_type: Option<String>,
    command: Vec<String>,
    timeout_seconds: Option<u32>,
    default_rules: Option<bool>,
    rules: Vec<RuleSection>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RuleSection {
    product: String,
    classes: Vec<String>,
    headers: Vec<String>,
    body: Vec<String>,
}

impl StubsSection {
    pub fn checked(self) -> Result<Stubs> {
        let document_type = self.document_type.unwrap_or_else(|| "StubOriginal".to_owned());
        ensure!(!document_type.trim().is_empty(), "`stubs.document_type` is empty, as ordinary mail's is");
        ensure!(self.timeout_seconds != Some(0), "`stubs.timeout_seconds` must be 1 or more");
        let defaults = DEFAULT_RULES.iter().filter(|_| self.default_rules != Some(false)).map(|(product, class)| {
            RuleSection { product: (*product).to_owned(), classes: vec![(*class).to_owned()], ..RuleSection::default() }
        });
        let rules = self.rules.into_iter().chain(defaults).map(RuleSection::checked).collect::<Result<_>>()?;
        let timeout = Duration::from_secs(self.timeout_seconds.unwrap_or(120).into());
        Ok(Stubs { rules, document_type, command: self.command, timeout })
    }
}

impl RuleSection {
    fn checked(self) -> Result<StubRule> {
        let RuleSection { product, classes, headers, body } = self;
        ensure!(!product.is_empty(), "a rule for stubs needs a `product`");
        let mut marks = classes.iter().chain(&headers).chain(&body).peekable();
        let is_sound = marks.peek().is_some() && marks.all(|mark| !mark.trim_matches(['*', ' ']).is_empty());
        ensure!(
            is_sound,
            "the rule for stubs of {product} needs `classes`, `headers` or `body`, and none may be empty"
        );
        let body = (!body.is_empty()).then(|| RegexSetBuilder::new(body).case_insensitive(true).build());
        let body = body.transpose().with_context(|| format!("`body` in the rule for stubs of {product}"))?;
        Ok(StubRule {
            product,
            classes: classes.iter().map(|class| class.to_lowercase() + ".").collect(),
            headers,
            body,
        })
    }
}
