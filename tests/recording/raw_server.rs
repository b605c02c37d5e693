//! A sample site with some paths answered byte by byte, for what a sound server never sends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use crate::support::{Request, SampleSite};

/// Returns the site's URL. The connection closes when `misbehave` returns.
pub fn serve(
    site: SampleSite,
    path: &'static str,
    misbehave: impl Fn(&Request, &mut TcpStream) -> io::Result<()> + Send + Sync + 'static,
) -> String {
    serve_where(site, move |request| request.path() == path, misbehave)
}

pub fn serve_where(
    site: SampleSite,
    is_bad: impl Fn(&Request) -> bool + Send + Sync + 'static,
    misbehave: impl Fn(&Request, &mut TcpStream) -> io::Result<()> + Send + Sync + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let converse = Arc::new(move |mut stream: TcpStream| {
        let request = read_request(&stream)?;
        if is_bad(&request) {
            return misbehave(&request, &mut stream).ok();
        }
        let reply = site.answer(&request);
        let headers: String = reply
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        stream
            .write_all(&[head(reply.status, &headers), reply.body].concat())
            .ok()
    });
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let converse = Arc::clone(&converse);
            std::thread::spawn(move || converse(stream));
        }
    });
    url
}

/// Each line of `headers` ends in CRLF. With no length among them, the body ends with the connection.
pub fn head(status: u16, headers: &str) -> Vec<u8> {
    format!("HTTP/1.1 {status} Raw\r\nconnection: close\r\n{headers}\r\n").into_bytes()
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<String> = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let mut words = lines.first()?.split(' ').map(str::to_owned);
    let pairs = lines[1..].iter().filter_map(|line| line.split_once(": "));
    let headers = pairs
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut request = Request {
        method: words.next()?,
        target: words.next()?,
        headers,
        body: String::new(),
    };
    reader
        .take(request.header("content-length").parse().unwrap_or(0))
        .read_to_string(&mut request.body)
        .ok()?;
    Some(request)
}
