//! Sending an operation, and telling its answer's successes from its many forms of failure.

use std::sync::Arc;
use std::time::Duration;

use super::Endpoint;
use super::operation::Operation;
use super::xml::Element;
use crate::model::{Cause, Failure};
use crate::source::server::net::http::{Connection, Request, Response, SMALL_ANSWER};
use crate::source::server::net::{Fault, Patience, Pool, Rejection};

const THROTTLING: [&str; 2] = ["ErrorServerBusy", "ErrorExceededConnectionCount"];
const PASSING: [&str; 7] = [
    "ErrorInternalServerError",
    "ErrorInternalServerTransientError",
    "ErrorTimeoutExpired",
    "ErrorTooManyObjectsOpened",
    "ErrorConnectionFailed",
    "ErrorMailboxStoreUnavailable",
    "ErrorMailboxMoveInProgress",
];

/// Codes whose cause is plain. Exchange's own text is in the mailbox's language.
const EXPLAINED: [(&str, Cause, &str); 10] = [
    ("ErrorNonExistentMailbox", Cause::Missing, "Exchange has no such mailbox"),
    ("ErrorItemNotFound", Cause::Missing, "it is gone, or may not be read"),
    ("ErrorFolderNotFound", Cause::Missing, "the folder is gone, or may not be read"),
    ("ErrorNameResolutionNoResults", Cause::Missing, "Exchange has no such group, or hides it"),
    ("ErrorNameResolutionNoMailbox", Cause::Refused, "the account needs a mailbox of its own to read groups"),
    ("ErrorNonPrimarySmtpAddress", Cause::Missing, "delegate access takes the mailbox's primary address"),
    ("ErrorImpersonationDenied", Cause::Refused, "the account needs the role ApplicationImpersonation"),
    (
        "ErrorImpersonateUserDenied",
        Cause::Refused,
        "the account needs the role ApplicationImpersonation for this mailbox",
    ),
    ("ErrorAccessDenied", Cause::Refused, "the account may not read it"),
    ("ErrorInvalidServerVersion", Cause::Unsupported, "the server is older than Exchange 2013 SP1"),
];

/// Requests for one mailbox, or for none.
pub struct Api {
    pub endpoint: Arc<Endpoint>,
    pub mailbox: Option<String>,
    largest_answer: u64,
    pool: Pool<Connection>,
    patience: Patience,
}

pub struct Answer {
    pub xml: String,
    /// One for each thing that was asked for, in that order: a failed one does not say which it is.
    pub parts: Vec<Result<Element, Rejection>>,
}

impl Api {
    pub fn new(endpoint: Arc<Endpoint>, mailbox: Option<&str>, largest_item: u64) -> Api {
        let (pool, patience) = (Pool::new(endpoint.dialer.network.connections), endpoint.dialer.patience());
        // Content comes as base64.
        let largest_answer = (largest_item / 3).saturating_mul(4).saturating_add(SMALL_ANSWER);
        Api { endpoint, mailbox: mailbox.map(str::to_owned), largest_answer, pool, patience }
    }

    /// For an operation that asks for one thing.
    pub fn one(&self, operation: Operation) -> Result<Element, Rejection> {
        self.call(operation)?.parts.remove(0)
    }

    pub fn call(&self, operation: Operation) -> Result<Answer, Rejection> {
        let Endpoint { url, sign_in, dialer, impersonates } = &*self.endpoint;
        let body = operation.envelope(self.mailbox.as_deref().filter(|_| *impersonates));
        let mut headers = vec![("Content-Type", "text/xml; charset=utf-8")];
        headers.extend(self.mailbox.as_deref().map(|address| ("X-AnchorMailbox", address)));
        let request = Request { url, headers: &headers, body: Some(body.as_bytes()), limit: self.largest_answer };
        self.patience.run(|| {
            let connect = || Connection::open(dialer, url);
            read(self.pool.with(connect, |connection| sign_in.exchange(connection, &request))?, operation.parts())
        })?
    }
}

fn read(response: Response, expected: usize) -> Result<Result<Answer, Rejection>, Fault> {
    match response.status {
        200 | 500 => {}
        // Its queue is full.
        503 => {
            return Err(response
                .passing_fault()
                .filter(|own| matches!(own, Fault::Throttled(_)))
                .unwrap_or(Fault::Throttled(None)));
        }
        302 => return Err(Fault::Passing(response.failure(Cause::Undelivered))),
        401 | 403 => return Err(response.failure(Cause::Refused).into()),
        _ => return Err(response.passing_fault().unwrap_or_else(|| response.failure(Cause::Unreachable).into())),
    }
    let xml = String::from_utf8(response.body).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
    let xml = xml.strip_prefix('\u{FEFF}').map(str::to_owned).unwrap_or(xml);
    let body = Element::parse(&xml).and_then(|envelope| envelope.children.into_iter().find(|own| own.name == "Body"));
    let mut content = body.and_then(|mut body| body.children.pop()).ok_or_else(|| Fault::malformed("it is no SOAP"))?;
    if content.name == "Fault" {
        let code = content.text_at("faultcode").rsplit(':').next().unwrap_or_default();
        let code = content.at("detail/ResponseCode").map_or(code, |own| &own.text);
        return rejection(&content, code, content.text_at("faultstring")).map(Err);
    }
    let messages = match content.children.iter().position(|own| own.name == "ResponseMessages") {
        Some(at) => content.children.swap_remove(at).children,
        None => vec![content],
    };
    let part = |message: Element| match message.attribute("ResponseClass") {
        Some("Success") => Ok(Ok(message)),
        Some(_) => rejection(&message, message.text_at("ResponseCode"), message.text_at("MessageText")).map(Err),
        None => Err(Fault::malformed("it says neither success nor error")),
    };
    let parts = messages.into_iter().map(part).collect::<Result<Vec<_>, _>>()?;
    match &parts[..] {
        _ if parts.len() == expected => Ok(Ok(Answer { xml, parts })),
        [Err(whole)] => Ok(Err(whole.clone())),
        _ => Err(Fault::malformed(format_args!("it has {} parts for {expected} requests", parts.len()))),
    }
}

fn rejection(element: &Element, code: &str, said: &str) -> Result<Rejection, Fault> {
    let inner = element.named("InnerErrorResponseCode").map_or(code, |own| &own.text);
    if THROTTLING.contains(&code) || THROTTLING.contains(&inner) {
        let wait = element.named("BackOffMilliseconds").and_then(|own| own.text.parse().ok());
        return Err(Fault::Throttled(wait.map(Duration::from_millis)));
    }
    let (cause, why) =
        EXPLAINED.iter().find(|own| own.0 == code).map_or((Cause::Undelivered, said), |own| (own.1, own.2));
    let failure = Failure::new(cause, format!("{code}: {why}"));
    if PASSING.contains(&code) {
        Err(Fault::Passing(failure))
    } else {
        Ok(Rejection { code: Some(code.to_owned()), failure })
    }
}
