//! The addresses by which people reach this server, and whether a URL is one of them.

use std::net::SocketAddr;

use axum::http::{HeaderMap, Uri, header};
use serde_json::{Value, json};

use crate::server::net::address;

pub struct Site {
    /// The command that joins the game from a terminal.
    join: String,
    /// The address of the play page.
    pub play: String,
    /// Whether the operator gave that address. Otherwise it is a guess.
    is_public: bool,
}

impl Site {
    /// `game`, `http` and `https` are where the server listens.
    pub fn new(
        public_url: Option<&str>,
        game: &[SocketAddr],
        http: &[SocketAddr],
        https: &[SocketAddr],
    ) -> Self {
        let own = [("http", http), ("https", https)]
            .into_iter()
            .filter_map(|(scheme, addresses)| Some((scheme, address::most_reachable(addresses)?)))
            .min_by_key(|(_, address)| address.ip().is_loopback())
            .map(|(scheme, address)| format!("{scheme}://{address}"));
        let base = public_url
            .or(own.as_deref())
            .unwrap_or_default()
            .trim_end_matches('/');
        let public_host = public_url.and_then(|url| Some(Origin::of(url)?.host));
        let join = match (public_host, address::most_reachable(game)) {
            (Some(host), Some(game)) => {
                format!("nc {} {}", host.trim_matches(['[', ']']), game.port())
            }
            _ => address::join_command(game),
        };
        Self {
            join,
            play: format!("{base}/play"),
            is_public: public_url.is_some(),
        }
    }

    pub fn to_json(&self) -> Value {
        json!({"join": self.join, "play": self.play, "is_public": self.is_public})
    }

    /// Whether `url` is at this site's own address, or at the host that a request with these
    /// headers was sent to. A proxy may have taken TLS off that request, so its host goes with
    /// either scheme.
    pub fn is_own(&self, url: &str, headers: &HeaderMap) -> bool {
        let Some(origin) = Origin::of(url) else {
            return false;
        };
        let host = headers
            .get(header::HOST)
            .and_then(|host| host.to_str().ok());
        let reached = host.map(|host| format!("{}://{host}", origin.scheme));
        [Some(&self.play), reached.as_ref()]
            .into_iter()
            .flatten()
            .any(|own| Origin::of(own).as_ref() == Some(&origin))
    }
}

#[derive(PartialEq)]
struct Origin {
    scheme: &'static str,
    host: String,
    port: u16,
}

impl Origin {
    fn of(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let (scheme, default_port) = [("http", 80), ("https", 443)]
            .into_iter()
            .find(|(scheme, _)| uri.scheme_str() == Some(scheme))?;
        Some(Self {
            scheme,
            host: uri.host()?.to_ascii_lowercase(),
            port: uri.port_u16().unwrap_or(default_port),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(public_url: Option<&str>, http: &str, https: &str) -> Site {
        let [game, http, https] =
            ["192.0.2.1:7878", http, https].map(|text| Vec::from_iter(text.parse().ok()));
        Site::new(public_url, &game, &http, &https)
    }

    #[test]
    fn it_names_the_address_that_others_can_reach() {
        assert_eq!(
            site(None, "192.0.2.1:7879", "192.0.2.1:8443").play,
            "http://192.0.2.1:7879/play"
        );
        assert_eq!(
            site(None, "127.0.0.1:7879", "192.0.2.1:8443").play,
            "https://192.0.2.1:8443/play"
        );
        let public = site(
            Some("https://Example.org:8443/guessd/"),
            "127.0.0.1:7879",
            "",
        );
        assert_eq!(
            (&*public.join, &*public.play),
            (
                "nc example.org 7878",
                "https://Example.org:8443/guessd/play"
            )
        );
        assert_eq!(
            site(Some("http://[2001:db8::1]"), "", "").join,
            "nc 2001:db8::1 7878"
        );
    }

    #[test]
    fn an_origin_is_its_scheme_host_and_port() {
        let site = site(Some("https://example.org/guessd"), "127.0.0.1:7879", "");
        for (url, host, is_own) in [
            ("https://example.org", "127.0.0.1:7879", true),
            (
                "https://EXAMPLE.org:443/guessd/play?table=t",
                "127.0.0.1:7879",
                true,
            ),
            ("http://localhost:7879", "localhost:7879", true),
            ("https://lab.example.edu", "lab.example.edu", true),
            ("http://example.org", "127.0.0.1:7879", false),
            ("http://localhost:8000", "localhost:7879", false),
            ("https://example.org.example.com", "example.org", false),
            ("https://example.org@example.com", "example.org", false),
            ("null", "null", false),
            ("", "", false),
        ] {
            let headers = HeaderMap::from_iter([(header::HOST, host.parse().unwrap())]);
            assert_eq!(site.is_own(url, &headers), is_own, "{url} at {host}");
        }
    }
}
