//! The one message that tells of a run.

use std::fs;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::transport::smtp::{SUBMISSION_PORT, SUBMISSIONS_PORT};
use lettre::{Message, SmtpTransport, Transport};

use crate::config::{GdprJob, Notify, Smtp, host_of, is_loopback};
use crate::model::{GdprRun, RunResult, ScreenText};
use crate::source::server::Revealed;

const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_NOTICES: usize = 100;

/// Sends nothing if the job's settings do not ask for it.
pub fn send(job: &GdprJob, smtp: Option<&Smtp>, run: &GdprRun, stop: &AtomicBool) -> Result<()> {
    let is_wanted = match job.written.notify {
        Notify::Always => true,
        Notify::Never => false,
        Notify::Error => run.result == RunResult::Error,
        Notify::Warning => run.result != RunResult::Done,
    };
    let Some(smtp) = smtp.filter(|_| is_wanted && !job.recipients.is_empty()) else { return Ok(()) };
    let subject =
        ScreenText::line(format!("mailkeep GDPR job {}: {}", job.written.title(&job.name), run.result)).to_string();
    let header =
        Message::builder().from(smtp.from.clone()).subject(subject).message_id(None).header(ContentType::TEXT_PLAIN);
    let message =
        job.recipients.iter().cloned().fold(header, |header, recipient| header.to(recipient)).body(body(run))?;

    let mut transport = SmtpTransport::builder_dangerous(host_of(&smtp.url)).timeout(Some(TIMEOUT)).tls(tls(smtp)?);
    transport = transport.port(smtp.url.port().unwrap_or(if smtp.url.scheme() == "smtps" {
        SUBMISSIONS_PORT
    } else {
        SUBMISSION_PORT
    }));
    let mut password = None;
    if let Some((user, secret)) = &smtp.sign_in {
        let revealed = password.insert(Revealed::of(secret, "", stop)?);
        transport = transport.credentials(Credentials::new(user.clone(), revealed.expose().to_owned()));
    }
    transport.build().send(&message).map(drop).map_err(|error| {
        let text = format!("{}: {error}", smtp.url);
        anyhow!(password.map_or(text.clone(), |own| own.hide_in(&text)))
    })
}

/// Only a server on this machine, with no certificate named for it, is spoken to in the clear.
fn tls(smtp: &Smtp) -> Result<Tls> {
    let is_wrapped = smtp.url.scheme() == "smtps";
    if !is_wrapped && is_loopback(&smtp.url) && smtp.ca_file.is_none() {
        return Ok(Tls::None);
    }
    let mut parameters = TlsParameters::builder(host_of(&smtp.url).to_owned());
    if let Some(path) = &smtp.ca_file {
        let read = || anyhow::Ok(Certificate::from_pem(&fs::read(path)?)?);
        parameters = parameters.add_root_certificate(read().with_context(|| format!("`ca_file` {}", path.display()))?);
    }
    Ok(if is_wrapped { Tls::Wrapper(parameters.build()?) } else { Tls::Required(parameters.build()?) })
}

fn body(run: &GdprRun) -> String {
    let mut lines =
        vec![format!("The run of `{}` that began at {} has ended.", run.job, run.started_at), run.summary()];
    lines.push(String::new());
    lines.extend(run.notices().take(MOST_NOTICES).map(|(level, text)| format!("{level}: {text}")));
    if run.notices().count() > MOST_NOTICES {
        lines.push(format!("and {} more", run.notices().count() - MOST_NOTICES));
    }
    lines.push(format!("For details: mailkeep gdpr show {}", run.job));
    lines.into_iter().map(|line| format!("{}\n", ScreenText::line(line))).collect()
}
