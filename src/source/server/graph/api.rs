//! Requests to Graph. They are all GET, and go only to the configured origin.

use std::collections::HashSet;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use url::Url;

use crate::model::{Cause, Failure};
use crate::source::server::net::http::{Connection, Request, Response, SMALL_ANSWER};
use crate::source::server::net::{Dialer, Fault, Patience, Pool, Rejection, Tokens};

const HEADERS: [(&str, &str); 1] = [("Prefer", "odata.maxpagesize=500, IdType=\"ImmutableId\"")];
const MOST_REDIRECTS: usize = 5;
/// Pages may be empty or repeat items, but a listing that brings nothing new for this long will not end.
const MOST_BARREN_PAGES: usize = 1000;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b':').remove(b'@');

/// They come with the status 500, but are about the item and do not pass.
pub const ITEM_FAULTS: &[&str] = &[
    "ErrorMimeContentConversionFailed",
    "ErrorContentConversionFailed",
    "ErrorCorruptData",
    "ErrorInvalidRecipients",
    "ErrorCannotOpenFileAttachment",
];

/// Text as one segment of a path, or as a value in a query.
pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// A property's text, or nothing.
pub fn text<'a>(object: &'a Value, property: &str) -> &'a str {
    object[property].as_str().unwrap_or_default()
}

/// A property without which the answer is of no use.
pub fn required<'a>(object: &'a Value, property: &str) -> Result<&'a str, Failure> {
    object[property].as_str().ok_or_else(|| Fault::malformed(format_args!("`{property}` is missing")).into_failure())
}

/// Graph's limits are for each mailbox, so each has one of these.
pub struct Api {
    root: Url,
    tokens: Arc<Tokens>,
    dialer: Arc<Dialer>,
    pool: Pool<Connection>,
    patience: Patience,
}

impl Api {
    pub fn new(root: Url, tokens: Arc<Tokens>, dialer: Arc<Dialer>) -> Api {
        Api { root, tokens, pool: Pool::new(dialer.network.connections), patience: dialer.patience(), dialer }
    }

    pub fn connections(&self) -> usize {
        self.dialer.network.connections
    }

    pub fn sign_in(&self) -> Result<(), Failure> {
        self.patience.run(|| self.tokens.get()).map(drop)
    }

    /// An item's or an attachment's content.
    pub fn bytes(&self, link: &str, limit: u64) -> Result<Vec<u8>, Rejection> {
        self.get(link, limit, |response| Ok(response.body))
    }

    /// A message as MIME.
    pub fn mime(&self, link: &str, limit: u64) -> Result<Vec<u8>, Rejection> {
        self.get(link, limit, |response| match response.header("Content-Type") {
            Some(kind) if kind.contains("html") || kind.contains("json") => Err(Fault::malformed("it is no message")),
            _ => Ok(response.body),
        })
    }

    pub fn object(&self, link: &str) -> Result<Value, Rejection> {
        self.object_and_bytes(link).map(|(object, _)| object)
    }

    pub fn object_and_bytes(&self, link: &str) -> Result<(Value, Vec<u8>), Rejection> {
        self.get(link, SMALL_ANSWER, |response| match serde_json::from_slice(&response.body) {
            Ok(object @ Value::Object(_)) => Ok((object, response.body)),
            _ => Err(Fault::malformed("it is no JSON object")),
        })
    }

    /// Visits each entry of a list, page after page. Returns the last page's delta link.
    pub fn each(
        &self,
        link: &str,
        mut visit: impl FnMut(Value) -> Result<(), Failure>,
    ) -> Result<Option<String>, Rejection> {
        let (mut link, mut links, mut ids, mut barren) = (link.to_owned(), HashSet::new(), HashSet::new(), 0);
        while barren < MOST_BARREN_PAGES && links.insert(link.clone()) {
            let mut page = self.object(&link)?;
            let Value::Array(entries) = page["value"].take() else {
                return Err(Fault::malformed("a list has no `value`").into_failure().into());
            };
            let before = ids.len();
            for entry in entries {
                ids.insert(required(&entry, "id")?.to_owned());
                visit(entry)?;
            }
            barren = if ids.len() > before { 0 } else { barren + 1 };
            match page["@odata.nextLink"].as_str() {
                Some(next) => link = next.to_owned(),
                None => return Ok(page["@odata.deltaLink"].as_str().map(str::to_owned)),
            }
        }
        Err(Fault::malformed("a list does not end").into_failure().into())
    }

    pub fn all(&self, link: &str) -> Result<Vec<Value>, Rejection> {
        let mut entries = Vec::new();
        self.each(link, |entry| {
            entries.push(entry);
            Ok(())
        })?;
        Ok(entries)
    }

    fn get<T>(&self, link: &str, limit: u64, read: impl Fn(Response) -> Result<T, Fault>) -> Result<T, Rejection> {
        self.patience.run(|| {
            let mut url = self.own_url(&self.root, link)?;
            for _ in 0..=MOST_REDIRECTS {
                let request = Request { url: &url, headers: &HEADERS, body: None, limit: limit.max(1 << 16) };
                let connect = || Connection::open(&self.dialer, &url);
                let response = self.pool.with(connect, |connection| self.tokens.exchange(connection, &request))?;
                match (response.status, response.header("Location")) {
                    (200, _) => return read(response).map(Ok),
                    (301 | 302 | 307 | 308, Some(location)) => url = self.own_url(&url, location)?,
                    _ => return rejection(&response).map(Err),
                }
            }
            Err(Failure::new(Cause::Undelivered, "the server redirects without end").into())
        })?
    }

    fn own_url(&self, base: &Url, link: &str) -> Result<Url, Failure> {
        base.join(link).ok().filter(|url| url.origin() == self.root.origin()).ok_or_else(|| {
            Failure::new(Cause::Undelivered, "the server points to another host, which is never given the token")
        })
    }
}

fn rejection(response: &Response) -> Result<Rejection, Fault> {
    if let Some(fault) = response.passing_fault() {
        return Err(fault);
    }
    let answer: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let error = &answer["error"];
    let cause = match response.status {
        401 | 403 => Cause::Refused,
        404 => Cause::Missing,
        _ => Cause::Undelivered,
    };
    let mut rejection = Rejection { code: Some(text(error, "code").to_owned()), failure: response.failure(cause) };
    let said = [text(error, "code"), text(error, "message")].into_iter().filter(|text| !text.is_empty());
    let request = response.header("request-id").map(|id| format!(" (request {id})"));
    rejection.failure.message.extend(said.flat_map(|text| [": ", text]).chain(request.as_deref()));
    if response.status >= 500 && !rejection.is_any(ITEM_FAULTS) {
        return Err(Fault::Passing(rejection.failure));
    }
    Ok(rejection)
}

/// Names the permission, if it was the lack of one.
pub fn needs(permission: &str) -> impl Fn(Rejection) -> Failure {
    move |Rejection { code, failure }| match failure.cause {
        Cause::Refused if code.is_some() => {
            Failure::new(Cause::Refused, format!("the app needs the permission {permission}; {failure}"))
        }
        _ => failure,
    }
}
