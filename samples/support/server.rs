//! An HTTP/1.1 server on a free loopback port, with a log of what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{Reply, Request};

/// It stops when it is dropped.
pub struct Server {
    pub address: SocketAddr,
    log: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            log: Arc::default(),
            is_stopped: Arc::default(),
        };
        let (answer, log, is_stopped) = (
            Arc::new(answer),
            Arc::clone(&server.log),
            Arc::clone(&server.is_stopped),
        );
        std::thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !is_stopped.load(Ordering::SeqCst))
            {
                let (answer, log) = (Arc::clone(&answer), Arc::clone(&log));
                std::thread::spawn(move || converse(&stream, &*answer, &log));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn log(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn converse(
    mut stream: &TcpStream,
    answer: &dyn Fn(&Request) -> Reply,
    log: &Mutex<Vec<Request>>,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(stream);
    loop {
        let request = read_request(&mut reader)?;
        log.lock().unwrap().push(request.clone());
        let reply = answer(&request);
        std::thread::sleep(reply.delay);
        if reply.status != 0 {
            let headers: String = reply
                .headers
                .iter()
                .map(|(name, value)| format!("{name}: {value}\r\n"))
                .collect();
            let head = format!(
                "HTTP/1.1 {} Sample\r\n{headers}content-length: {}\r\n\r\n",
                reply.status,
                reply.body.len()
            );
            stream
                .write_all(&[head.as_bytes(), &reply.body].concat())
                .ok()?;
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<Request> {
    let lines: Vec<String> = reader
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let mut words = lines.first()?.split(' ').map(str::to_owned);
    let headers = lines[1..]
        .iter()
        .filter_map(|line| line.split_once(':'))
        .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
    let mut request = Request {
        method: words.next()?,
        target: words.next()?,
        headers: headers.collect(),
        body: String::new(),
    };
    reader
        .take(request.header("content-length").parse().unwrap_or(0))
        .read_to_string(&mut request.body)
        .ok()?;
    Some(request)
}
