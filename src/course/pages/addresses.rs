//! Where students reach this server.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};

use crate::server::net::address::most_reachable;
use crate::server::net::ports::{Ports, plain_addresses, secure_address};

#[derive(Clone, Default)]
pub struct Addresses {
    /// The game's host, as `nc` takes it.
    pub host: String,
    pub port: u16,
    pub tls_port: Option<u16>,
    /// The URL of the web side, with no slash at its end.
    pub web: String,
    https_port: Option<u16>,
    /// Whether the operator gave the URL. Otherwise it and the host are guesses.
    is_public: bool,
}

impl Addresses {
    pub fn new(ports: &Ports, public_url: Option<&str>) -> Self {
        let game = most_reachable(&plain_addresses(&ports.game));
        let public_host =
            public_url.and_then(|url| Some(host(url.parse::<Uri>().ok()?.authority()?)));
        let play = &ports.site.play;
        Self {
            host: public_host
                .or(game.map(|game| game.ip().to_string()))
                .unwrap_or_default(),
            port: game.map_or(0, |game| game.port()),
            tls_port: secure_address(&ports.game).map(|address| address.port()),
            web: play.strip_suffix("/play").unwrap_or(play).to_owned(),
            https_port: secure_address(&ports.web).map(|address| address.port()),
            is_public: public_url.is_some(),
        }
    }

    /// The address to which a request was sent is known to work, so it replaces a guess. One that
    /// means "this machine" does not, since a teacher there may be printing the page for others.
    pub fn for_request(&self, headers: &HeaderMap) -> Self {
        let asked = headers
            .get(header::HOST)
            .and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let Some(asked) = asked.filter(|asked| !self.is_public && !is_local(&host(asked))) else {
            return self.clone();
        };
        let is_secure = self.https_port == Some(asked.port_u16().unwrap_or(443));
        Self {
            host: host(&asked),
            web: format!("{}://{asked}", if is_secure { "https" } else { "http" }),
            ..self.clone()
        }
    }
}

fn host(authority: &Authority) -> String {
    authority
        .host()
        .trim_matches(['[', ']'])
        .to_ascii_lowercase()
}

fn is_local(host: &str) -> bool {
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_s_host_replaces_a_guess_unless_it_is_this_machine() {
        let guess = Addresses {
            host: "192.0.2.1".into(),
            web: "http://192.0.2.1:7879".into(),
            https_port: Some(443),
            ..Addresses::default()
        };
        for (asked, expected) in [
            (
                "lab.example.edu:7879",
                "lab.example.edu http://lab.example.edu:7879",
            ),
            ("lab.example.edu", "lab.example.edu https://lab.example.edu"),
            (
                "[2001:db8::1]:7879",
                "2001:db8::1 http://[2001:db8::1]:7879",
            ),
            ("localhost:7879", "192.0.2.1 http://192.0.2.1:7879"),
            ("[::1]:7879", "192.0.2.1 http://192.0.2.1:7879"),
            ("not a host", "192.0.2.1 http://192.0.2.1:7879"),
        ] {
            let headers = HeaderMap::from_iter([(header::HOST, asked.parse().unwrap())]);
            let Addresses { host, web, .. } = guess.for_request(&headers);
            assert_eq!(format!("{host} {web}"), expected);
        }
    }
}
