//! The server's flags.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};

use super::logging::LogFormat;
use crate::server::config::{COUNTS, Config, DEFAULT_PORT, SECONDS, Tls, Web};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tls_ports").multiple(true))]
pub struct Flags {
    /// Where to serve the game; may be repeated [default: 127.0.0.1:7878 and [::1]:7878]
    #[arg(long, env = "GUESSD_LISTEN", value_name = "ADDR", value_delimiter = ',', value_parser = address)]
    listen: Vec<SocketAddr>,
    /// Where to serve the scoreboard [default: the game's address, at the next port]
    #[arg(long, env = "GUESSD_WEB", value_name = "ADDR|off", value_parser = web)]
    web: Option<Web>,
    /// The address at which people reach the web side, for the join line and the QR code
    #[arg(long, env = "GUESSD_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
    /// The form of the log
    #[arg(long, env = "GUESSD_LOG_FORMAT", value_name = "FORMAT")]
    #[arg(default_value = "text")]
    pub log_format: LogFormat,

    /// Grade by this lab file, or by every *.toml in this folder. Edits take effect within 2 s
    #[arg(long, env = "GUESSD_LAB", value_name = "FILE|FOLDER")]
    #[arg(help_heading = "Classroom")]
    lab: Option<PathBuf>,
    /// Turn off self-registration, and keep guests off the boards
    #[arg(long, env = "GUESSD_ROSTER_ONLY", value_parser = BoolishValueParser::new(), help_heading = "Classroom")]
    roster_only: bool,
    /// Show other people an alias in place of each login
    #[arg(long, env = "GUESSD_ALIASES", value_parser = BoolishValueParser::new(), help_heading = "Classroom")]
    aliases: bool,
    /// Log every line in and out, with passwords hidden
    #[arg(long, env = "GUESSD_LOG_WIRE", value_parser = BoolishValueParser::new(), help_heading = "Classroom")]
    pub log_wire: bool,

    /// Also serve the game through TLS, here
    #[arg(long, env = "GUESSD_TLS_LISTEN", value_name = "ADDR", value_parser = address, group = "tls_ports", requires_all = ["tls_cert", "tls_key"], help_heading = "TLS")]
    tls_listen: Option<SocketAddr>,
    /// Also serve the web side through TLS, here
    #[arg(long, env = "GUESSD_HTTPS_LISTEN", value_name = "ADDR", value_parser = address, group = "tls_ports", requires_all = ["tls_cert", "tls_key"], help_heading = "TLS")]
    https_listen: Option<SocketAddr>,
    /// The certificate chain, as PEM
    #[arg(long, env = "GUESSD_TLS_CERT", value_name = "FILE")]
    #[arg(requires = "tls_ports", help_heading = "TLS")]
    tls_cert: Option<PathBuf>,
    /// The private key, as PEM
    #[arg(long, env = "GUESSD_TLS_KEY", value_name = "FILE")]
    #[arg(requires = "tls_ports", help_heading = "TLS")]
    tls_key: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Limits")]
    limits: Limits,
}

