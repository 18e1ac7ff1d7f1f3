//! Recognising what another archiving product left in an item's place.

use std::cell::LazyCell;

use crate::config::{StubRule, Stubs};
use crate::formats::outlook::mapi::keys;
use crate::formats::{self, Context, Format, mime, outlook};
use crate::model::{Field, Fields, Problem, ProblemCode};

/// The problem that marks an item as a stub, if it is one.
pub fn stub_problem(stubs: &Stubs, format: Format, bytes: &[u8], fields: &Fields) -> Option<Problem> {
    let class = fields.text(Field::MessageType);
    // Only a rule that needs them pays for these.
    let headers = LazyCell::new(|| header_names(format, bytes));
    let body = LazyCell::new(|| formats::body(format, bytes, &Context::default()).unwrap_or_default());
    let matches = |rule: &&StubRule| {
        class.is_some_and(|class| rule.covers_class(class))
            || rule.headers.iter().any(|name| headers.iter().any(|own| own.eq_ignore_ascii_case(name)))
            || rule
                .body
                .as_ref()
                .is_some_and(|marks| body.html.iter().chain([&body.text]).any(|own| marks.is_match(own)))
    };
    let rule = stubs.rules.iter().find(matches)?;
    Some(Problem::new(ProblemCode::Stub, format!("it is a stub of {}", rule.product)))
}

fn header_names(format: Format, bytes: &[u8]) -> Vec<String> {
    let stored =
        (format == Format::Msg).then(|| outlook::parse_msg(bytes).ok()?.properties.ascii(&keys::TRANSPORT_HEADERS));
    let text = stored.as_ref().map_or(bytes, |stored| stored.as_deref().unwrap_or_default().as_bytes());
    mime::header_names(text)
}
