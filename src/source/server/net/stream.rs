//! TCP and TLS, with a deadline on every exchange.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use url::Url;

use super::fault::Stopped;
use super::{Fault, Patience, http};
use crate::config::{Network, host_of, is_loopback};
use crate::model::{Cause, Failure};

/// How often a waiting socket looks at its deadline, and whether the run is stopping.
const GLANCE: Duration = Duration::from_millis(200);
const LONGEST_CONNECT: Duration = Duration::from_secs(15);
/// What each byte adds to a deadline. A large item gets its time, and a server that drips runs out of it.
const TIME_PER_BYTE: Duration = Duration::from_micros(250);
const BUFFER: usize = 128 << 10;

/// Makes the connections to one server.
pub struct Dialer {
    pub network: Network,
    pub stop: Arc<AtomicBool>,
    tls: OnceLock<Result<Arc<ClientConfig>, Failure>>,
}

impl Dialer {
    pub fn new(network: Network, stop: Arc<AtomicBool>) -> Dialer {
        Dialer { network, stop, tls: OnceLock::new() }
    }

    pub fn patience(&self) -> Patience {
        Patience::new(self.network.retries, self.stop.clone())
    }

    /// Connects, with TLS if the URL's scheme says so.
    pub fn dial(&self, url: &Url) -> Result<Stream, Fault> {
        let connect = || {
            let stream = match self.network.proxy.as_ref().filter(|_| url.scheme().ends_with('s') || !is_loopback(url))
            {
                Some(proxy) => http::tunnel(self.plain(proxy)?, &authority(url))?,
                None => self.plain(url)?,
            };
            if url.scheme().ends_with('s') { self.secure(stream, url) } else { Ok(stream) }
        };
        connect().map_err(|fault| fault.during(format_args!("cannot connect to {}", authority(url))))
    }

    /// Starts TLS. Whatever the server sent ahead of it is dropped, since anyone could have written that.
    pub fn secure(&self, stream: Stream, url: &Url) -> Result<Stream, Fault> {
        let Transport::Plain(mut socket) = stream.0.into_inner() else { return Err(Fault::malformed("TLS twice")) };
        let name = ServerName::try_from(host_of(url).to_owned()).map_err(io::Error::other)?;
        let config = self.tls.get_or_init(|| self.tls_config()).clone()?;
        let mut connection = ClientConnection::new(config, name).map_err(io::Error::other)?;
        while connection.is_handshaking() {
            connection.complete_io(&mut socket)?;
        }
        Ok(Stream::over(Transport::Tls(Box::new(StreamOwned::new(connection, socket)))))
    }

    fn plain(&self, url: &Url) -> io::Result<Stream> {
        let timeout = self.network.timeout;
        let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in (host_of(url), port(url)).to_socket_addrs()? {
            outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, timeout.min(LONGEST_CONNECT)));
        }
        let tcp: TcpStream = outcome?;
        tcp.set_nodelay(true)?;
        tcp.set_read_timeout(Some(GLANCE))?;
        tcp.set_write_timeout(Some(timeout))?;
        let socket = Socket { tcp, timeout, deadline: Instant::now() + timeout, stop: self.stop.clone() };
        Ok(Stream::over(Transport::Plain(socket)))
    }

    fn tls_config(&self) -> Result<Arc<ClientConfig>, Failure> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        if let Some(path) = &self.network.ca_file {
            let unusable =
                |why: String| Failure::new(Cause::Unreachable, format!("`ca_file` {}: {why}", path.display()));
            let certificates = CertificateDer::pem_file_iter(path).map_err(|error| unusable(error.to_string()))?;
            if roots.add_parsable_certificates(certificates.map_while(Result::ok)).0 == 0 {
                return Err(unusable("it holds no certificate in PEM form".into()));
            }
        }
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc adds minutes to the build")]
        let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let builder =
            builder.with_safe_default_protocol_versions().map_err(|error| Failure::from(io::Error::other(error)))?;
        Ok(Arc::new(builder.with_root_certificates(roots).with_no_client_auth()))
    }
}

fn port(url: &Url) -> u16 {
    url.port_or_known_default().unwrap_or(if url.scheme() == "imaps" { 993 } else { 143 })
}

fn authority(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), port(url))
}

pub struct Stream(BufReader<Transport>);

impl Stream {
    fn over(transport: Transport) -> Stream {
        Stream(BufReader::with_capacity(BUFFER, transport))
    }

    /// Sends a request, and starts the time for its answer.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.0.get_mut() {
            Transport::Plain(socket) => socket.write_all(bytes),
            Transport::Tls(tls) => tls.write_all(bytes).and_then(|()| tls.flush()),
        }
    }

    /// The next line, without its ending.
    pub fn line(&mut self, limit: u64) -> Result<Vec<u8>, Fault> {
        let mut line = Vec::new();
        self.0.by_ref().take(limit).read_until(b'\n', &mut line)?;
        if line.pop_if(|last| *last == b'\n').is_none() {
            let is_cut = (line.len() as u64) < limit;
            return Err(if is_cut { cut_short().into() } else { Fault::malformed("a line does not end") });
        }
        line.pop_if(|last| *last == b'\r');
        Ok(line)
    }

    /// Passes on exactly `length` bytes.
    pub fn copy(&mut self, mut length: u64, out: &mut impl Write) -> io::Result<()> {
        while length > 0 {
            let ready = self.0.fill_buf()?;
            let count = ready.len().min(length.try_into().unwrap_or(usize::MAX));
            if count == 0 {
                return Err(cut_short());
            }
            out.write_all(&ready[..count])?;
            self.0.consume(count);
            length -= count as u64;
        }
        Ok(())
    }

    /// What comes until the server closes the connection, up to `limit` bytes.
    pub fn rest(&mut self, limit: u64, out: &mut Vec<u8>) -> io::Result<usize> {
        self.0.by_ref().take(limit).read_to_end(out)
    }

    /// The server's own certificate, as DER.
    pub fn certificate(&self) -> Option<&[u8]> {
        let Transport::Tls(tls) = self.0.get_ref() else { return None };
        Some(tls.conn.peer_certificates()?.first()?)
    }
}

fn cut_short() -> io::Error {
    io::ErrorKind::UnexpectedEof.into()
}

enum Transport {
    Plain(Socket),
    Tls(Box<StreamOwned<ClientConnection, Socket>>),
}

impl Read for Transport {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self {
            Transport::Plain(socket) => socket.read(out),
            Transport::Tls(tls) => tls.read(out),
        }
    }
}

struct Socket {
    tcp: TcpStream,
    timeout: Duration,
    deadline: Instant,
    stop: Arc<AtomicBool>,
}

impl Read for Socket {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
        while Instant::now() < self.deadline {
            if self.stop.load(Ordering::Relaxed) {
                return Err(io::Error::other(Stopped));
            }
            match self.tcp.read(out) {
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {}
                outcome => {
                    let earned = TIME_PER_BYTE * *outcome.as_ref().unwrap_or(&0) as u32;
                    self.deadline = (self.deadline + earned).min(Instant::now() + self.timeout);
                    return outcome;
                }
            }
        }
        Err(io::Error::new(TimedOut, format!("the server did not answer within {} s", self.timeout.as_secs())))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.deadline = Instant::now() + self.timeout;
        self.tcp.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
