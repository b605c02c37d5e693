//! A DNS resolver on loopback.

use std::net::{SocketAddr, UdpSocket};

pub const NO_ERROR: u8 = 0;
pub const NO_SUCH_NAME: u8 = 3;

/// `lookup` gets a name and a type, and gives one record's data or a response code.
pub fn serve(
    mut lookup: impl FnMut(&str, u16) -> Result<Vec<u8>, u8> + Send + 'static,
) -> SocketAddr {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    std::thread::spawn(move || {
        let mut query = [0; 1500];
        while let Ok((len, client)) = socket.recv_from(&mut query) {
            socket
                .send_to(&answer(&query[..len], &mut lookup), client)
                .unwrap();
        }
    });
    address
}

fn answer(query: &[u8], lookup: impl FnOnce(&str, u16) -> Result<Vec<u8>, u8>) -> Vec<u8> {
    let (mut labels, mut at) = (Vec::new(), 12);
    while query[at] != 0 {
        let end = at + 1 + usize::from(query[at]);
        labels.push(String::from_utf8_lossy(&query[at + 1..end]).to_lowercase());
        at = end;
    }
    let type_and_class = &query[at + 1..at + 5];
    let found = lookup(
        &labels.join("."),
        u16::from_be_bytes([type_and_class[0], type_and_class[1]]),
    );
    let (code, count) = found
        .as_ref()
        .map_or_else(|code| (*code, 0), |_| (NO_ERROR, 1));
    let mut message = [
        &query[..2],
        &[0x81, 0x80 | code, 0, 1, 0, count, 0, 0, 0, 0],
        &query[12..at + 5],
    ]
    .concat();
    if let Ok(data) = found {
        // With no time to live, every lookup comes here.
        let (pointer_to_name, time_to_live) = ([0xc0, 12], [0; 4]);
        let len = (data.len() as u16).to_be_bytes();
        message.extend([&pointer_to_name, type_and_class, &time_to_live, &len, &data].concat());
    }
    message
}
