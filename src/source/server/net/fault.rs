//! A failed request, and whether to send it again.

use std::fmt::Display;
use std::io;
use std::time::Duration;

use crate::model::{Cause, Failure};

#[derive(Debug, Clone)]
pub enum Fault {
    Passing(Failure),
    /// The server wants no requests for a while, and perhaps says how long.
    Throttled(Option<Duration>),
    Lasting(Failure),
}

impl Fault {
    /// Proxies and busy servers garble answers, so another try is worth it.
    pub fn malformed(what: impl Display) -> Fault {
        Fault::Passing(Failure::new(Cause::Undelivered, format!("the server's answer is malformed: {what}")))
    }

    pub fn stopped() -> Fault {
        Failure::new(Cause::Cancelled, "the run was stopped").into()
    }

    /// Puts what was being done before the message.
    pub fn during(self, action: impl Display) -> Fault {
        let worded = |failure: Failure| Failure::new(failure.cause, format!("{action}: {failure}"));
        match self {
            Fault::Passing(failure) => Fault::Passing(worded(failure)),
            Fault::Lasting(failure) => Fault::Lasting(worded(failure)),
            throttled => throttled,
        }
    }

    pub fn into_failure(self) -> Failure {
        match self {
            Fault::Passing(failure) | Fault::Lasting(failure) => failure,
            Fault::Throttled(_) => Failure::new(Cause::Unreachable, "the server keeps throttling requests"),
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        Fault::Lasting(failure)
    }
}

/// A failure for good, with Exchange's code for it if it was Exchange that said no.
#[derive(Debug, Clone)]
pub struct Rejection {
    pub code: Option<String>,
    pub failure: Failure,
}

impl Rejection {
    pub fn is_any(&self, codes: &[&str]) -> bool {
        self.code.as_ref().is_some_and(|own| codes.iter().any(|code| code.eq_ignore_ascii_case(own)))
    }
}

impl From<Failure> for Rejection {
    fn from(failure: Failure) -> Rejection {
        Rejection { code: None, failure }
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Failure {
        rejection.failure
    }
}

/// What a socket gives once the run is stopping.
#[derive(Debug, thiserror::Error)]
#[error("the run was stopped")]
pub(super) struct Stopped;

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        let unreachable = |message: String| Failure::new(Cause::Unreachable, message);
        match error.get_ref() {
            Some(inner) if inner.is::<Stopped>() => Fault::stopped(),
            Some(inner) if let Some(rustls::Error::InvalidCertificate(why)) = inner.downcast_ref() => {
                unreachable(format!("its certificate is not trusted ({why}); name a private CA with `ca_file`")).into()
            }
            _ if error.kind() == io::ErrorKind::UnexpectedEof => {
                Fault::Passing(unreachable("the connection was cut before the answer was complete".into()))
            }
            _ => Fault::Passing(unreachable(error.to_string())),
        }
    }
}
