//! Serving the agent's profile to a shop on this machine, at `/VERSION.json`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};
use crate::formats::ucp_shopping::{agent_profile, is_version};

const MAX_REQUEST: u64 = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(5);

/// It stops when it is dropped.
pub(super) struct ProfileServer {
    address: SocketAddr,
    is_stopped: Arc<AtomicBool>,
}

impl ProfileServer {
    pub fn start() -> Result<Self> {
        let failed = |cause: std::io::Error| {
            let message = format!(
                "cannot serve the agent's profile on loopback: {cause}; name one with --agent-profile"
            );
            Error::new(ErrorKind::Io, message).caused_by(cause)
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
        let server = Self {
            address: listener.local_addr().map_err(failed)?,
            is_stopped: Arc::default(),
        };
        let is_stopped = Arc::clone(&server.is_stopped);
        std::thread::spawn(move || {
            let connections = listener.incoming();
            for connection in connections.take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
                // A shop that gets no profile says so in its own answer.
                let _ = connection.and_then(|connection| answer(&connection));
            }
        });
        Ok(server)
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for ProfileServer {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Only a connection wakes the thread.
        let _ = TcpStream::connect_timeout(&self.address, PATIENCE);
    }
}

fn answer(mut connection: &TcpStream) -> std::io::Result<()> {
    connection.set_read_timeout(Some(PATIENCE))?;
    let lines = BufReader::new(connection.take(MAX_REQUEST)).lines();
    let head: Vec<String> = lines
        .map_while(std::io::Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let version = head.first().and_then(|line| {
        let (name, _) = line.strip_prefix("GET /")?.split_once(' ')?;
        name.strip_suffix(".json").filter(|name| is_version(name))
    });
    let (status, body) = match version {
        Some(version) => ("200 OK", agent_profile(version).to_string()),
        None => ("404 Not Found", "{}".to_owned()),
    };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: application/json\r\nCache-Control: public, max-age=60\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
    connection.write_all(response.as_bytes())
}
