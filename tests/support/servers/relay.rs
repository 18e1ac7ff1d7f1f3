//! A stretch of network before a server on loopback, which can be slow, can break, and notes what clients say.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Line {
    pub delay: Duration,
    /// Whether it first takes an HTTP CONNECT. It leads to its target all the same.
    pub is_proxy: bool,
    /// The connection is cut when the server says this, so many times.
    pub cut_at: &'static str,
    pub cuts: AtomicUsize,
    pub said: Mutex<String>,
    pub connections: AtomicUsize,
}

/// Returns the port that leads to `target`.
pub fn start(target: u16, line: Line) -> (u16, Arc<Line>) {
    let line = Arc::new(line);
    let own = line.clone();
    (super::listen(move |client| own.carry(&client, &TcpStream::connect(("127.0.0.1", target)).unwrap())), line)
}

impl Line {
    fn note(&self, bytes: &[u8]) {
        self.said.lock().unwrap().push_str(&String::from_utf8_lossy(bytes));
    }

    fn carry(&self, mut client: &TcpStream, mut server: &TcpStream) {
        self.connections.fetch_add(1, SeqCst);
        server.set_nodelay(true).unwrap();
        if self.is_proxy {
            self.note(&pieces(client).next().unwrap_or_default());
            let _ = client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n");
        }
        let (sender, underway) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || {
                for bytes in pieces(client) {
                    self.note(&bytes);
                    let _ = server.write_all(&bytes);
                }
                server.shutdown(Shutdown::Both)
            });
            scope.spawn(move || pieces(server).try_for_each(|bytes| sender.send((Instant::now() + self.delay, bytes))));
            for (due, bytes) in underway {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                let cut = memchr::memmem::find(&bytes, self.cut_at.as_bytes());
                let cut = cut.filter(|_| self.cuts.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok());
                if client.write_all(&bytes[..cut.unwrap_or(bytes.len())]).is_err() || cut.is_some() {
                    break;
                }
            }
            let _ = client.shutdown(Shutdown::Both);
        });
    }
}

fn pieces(mut stream: &TcpStream) -> impl Iterator<Item = Vec<u8>> {
    let mut buffer = vec![0; 256 << 10];
    std::iter::from_fn(move || {
        stream.read(&mut buffer).ok().filter(|count| *count > 0).map(|count| buffer[..count].to_vec())
    })
}
