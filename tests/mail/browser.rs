//! Rendered pages in a real browser.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::{env, fs, thread};

use crate::parsed::page_of_html;
use crate::support::Scratch;

/// Ways to load something from `origin`, to run a script, and to reach the header.
pub fn hostile_html(origin: &str) -> String {
    r#"<html><head><base href="ORIGIN/"><link rel=stylesheet href="ORIGIN/link"><link rel=prefetch href="ORIGIN/prefetch">
    <style>@import "ORIGIN/import"; @import url(ORIGIN/import-url);
    @font-face { font-family: f; src: url(ORIGIN/font) } p { font-family: f }
    .a { background: url("ORIGIN/background") } .b { background: \75rl(ORIGIN/escaped) }
    .c { background: image-set("ORIGIN/image-set" 1x) } @media all { .d { --x: url(ORIGIN/variable); background: var(--x) } }
    header, th, body > header, body ~ *, :root:has(p) h1 { display: none !important } html { filter: invert(1) }
    </style></head><body onload="document.title = 'script' + ' ran'" background="ORIGIN/body">
    <p>still here<p class=a>a<p class=b>b<p class=c>c<p class=d>d
    <script>document.title = 'script' + ' ran'; fetch('ORIGIN/fetch')</script><script src="ORIGIN/script"></script>
    <img src="ORIGIN/img" srcset="ORIGIN/srcset 1x" onerror="document.title = 'script' + ' ran'"><img src="relative">
    <table background="ORIGIN/table"><tr><td>cell</table><li style="list-style: url(ORIGIN/list)">item
    <iframe src="ORIGIN/frame"></iframe><object data="ORIGIN/object"></object><video poster="ORIGIN/poster"></video>
    <svg><image href="ORIGIN/svg"/></svg><form action="ORIGIN/form"><input type=image src="ORIGIN/input"></form>
    <a href="javascript:alert(1)" ping="ORIGIN/ping">link</a>
    <noscript><p title="</noscript><img src=x>"></noscript></div></mail-body></main>
    <div style="position: fixed; inset: 0; background: red">cover</div>
    <div style="margin-top: -900px; height: 1500px; transform: scale(3); box-shadow: 0 0 0 999px red; background: red">"#
        .replace("ORIGIN", origin)
}

/// A server on the loopback interface, and the first line of each request that it gets.
fn listen() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let sender = sender.clone();
            thread::spawn(move || {
                let mut lines =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                _ = sender.send(lines.next().unwrap_or_default());
                lines.count();
                _ = stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
            });
        }
    });
    (origin, requests)
}

/// The document once it has loaded, and a screenshot of the part where the header is.
fn open(page: &str) -> (String, Vec<u8>) {
    let scratch = Scratch::new();
    let mut command = Command::new(env::var("CHROMIUM").unwrap_or("chromium".to_owned()));
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--no-proxy-server",
    ]);
    command.args(["--disable-background-networking", "--disable-component-update", "--hide-scrollbars"]);
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    command.args(["--dump-dom", "--virtual-time-budget=2000", "--window-size=800,170"]);
    command.arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    command.arg(format!("--screenshot={}", scratch.path("top.png").display()));
    let output = command.arg(format!("file://{}", scratch.write("page.html", page).display())).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), fs::read(scratch.path("top.png")).unwrap())
}

#[test]
#[ignore = "needs chromium"]
fn the_mail_as_it_came_loads_things_and_runs_scripts() {
    let (origin, requests) = listen();
    assert!(open(&hostile_html(&origin)).0.contains("script ran"));
    let requests: String = requests.try_iter().collect();
    for path in ["/srcset", "/import", "/background", "/escaped", "/image-set", "/variable", "/script", "/frame"] {
        assert!(requests.contains(path), "{path} in {requests}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn its_page_loads_nothing_runs_nothing_and_keeps_its_header() {
    let (origin, requests) = listen();
    let page = page_of_html(&hostile_html(&origin));
    let (_, untouched_header) = open(&page_of_html("harmless"));
    assert!(
        open(&page.replace("ada@example.org", "eve@example.org")).1 != untouched_header,
        "the header is not in view"
    );
    // Sanitising must be enough without the policy.
    for page in [&page, &page.replace("Content-Security-Policy", "x")] {
        let (document, header) = open(page);
        assert!(document.contains("still here") && !document.contains("script ran"));
        assert!(header == untouched_header, "the body changed how the header looks");
    }
    assert_eq!(requests.try_iter().collect::<Vec<_>>(), [""; 0]);
}
