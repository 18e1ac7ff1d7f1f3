//! An HTTP server that records what it is asked, and lets a test put its own answers in between.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flate2::write::GzEncoder;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// The path and the query, with their escapes undone.
    pub target: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.target.contains(text) || self.body.contains(text)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Whole,
    /// In chunks, and compressed.
    Streamed,
    CutShort,
    Never,
}

#[derive(Debug, Clone)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    pub delivery: Delivery,
}

impl Response {
    pub fn new(status: u16, kind: &str, body: impl ToString) -> Response {
        let headers = vec![("Content-Type", kind.to_owned())];
        Response { status, headers, body: body.to_string(), delivery: Delivery::Whole }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Response {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn delivered(self, delivery: Delivery) -> Response {
        Response { delivery, ..self }
    }
}

/// Gets each request with the answer that it would have had.
type Meddler = Box<dyn FnMut(&Request, Response) -> Response + Send>;

#[derive(Default)]
struct Shared {
    meddler: Mutex<Option<Meddler>>,
    log: Mutex<Vec<(Request, Response)>>,
    delay: Mutex<Duration>,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
}

pub struct Http {
    pub url: String,
    shared: Arc<Shared>,
}

impl Http {
    pub fn start(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Http {
        let shared = Arc::<Shared>::default();
        let own = shared.clone();
        let port = super::listen(move |stream| drop(own.serve(stream, &answer)));
        Http { url: format!("http://127.0.0.1:{port}"), shared }
    }

    pub fn meddle(&self, meddler: impl FnMut(&Request, Response) -> Response + Send + 'static) {
        *self.shared.meddler.lock().unwrap() = Some(Box::new(meddler));
    }

    /// Changes the answers to the next `times` requests that mention `text`.
    pub fn spoil(&self, text: &str, mut times: usize, change: impl Fn(Response) -> Response + Send + 'static) {
        let text = text.to_owned();
        self.meddle(move |request, response| {
            if times == 0 || !request.mentions(&text) {
                return response;
            }
            times -= 1;
            change(response)
        });
    }

    pub fn delay(&self, delay: Duration) {
        *self.shared.delay.lock().unwrap() = delay;
    }

    /// What was asked and answered since the last call.
    pub fn take_log(&self) -> Vec<(Request, Response)> {
        std::mem::take(&mut self.shared.log.lock().unwrap())
    }

    pub fn asked(&self, text: &str) -> usize {
        self.shared.log.lock().unwrap().iter().filter(|(request, _)| request.mentions(text)).count()
    }

    pub fn most_in_flight(&self) -> usize {
        self.shared.most_in_flight.load(SeqCst)
    }
}

impl Shared {
    fn serve(&self, stream: TcpStream, answer: &dyn Fn(&Request) -> Response) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        while let Some(request) = read_request(&mut stream) {
            self.most_in_flight.fetch_max(self.in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
            let delay = *self.delay.lock().unwrap();
            std::thread::sleep(delay);
            let mut response = answer(&request);
            if let Some(meddler) = self.meddler.lock().unwrap().as_mut() {
                response = meddler(&request, response);
            }
            self.log.lock().unwrap().push((request, response.clone()));
            self.in_flight.fetch_sub(1, SeqCst);
            let bytes = encode(&response)?;
            match response.delivery {
                Delivery::Never => {}
                Delivery::CutShort => {
                    return stream.get_mut().write_all(&bytes[..bytes.len() - response.body.len() / 2]);
                }
                _ => stream.get_mut().write_all(&bytes)?,
            }
        }
        Ok(())
    }
}

fn read_request(stream: &mut BufReader<TcpStream>) -> Option<Request> {
    let lines: Vec<_> = stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let [method, target, _] = lines.first()?.split(' ').collect::<Vec<_>>()[..] else { return None };
    let fields = lines[1..].iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
    let body = io::read_to_string(stream.take(length)).ok()?;
    let target = percent_encoding::percent_decode_str(target).decode_utf8_lossy().into_owned();
    Some(Request { method: method.to_owned(), target, headers, body })
}

fn encode(response: &Response) -> io::Result<Vec<u8>> {
    let mut out = Vec::new();
    write!(out, "HTTP/1.1 {} Status\r\n", response.status)?;
    response.headers.iter().try_for_each(|(name, value)| write!(out, "{name}: {value}\r\n"))?;
    if response.delivery != Delivery::Streamed {
        write!(out, "Content-Length: {}\r\n\r\n{}", response.body.len(), response.body)?;
        return Ok(out);
    }
    out.extend(b"Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n");
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(response.body.as_bytes())?;
    for chunk in packer.finish()?.chunks(100).chain([&[][..]]) {
        out.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    Ok(out)
}
