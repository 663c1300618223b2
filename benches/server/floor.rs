//! The least that an event-loop server can do: one read and one write an event, and no parsing.

use std::convert::Infallible;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Ipv4Addr;

use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};

/// Makes the benchmark's executable be this server.
pub const FLAG: &str = "--be-the-floor";

/// Shaped like guessd's reply to a move, so the kernel copies as much and the client checks it alike.
const REPLY: &[u8] = b"WON yours=0 forecast=1 score=1234 moves=12345\r\n";
const LISTENER: Token = Token(usize::MAX);

pub fn serve() -> io::Result<Infallible> {
    let mut poll = Poll::new()?;
    let mut listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0).into())?;
    poll.registry()
        .register(&mut listener, LISTENER, Interest::READABLE)?;
    println!("the floor is listening on {}", listener.local_addr()?);

    let mut connections: Vec<Option<TcpStream>> = Vec::new();
    let mut events = Events::with_capacity(256);
    let mut input = [0; 4096];
    let replies = REPLY.repeat(input.len());
    loop {
        match poll.poll(&mut events, None) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            polled => polled?,
        }
        for event in &events {
            if event.token() == LISTENER {
                while let Ok((mut stream, _)) = listener.accept() {
                    stream.set_nodelay(true)?;
                    poll.registry().register(
                        &mut stream,
                        Token(connections.len()),
                        Interest::READABLE,
                    )?;
                    connections.push(Some(stream));
                }
            } else {
                connections[event.token().0]
                    .take_if(|stream| !answer(stream, &mut input, &replies));
            }
        }
    }
}

/// Returns whether the connection is still open.
fn answer(stream: &mut TcpStream, input: &mut [u8], replies: &[u8]) -> bool {
    loop {
        let length = match stream.read(input) {
            Ok(0) => return false,
            Ok(length) => length,
            Err(error) => return error.kind() == ErrorKind::WouldBlock,
        };
        let lines = memchr::memchr_iter(b'\n', &input[..length]).count();
        if stream.write_all(&replies[..lines * REPLY.len()]).is_err() {
            return false;
        }
        // A short read emptied the socket, so no second call is needed to learn that.
        if length < input.len() {
            return true;
        }
    }
}
