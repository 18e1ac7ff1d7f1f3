//! HTTP/1.1 on one connection.

use std::io::Read;
use std::time::Duration;

use flate2::read::GzDecoder;
use url::{Position, Url};

use super::{Dialer, Fault, Reusable, Stream};
use crate::model::{Cause, Failure};

/// The most that an answer without mail in it may hold.
pub const SMALL_ANSWER: u64 = 256 << 20;
const LONGEST_HEAD: usize = 256 << 10;

pub struct Request<'a> {
    pub url: &'a Url,
    pub headers: &'a [(&'a str, &'a str)],
    /// With a body it is a POST, and without one a GET.
    pub body: Option<&'a [u8]>,
    /// The most bytes that the answer may have.
    pub limit: u64,
}

pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    keeps_alive: bool,
}

impl Response {
    pub fn headers(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers(name).next()
    }

    fn says(&self, name: &str, word: &str) -> bool {
        self.headers(name).flat_map(|value| value.split(',')).any(|own| own.trim().eq_ignore_ascii_case(word))
    }

    /// The fault of a server that throttles, or of a gateway that is in trouble.
    pub fn passing_fault(&self) -> Option<Fault> {
        let wait = self.header("Retry-After").and_then(|text| Duration::try_from_secs_f64(text.parse().ok()?).ok());
        match self.status {
            429 | 509 => Some(Fault::Throttled(wait)),
            503 if wait.is_some() => Some(Fault::Throttled(wait)),
            408 | 502..=504 => Some(Fault::Passing(self.failure(Cause::Unreachable))),
            _ => None,
        }
    }

    pub fn failure(&self, cause: Cause) -> Failure {
        Failure::new(cause, format!("the server answered with HTTP status {}", self.status))
    }
}

pub struct Connection {
    pub stream: Stream,
    /// NTLM signs in a connection, not a request.
    pub is_signed_in: bool,
    is_reusable: bool,
}

impl Reusable for Connection {
    fn is_reusable(&self) -> bool {
        self.is_reusable
    }
}

impl Connection {
    pub fn open(dialer: &Dialer, url: &Url) -> Result<Connection, Fault> {
        Ok(Connection { stream: dialer.dial(url)?, is_signed_in: false, is_reusable: true })
    }

    pub fn exchange(&mut self, request: &Request, authorization: Option<&str>) -> Result<Response, Fault> {
        let bytes = encode(request, authorization)?;
        self.is_reusable = false;
        self.stream.send(&bytes)?;
        let mut response = read_head(&mut self.stream)?;
        while (100..200).contains(&response.status) {
            response = read_head(&mut self.stream)?;
        }
        self.read_body(&mut response, request.limit)?;
        self.is_reusable = response.keeps_alive;
        if response.says("Content-Encoding", "gzip") && !response.body.is_empty() {
            let packed = std::mem::take(&mut response.body);
            let mut unpacked = GzDecoder::new(&packed[..]).take(request.limit.saturating_add(1));
            unpacked.read_to_end(&mut response.body).map_err(Fault::malformed)?;
        }
        admit(response.body.len() as u64, request.limit)?;
        Ok(response)
    }

    fn read_body(&mut self, response: &mut Response, limit: u64) -> Result<(), Fault> {
        if response.says("Transfer-Encoding", "chunked") {
            loop {
                let Ok(httparse::Status::Complete((_, length))) =
                    httparse::parse_chunk_size(&[&self.stream.line(1024)?[..], b"\r\n"].concat())
                else {
                    return Err(Fault::malformed("a chunk has no size"));
                };
                if length == 0 {
                    return read_lines(&mut self.stream).map(drop);
                }
                admit(length.saturating_add(response.body.len() as u64), limit)?;
                self.stream.copy(length, &mut response.body)?;
                if !self.stream.line(2)?.is_empty() {
                    return Err(Fault::malformed("a chunk is longer than it says"));
                }
            }
        } else if let Some(length) = response.header("Content-Length") {
            let length = length.parse().map_err(|_| Fault::malformed("its length is no number"))?;
            admit(length, limit)?;
            self.stream.copy(length, &mut response.body)?;
        } else if !matches!(response.status, 204 | 304) {
            response.keeps_alive = false;
            self.stream.rest(limit.saturating_add(1), &mut response.body)?;
        }
        Ok(())
    }
}

/// Asks a proxy to connect the stream to `authority`.
pub(super) fn tunnel(mut stream: Stream, authority: &str) -> Result<Stream, Fault> {
    stream.send(format!("CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n\r\n").as_bytes())?;
    match read_head(&mut stream)?.status {
        200..300 => Ok(stream),
        status => Err(Failure::new(Cause::Unreachable, format!("the proxy answered with HTTP status {status}")).into()),
    }
}

fn admit(length: u64, limit: u64) -> Result<(), Failure> {
    if length > limit {
        return Err(Failure::new(Cause::TooLarge, format!("the server's answer has more than {limit} bytes")));
    }
    Ok(())
}

fn encode(request: &Request, authorization: Option<&str>) -> Result<Vec<u8>, Failure> {
    let Request { url, headers, body, .. } = request;
    let method = if body.is_some() { "POST" } else { "GET" };
    let mut head = format!("{method} {} HTTP/1.1\r\n", &url[Position::BeforePath..Position::AfterQuery]);
    let length = body.map(|body| body.len().to_string());
    let usual = [
        ("Host", &url[Position::BeforeHost..Position::AfterPort]),
        ("User-Agent", concat!("mailkeep/", env!("CARGO_PKG_VERSION"))),
        ("Accept-Encoding", "gzip"),
    ];
    let optional =
        [length.as_deref().map(|text| ("Content-Length", text)), authorization.map(|text| ("Authorization", text))];
    for (name, value) in usual.into_iter().chain(optional.into_iter().flatten()).chain(headers.iter().copied()) {
        if value.contains(char::is_control) {
            return Err(Failure::new(Cause::Refused, format!("the value for {name} holds a control character")));
        }
        head.extend([name, ": ", value, "\r\n"]);
    }
    Ok([head.as_bytes(), b"\r\n", body.unwrap_or_default()].concat())
}

/// The lines up to and with the next empty one.
fn read_lines(stream: &mut Stream) -> Result<Vec<u8>, Fault> {
    let mut lines = Vec::new();
    loop {
        let line = stream.line(LONGEST_HEAD.saturating_sub(lines.len()) as u64)?;
        lines.extend([&line[..], b"\r\n"].concat());
        if line.is_empty() {
            return Ok(lines);
        }
    }
}

fn read_head(stream: &mut Stream) -> Result<Response, Fault> {
    let lines = read_lines(stream)?;
    let mut slots = [httparse::EMPTY_HEADER; 128];
    let mut head = httparse::Response::new(&mut slots);
    let status = head.parse(&lines).ok().and(head.code).ok_or_else(|| Fault::malformed("it is not HTTP"))?;
    let text =
        |header: &httparse::Header| (header.name.to_owned(), String::from_utf8_lossy(header.value).trim().into());
    let mut response =
        Response { status, headers: head.headers.iter().map(text).collect(), body: Vec::new(), keeps_alive: false };
    response.keeps_alive = head.version == Some(1) && !response.says("Connection", "close");
    Ok(response)
}
