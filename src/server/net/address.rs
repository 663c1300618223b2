//! Works out which of the server's addresses to tell people to connect to.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

/// Replaces a wildcard address by the one at which others are most likely to reach this machine.
pub fn reachable(address: SocketAddr) -> SocketAddr {
    if !address.ip().is_unspecified() {
        return address;
    }
    let is_virtual = |name: &str| {
        ["docker", "br-", "veth", "virbr", "vmnet", "vboxnet"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    };
    let best = if_addrs::get_if_addrs()
        .unwrap_or_default()
        .into_iter()
        .filter(|interface| !interface.is_loopback() && !interface.is_link_local())
        .filter(|interface| interface.ip().is_ipv4() || address.is_ipv6())
        .min_by_key(|interface| {
            (
                !interface.is_oper_up(),
                is_virtual(&interface.name),
                interface.ip().is_ipv6(),
            )
        });
    let ip = best.map_or(Ipv4Addr::LOCALHOST.into(), |interface| interface.ip());
    SocketAddr::new(ip, address.port())
}

/// Picks one of the addresses, preferring one that other machines can use.
pub fn most_reachable(addresses: &[SocketAddr]) -> Option<SocketAddr> {
    addresses
        .iter()
        .copied()
        .map(reachable)
        .min_by_key(|address| address.ip().is_loopback())
}

/// The command that joins a server with these addresses.
pub fn join_command(addresses: &[SocketAddr]) -> String {
    match most_reachable(addresses) {
        Some(address) if address.ip() == IpAddr::V4(Ipv4Addr::LOCALHOST) => {
            format!("nc localhost {}", address.port())
        }
        Some(address) => format!("nc {} {}", address.ip(), address.port()),
        None => String::new(),
    }
}