#[derive(clap::Args)]
struct Limits {
    /// Game connections at once
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_CONNECTIONS", value_name = "N", value_parser = count(), default_value_t = Config::default().max_connections)]
    max_connections: usize,
    /// Game connections from one address [default: no limit]
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_PER_ADDRESS", value_name = "N", value_parser = count())]
    max_per_address: Option<usize>,
    /// Accounts, beyond which nobody can register
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_ACCOUNTS", value_name = "N", value_parser = count(), default_value_t = Config::default().max_accounts)]
    max_accounts: usize,
    /// Logins from one address that may wait for one name, or to register
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_WAITING_LOGINS", value_name = "N", value_parser = count(), default_value_t = Config::default().max_waiting_logins)]
    max_waiting_logins: usize,
    /// Two-player games, waiting and under way
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_TABLES", value_name = "N", value_parser = count(), default_value_t = Config::default().max_tables)]
    max_tables: usize,
    /// Leagues, besides the house league
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_LEAGUES", value_name = "N", value_parser = count(), default_value_t = Config::default().max_leagues)]
    max_leagues: usize,
    /// Entrants in one league, other than the house league
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_LEAGUE_ENTRANTS", value_name = "N", value_parser = count(), default_value_t = Config::default().max_league_entrants)]
    max_league_entrants: usize,
    /// Scoreboard connections at once
    #[arg(long, hide_short_help = true, env = "GUESSD_MAX_WEB_CONNECTIONS", value_name = "N", value_parser = count(), default_value_t = Config::default().max_web_connections)]
    max_web_connections: usize,
    /// How long a connection may send nothing
    #[arg(long, hide_short_help = true, env = "GUESSD_IDLE_TIMEOUT", value_name = "SECONDS", value_parser = seconds, default_value_t = Config::default().idle_timeout.as_secs_f64())]
    idle_timeout: f64,
    /// How long a client may leave its replies unread
    #[arg(long, hide_short_help = true, env = "GUESSD_WRITE_TIMEOUT", value_name = "SECONDS", value_parser = seconds, default_value_t = Config::default().write_timeout.as_secs_f64())]
    write_timeout: f64,
    /// How long a TLS handshake or an HTTP header may take
    #[arg(long, hide_short_help = true, env = "GUESSD_HANDSHAKE_TIMEOUT", value_name = "SECONDS", value_parser = seconds, default_value_t = Config::default().handshake_timeout.as_secs_f64())]
    handshake_timeout: f64,
    /// How long a player at a table may take over a move
    #[arg(long, hide_short_help = true, env = "GUESSD_MOVE_TIMEOUT", value_name = "SECONDS", value_parser = seconds, default_value_t = Config::default().move_timeout.as_secs_f64())]
    move_timeout: f64,
    /// How long a command waits for a partner to sit down
    #[arg(long, hide_short_help = true, env = "GUESSD_SEAT_TIMEOUT", value_name = "SECONDS", value_parser = seconds, default_value_t = Config::default().seat_timeout.as_secs_f64())]
    seat_timeout: f64,
}

impl Flags {
    pub fn into_config(self, data: PathBuf) -> Config {
        let (limits, certificate) = (self.limits, self.tls_cert.zip(self.tls_key));
        Config {
            listen: self.listen,
            web: self.web.unwrap_or(Web::NextPort),
            tls: self
                .tls_listen
                .zip(certificate.clone())
                .map(|(listen, (cert, key))| Tls::new(listen, cert, key)),
            https_listen: self.https_listen,
            certificate,
            public_url: self.public_url,
            data,
            lab: self.lab,
            roster_only: self.roster_only,
            aliases: self.aliases,
            log_wire: self.log_wire,
            max_connections: limits.max_connections,
            max_per_address: limits.max_per_address,
            max_accounts: limits.max_accounts,
            max_waiting_logins: limits.max_waiting_logins,
            max_tables: limits.max_tables,
            max_leagues: limits.max_leagues,
            max_league_entrants: limits.max_league_entrants,
            max_web_connections: limits.max_web_connections,
            idle_timeout: Duration::from_secs_f64(limits.idle_timeout),
            write_timeout: Duration::from_secs_f64(limits.write_timeout),
            handshake_timeout: Duration::from_secs_f64(limits.handshake_timeout),
            move_timeout: Duration::from_secs_f64(limits.move_timeout),
            seat_timeout: Duration::from_secs_f64(limits.seat_timeout),
        }
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(COUNTS)
}

fn seconds(text: &str) -> Result<f64, String> {
    let (least, most) = SECONDS.into_inner();
    match text.parse() {
        Ok(seconds) if SECONDS.contains(&seconds) => Ok(seconds),
        _ => Err(format!("give a number of seconds from {least} to {most}")),
    }
}

/// Also takes a host name, an address without a port, or a port alone, which stays on loopback.
fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok(([127, 0, 0, 1], port).into());
    } else if let Ok(ip) = text.parse::<IpAddr>() {
        return Ok((ip, DEFAULT_PORT).into());
    }
    let found = text
        .to_socket_addrs()
        .ok()
        .and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| {
        format!(
            "give an address and a port, such as 0.0.0.0:{DEFAULT_PORT} or [::1]:{DEFAULT_PORT}"
        )
    })
}

fn web(text: &str) -> Result<Web, String> {
    if text.eq_ignore_ascii_case("off") {
        Ok(Web::Off)
    } else {
        address(text).map(Web::At)
    }
}
