//! Proving who we are to EWS: Basic, NTLM or a token.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use base64_simd::STANDARD;

use crate::config::{EwsSignIn, Secret, host_of};
use crate::model::{Cause, Failure};
use crate::source::server::net::http::{Connection, Request, Response};
use crate::source::server::net::{Dialer, Fault, Guard, Reusable, Revealed, Tokens, ntlm};

pub enum SignIn {
    Password(Account),
    Bearer(Tokens),
}

pub struct Account {
    username: String,
    secret: Secret,
    is_ntlm: bool,
    dialer: Arc<Dialer>,
    password: OnceLock<Result<Revealed, Failure>>,
    guard: Guard,
    /// Once the password has worked, a refusal may be throttling. This many more are taken as that.
    doubts: AtomicUsize,
}

impl SignIn {
    pub fn new(settings: EwsSignIn, dialer: Arc<Dialer>) -> SignIn {
        let is_ntlm = matches!(settings, EwsSignIn::Ntlm { .. });
        match settings {
            EwsSignIn::Bearer(bearer) => SignIn::Bearer(Tokens::new(bearer, dialer)),
            EwsSignIn::Basic { username, password: secret } | EwsSignIn::Ntlm { username, password: secret } => {
                let (password, guard, doubts) = Default::default();
                SignIn::Password(Account { username, secret, is_ntlm, dialer, password, guard, doubts })
            }
        }
    }

    pub fn exchange(&self, connection: &mut Connection, request: &Request) -> Result<Response, Fault> {
        match self {
            SignIn::Bearer(tokens) => tokens.exchange(connection, request),
            SignIn::Password(account) => account.exchange(connection, request),
        }
    }
}

impl Account {
    fn exchange(&self, connection: &mut Connection, request: &Request) -> Result<Response, Fault> {
        if connection.is_signed_in {
            let response = connection.exchange(request, None)?;
            connection.is_signed_in = response.status != 401;
            if connection.is_signed_in {
                return Ok(response);
            }
        }
        let password = self.password.get_or_init(|| Revealed::of(&self.secret, "", &self.dialer.stop)).clone()?;
        self.guard.attempt(&self.username, &password, || {
            let authorization = match self.is_ntlm {
                true => self.answer_challenge(connection, request, &password)?,
                false => {
                    format!("Basic {}", STANDARD.encode_to_string(format!("{}:{}", self.username, password.expose())))
                }
            };
            let response = connection.exchange(request, Some(&authorization))?;
            connection.is_signed_in = self.is_ntlm && response.status != 401;
            match response.status {
                401 if self.has_doubt() => return Err(Fault::Throttled(None)),
                401 => return Err(self.refusal(&response).into()),
                200 => self.doubts.store(self.dialer.network.connections, Ordering::Relaxed),
                _ => {}
            }
            Ok(response)
        })
    }

    fn has_doubt(&self) -> bool {
        self.doubts.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    fn answer_challenge(
        &self,
        connection: &mut Connection,
        request: &Request,
        password: &Revealed,
    ) -> Result<String, Fault> {
        let header = |message: Vec<u8>| format!("NTLM {}", STANDARD.encode_to_string(message));
        let response =
            connection.exchange(&Request { body: Some(b""), ..*request }, Some(&header(ntlm::negotiate())))?;
        let mut offers = response.headers("WWW-Authenticate").flat_map(|offers| offers.split(','));
        let Some(challenge) = offers.find_map(|offer| offer.trim().strip_prefix("NTLM ")) else {
            return Err(response.passing_fault().unwrap_or_else(|| self.refusal(&response).into()));
        };
        let client = ntlm::Client {
            username: &self.username,
            password: password.expose(),
            host: host_of(request.url),
            certificate: connection.stream.certificate(),
        };
        let answer = STANDARD.decode_to_vec(challenge).ok().and_then(|challenge| client.authenticate(&challenge));
        let answer = answer.filter(|_| connection.is_reusable());
        answer.map(header).ok_or_else(|| Fault::malformed("its NTLM challenge cannot be answered"))
    }

    fn refusal(&self, response: &Response) -> Failure {
        let ours = if self.is_ntlm { "NTLM" } else { "Basic" };
        let offers = response.headers("WWW-Authenticate").filter_map(|offer| offer.split(' ').next());
        let offers: Vec<_> = offers.collect();
        let why = match () {
            _ if response.status != 401 => format!("{}; check `url`", response.failure(Cause::Refused)),
            _ if !offers.is_empty() && !offers.iter().any(|offer| offer.eq_ignore_ascii_case(ours)) => {
                format!("the server takes {}, but not {ours}", offers.join(" and "))
            }
            _ if self.is_ntlm => {
                "the password is wrong, or a proxy that ends TLS breaks Extended Protection".to_owned()
            }
            _ => "the name or the password is wrong".to_owned(),
        };
        Failure::new(Cause::Refused, format!("signing in as `{}` was refused: {why}", self.username))
    }
}
