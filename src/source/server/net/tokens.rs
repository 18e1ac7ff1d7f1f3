//! OAuth access tokens: asked for with an app's secret or certificate, and renewed in time.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{RSA_PSS_SHA256, RsaKeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::form_urlencoded::Serializer;

use super::http::{Connection, Request, Response, SMALL_ANSWER};
use super::{Dialer, Fault, Guard, Reusable, Revealed, lock};
use crate::config::{App, Bearer, Proof};
use crate::model::{Cause, Failure, Time};

const USUAL_LIFE: Duration = Duration::from_secs(3600);

pub struct Tokens {
    bearer: Bearer,
    dialer: Arc<Dialer>,
    guard: Guard,
    /// The token, and when to renew it.
    current: Mutex<Option<(Revealed, Instant)>>,
}

impl Tokens {
    pub fn new(bearer: Bearer, dialer: Arc<Dialer>) -> Tokens {
        Tokens { bearer, dialer, guard: Guard::default(), current: Mutex::default() }
    }

    pub fn get(&self) -> Result<Revealed, Fault> {
        let mut current = lock(&self.current);
        if let Some((token, _)) = current.as_ref().filter(|(_, renewal)| Instant::now() < *renewal) {
            return Ok(token.clone());
        }
        let (token, life) = match &self.bearer {
            Bearer::Given(secret) => (Revealed::of(secret, "", &self.dialer.stop)?, USUAL_LIFE),
            Bearer::App(app) => self.ask(app)?,
        };
        *current = Some((token.clone(), Instant::now() + life.mul_f64(0.9)));
        Ok(token)
    }

    /// Sends a request with the token, and once more with a new one if the server no longer takes that.
    pub fn exchange(&self, connection: &mut Connection, request: &Request) -> Result<Response, Fault> {
        let mut send = |token: &Revealed| {
            if !connection.is_reusable() {
                *connection = Connection::open(&self.dialer, request.url)?;
            }
            connection.exchange(request, Some(&format!("Bearer {}", token.expose())))
        };
        let token = self.get()?;
        let response = send(&token)?;
        if response.status != 401 {
            return Ok(response);
        }
        lock(&self.current).take_if(|(current, _)| *current == token);
        send(&self.get()?)
    }

    fn ask(&self, app: &App) -> Result<(Revealed, Duration), Fault> {
        let (Proof::Secret(secret) | Proof::Certificate { private_key: secret, .. }) = &app.proof;
        let secret = Revealed::of(secret, "", &self.dialer.stop)?;
        let mut form = Serializer::new(String::new());
        form.extend_pairs([("grant_type", "client_credentials"), ("client_id", &app.client_id), ("scope", &app.scope)]);
        match &app.proof {
            Proof::Secret(_) => form.append_pair("client_secret", secret.expose()),
            Proof::Certificate { certificate, .. } => form
                .append_pair("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
                .append_pair("client_assertion", &assertion(app, certificate, &secret)?),
        };
        let body = form.finish();
        let headers = [("Content-Type", "application/x-www-form-urlencoded")];
        let request =
            Request { url: &app.token_url, headers: &headers, body: Some(body.as_bytes()), limit: SMALL_ANSWER };
        self.guard.attempt(&app.client_id, &secret, || {
            read_token(&Connection::open(&self.dialer, &app.token_url)?.exchange(&request, None)?, &secret)
        })
    }
}

fn read_token(response: &Response, secret: &Revealed) -> Result<(Revealed, Duration), Fault> {
    if let Some(fault) = response.passing_fault() {
        return Err(fault);
    }
    let answer: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    if let Some(token) = answer["access_token"].as_str() {
        let life = answer["expires_in"].as_u64().map_or(USUAL_LIFE, Duration::from_secs);
        return Ok((Revealed(token.to_owned()), life.min(24 * USUAL_LIFE)));
    }
    if !(400..500).contains(&response.status) {
        return Err(Fault::malformed("it holds no token"));
    }
    let why = match answer["error_codes"][0].as_u64() {
        Some(7_000_215) => "the app's secret is wrong (AADSTS7000215)".to_owned(),
        Some(7_000_222) => "the app's secret has expired (AADSTS7000222)".to_owned(),
        Some(700_016) => "the tenant has no app with this `client_id` (AADSTS700016)".to_owned(),
        Some(90_002) => "there is no such `tenant` (AADSTS90002)".to_owned(),
        _ => match answer["error_description"].as_str().and_then(|text| text.lines().next()) {
            Some(description) => secret.hide_in(description),
            None => response.failure(Cause::Refused).message,
        },
    };
    Err(Failure::new(Cause::Refused, format!("the sign-in was refused: {why}")).into())
}

/// A JWT that proves that we hold the certificate's key.
fn assertion(app: &App, certificate: &Path, private_key: &Revealed) -> Result<String, Failure> {
    let unusable = |message: String| Failure::new(Cause::Refused, message);
    let der = CertificateDer::from_pem_file(certificate)
        .map_err(|_| unusable(format!("{} holds no certificate in PEM form", certificate.display())))?;
    let key = match PrivateKeyDer::from_pem_slice(private_key.expose().as_bytes()) {
        Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
        Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
        _ => None,
    };
    let key =
        key.ok_or_else(|| unusable("`private_key` is no unencrypted RSA key of 2048 to 4096 bits in PEM form".into()))?;
    let unsigned = |_| unusable("the assertion could not be signed".into());

    let encode = |bytes: &[u8]| base64_simd::URL_SAFE_NO_PAD.encode_to_string(bytes);
    let (random, mut id, now) = (SystemRandom::new(), [0; 16], Time::now().unix());
    random.fill(&mut id).map_err(unsigned)?;
    let header = json!({"alg": "PS256", "typ": "JWT", "x5t#S256": encode(&Sha256::digest(&der))});
    let claims = json!({
        "aud": app.token_url.as_str(), "iss": app.client_id, "sub": app.client_id, "jti": hex::encode(id),
        "nbf": now - 60, "iat": now, "exp": now + 480,
    });
    let text = format!("{}.{}", encode(header.to_string().as_bytes()), encode(claims.to_string().as_bytes()));
    let mut signature = vec![0; key.public().modulus_len()];
    key.sign(&RSA_PSS_SHA256, &random, text.as_bytes(), &mut signature).map_err(unsigned)?;
    Ok(format!("{text}.{}", encode(&signature)))
}
