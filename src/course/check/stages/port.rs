//! Picks a port for the student's server that stays free until the server binds it.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::ops::Range;

use tokio::net::TcpSocket;

/// Systems give higher ports than these to outgoing connections, which could take ours meanwhile.
const PORTS: Range<u16> = 20_000..32_000;
const TRIES: usize = 100;

pub struct FreePort {
    number: u16,
    /// The UDP port after ours. Holding it keeps any other `guessd check` from picking the same one.
    _claim: UdpSocket,
}

impl FreePort {
    pub fn claim() -> io::Result<Self> {
        let try_one = || Self::claim_number(rand::random_range(PORTS));
        (1..TRIES).fold(try_one(), |claimed, _| claimed.or_else(|_| try_one()))
    }

    fn claim_number(number: u16) -> io::Result<Self> {
        let claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number + 1))?;
        // These bind without SO_REUSEADDR, as the student's server may.
        TcpSocket::new_v4()?.bind((Ipv4Addr::UNSPECIFIED, number).into())?;
        let any_v6 = (Ipv6Addr::UNSPECIFIED, number).into();
        match TcpSocket::new_v6().and_then(|socket| socket.bind(any_v6)) {
            Err(cause) if cause.kind() == io::ErrorKind::AddrInUse => Err(cause),
            // Any other error means that this machine has no IPv6.
            _ => Ok(Self {
                number,
                _claim: claim,
            }),
        }
    }

    pub fn loopback_addresses(&self) -> [SocketAddr; 2] {
        [
            (Ipv4Addr::LOCALHOST, self.number).into(),
            (Ipv6Addr::LOCALHOST, self.number).into(),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_that_is_claimed_or_bound_is_not_picked() {
        let port = FreePort::claim().unwrap();
        let number = port.number;
        assert!(FreePort::claim_number(number).is_err());
        let _listener = std::net::TcpListener::bind(port.loopback_addresses()[0]).unwrap();
        drop(port);
        assert!(FreePort::claim_number(number).is_err());
    }
}
