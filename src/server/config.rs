//! Everything about a server that can be set.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

/// The settings of a [`Server`](crate::Server). Start from [`Config::default`] and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where to serve the game. If empty, port 7878 of both loopback addresses.
    pub listen: Vec<SocketAddr>,
    /// Where to serve the scoreboard.
    pub web: Web,
    /// Where, and with which certificate, to serve the game through TLS.
    pub tls: Option<Tls>,
    /// Where to serve the web side through TLS too, with the certificate of `tls` or `certificate`.
    pub https_listen: Option<SocketAddr>,
    /// A certificate chain and its key, as PEM, for `https_listen` on a server without `tls`.
    pub certificate: Option<(PathBuf, PathBuf)>,
    /// The address at which people reach the web side, if that is not the server's own.
    pub public_url: Option<String>,
    /// The data file, which is created if it is missing.
    pub data: PathBuf,
    /// A lab file to grade by, or a folder of them. Edits take effect while the server runs.
    pub lab: Option<PathBuf>,
    /// Turns off self-registration, and keeps guests off the boards.
    pub roster_only: bool,
    /// Shows other people an alias in place of each login.
    pub aliases: bool,
    /// Logs every line in and out, with passwords hidden.
    pub log_wire: bool,
    /// Lowered if the process may not open that many files.
    pub max_connections: usize,
    /// Off by default, since a class shares one address.
    pub max_per_address: Option<usize>,
    /// Nobody can register once there are this many accounts.
    pub max_accounts: usize,
    /// Logins that may wait in one lane: those of one address for one name, or for new names.
    pub max_waiting_logins: usize,
    /// Two-player games, waiting and under way.
    pub max_tables: usize,
    /// Leagues, besides `house`.
    pub max_leagues: usize,
    /// Entrants in one league, other than `house`.
    pub max_league_entrants: usize,
    /// Connections to the scoreboard.
    pub max_web_connections: usize,
    /// How long a connection may send nothing.
    pub idle_timeout: Duration,
    /// How long a client may leave its replies unread once the network's buffers are full.
    pub write_timeout: Duration,
    /// How long a TLS handshake, or the header of an HTTP request, may take.
    pub handshake_timeout: Duration,
    /// How long a player at a table may take over a move.
    pub move_timeout: Duration,
    /// How long a command waits for a partner to sit down.
    pub seat_timeout: Duration,
}

/// Where the scoreboard is served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Web {
    /// On the game's addresses, at the next port. If that is taken, the server warns and goes on.
    NextPort,
    /// On this address, which must be free.
    At(SocketAddr),
    /// Nowhere.
    Off,
}

/// The settings of the TLS port.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tls {
    /// Where to listen.
    pub listen: SocketAddr,
    /// The certificate chain, as PEM.
    pub cert: PathBuf,
    /// The private key, as PEM.
    pub key: PathBuf,
}

impl Tls {
    /// Takes the fields in their order.
    pub fn new(listen: SocketAddr, cert: PathBuf, key: PathBuf) -> Self {
        Self { listen, cert, key }
    }
}

pub const DEFAULT_PORT: u16 = 7878;
/// The bounds of every limit that counts something.
pub const COUNTS: RangeInclusive<u64> = 1..=100_000_000;
/// The bounds of every timeout. A year keeps each sum of a time and a timeout far from overflow.
pub const SECONDS: RangeInclusive<f64> = 0.01..=365.0 * 86_400.0;

impl Config {
    pub(crate) fn certificate_files(&self) -> Option<(PathBuf, PathBuf)> {
        self.tls
            .as_ref()
            .map(|tls| (tls.cert.clone(), tls.key.clone()))
            .or_else(|| self.certificate.clone())
    }

    /// Names the first field that is outside its bounds.
    pub(crate) fn check(&self) -> Result<(), String> {
        let counts = [
            ("max_connections", self.max_connections),
            ("max_per_address", self.max_per_address.unwrap_or(1)),
            ("max_accounts", self.max_accounts),
            ("max_waiting_logins", self.max_waiting_logins),
            ("max_tables", self.max_tables),
            ("max_leagues", self.max_leagues),
            ("max_league_entrants", self.max_league_entrants),
            ("max_web_connections", self.max_web_connections),
        ];
        let timeouts = [
            ("idle_timeout", self.idle_timeout),
            ("write_timeout", self.write_timeout),
            ("handshake_timeout", self.handshake_timeout),
            ("move_timeout", self.move_timeout),
            ("seat_timeout", self.seat_timeout),
        ];
        if let Some((name, count)) = counts
            .iter()
            .find(|(_, count)| !COUNTS.contains(&(*count as u64)))
        {
            return Err(format!("{name} must be in {COUNTS:?}, not {count}"));
        }
        if let Some(url) = &self.public_url {
            let uri = url
                .parse::<axum::http::Uri>()
                .ok()
                .filter(|uri| uri.query().is_none() && !url.contains('#'));
            if !uri.is_some_and(|uri| matches!(uri.scheme_str(), Some("http" | "https"))) {
                return Err(format!(
                    "the public URL must be like https://example.org/guessd, not {url:?}"
                ));
            }
        }
        if self.https_listen.is_some() && self.certificate_files().is_none() {
            return Err("https_listen needs a certificate and its key".to_owned());
        }
        match timeouts
            .iter()
            .find(|(_, time)| !SECONDS.contains(&time.as_secs_f64()))
        {
            Some((name, time)) => Err(format!(
                "{name} must be in {SECONDS:?} seconds, not {time:?}"
            )),
            None => Ok(()),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: Vec::new(),
            web: Web::NextPort,
            tls: None,
            https_listen: None,
            certificate: None,
            public_url: None,
            data: "guessd.db".into(),
            lab: None,
            roster_only: false,
            aliases: false,
            log_wire: false,
            max_connections: 10_000,
            max_per_address: None,
            max_accounts: 250_000,
            // Several classes behind one address, and about 25 s of hashing on one core.
            max_waiting_logins: 1_000,
            max_tables: 5_000,
            max_leagues: 100,
            max_league_entrants: 256,
            // A browser opens up to six at first, and a lecture hall holds 1,000 of them.
            max_web_connections: 8_000,
            idle_timeout: Duration::from_mins(30),
            write_timeout: Duration::from_mins(1),
            handshake_timeout: Duration::from_secs(10),
            move_timeout: Duration::from_mins(1),
            seat_timeout: Duration::from_mins(5),
        }
    }
}
