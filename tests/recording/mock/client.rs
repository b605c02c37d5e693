//! A client that keeps cookies, and does nothing else by itself.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::TcpStream;

#[derive(Clone)]
pub struct Client {
    address: String,
    headers: String,
    cookies: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Answer {
    /// 0 if the connection closed without one.
    pub status: u16,
    head: String,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut lines = self.head.lines();
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn is_miss(&self) -> bool {
        self.header("x-sitetape-miss").is_some()
    }

    pub fn has(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.body).contains(text)
    }
}

impl Client {
    pub fn of(url: &str) -> Self {
        Self {
            address: url.trim_start_matches("http://").to_owned(),
            headers: String::new(),
            cookies: BTreeMap::new(),
        }
    }

    pub fn with(&self, header: &str) -> Self {
        Self {
            headers: format!("{}{header}\r\n", self.headers),
            ..self.clone()
        }
    }

    pub fn get(&mut self, path: &str) -> Answer {
        self.send("GET", path, "")
    }

    pub fn post(&mut self, path: &str, body: &str) -> Answer {
        self.send("POST", path, body)
    }

    pub fn send(&mut self, method: &str, path: &str, body: &str) -> Answer {
        let pairs = self.cookies.iter();
        let cookies =
            Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}"))).join("; ");
        let request = format!(
            "{method} {path} HTTP/1.1\r\nhost: {}\r\nconnection: close\r\ncookie: {cookies}\r\n\
             content-length: {}\r\n{}\r\n{body}",
            self.address,
            body.len(),
            self.headers
        );
        let mut reply = Vec::new();
        let _ = TcpStream::connect(&self.address).and_then(|mut stream| {
            stream.write_all(request.as_bytes())?;
            stream.read_to_end(&mut reply)
        });
        let end = reply.windows(4).position(|four| four == b"\r\n\r\n");
        let body = reply.split_off(end.map_or(0, |end| end + 4));
        let head = String::from_utf8_lossy(&reply).into_owned();
        for line in head
            .lines()
            .filter_map(|line| line.strip_prefix("set-cookie: "))
        {
            let (name, value) = line.split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        let status = head.get(9..12).map_or(0, |status| status.parse().unwrap());
        Answer { status, head, body }
    }
}
