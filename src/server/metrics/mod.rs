//! The server's counters, which Prometheus scrapes and the scoreboard's chart shows.

mod forecast_totals;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use strum::VariantNames;

pub use self::forecast_totals::ForecastTotals;
use crate::games::forecaster::Opponent;
use crate::leaderboard::Board;
use crate::protocol::closing::Closing;
use crate::store::CommitMetrics;

type Counters = Family<[(&'static str, String); 1], Counter>;

/// The limits whose hits are counted. Each name is a label in `/metrics`.
#[derive(Clone, Copy, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    Connections,
    PerAddress,
    Descriptors,
    Idle,
    NotReading,
    LineLength,
    WrongPassword,
    LoginQueue,
    Accounts,
    Tables,
    TlsHandshake,
    WebConnections,
    WebHeader,
    #[strum(serialize = "websocket_message")]
    WebSocketMessage,
    Leagues,
    LeagueEntrants,
    WireLog,
}

/// The moves played against one forecaster, and how many of them it foresaw.
pub struct HitCounters {
    pub moves: Counter,
    pub hits: Counter,
    /// The `ranked_` counters include only the scored moves of ranked games.
    pub ranked_moves: Counter,
    pub ranked_hits: Counter,
}

pub struct Metrics {
    pub connections: Gauge,
    pub tables: Gauge,
    pub accounts: Gauge,
    pub commands: Counter,
    pub password_hashes: Counter,
    pub commits: CommitMetrics,
    /// The index is [`Opponent::index`].
    pub forecasts: Vec<HitCounters>,
    results: Vec<(Board, Counter)>,
    limits: Vec<Counter>,
    closes: Counters,
    registry: Registry,
}

impl Metrics {
    /// Every series starts at zero, so that a rate over its first event is right.
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("guessd");
        let mut family =
            |name: &str, help: &str| registered(&mut registry, name, help, Counters::default());
        let series = |family: &Counters, label, value: &str| {
            family.get_or_create_owned(&[(label, value.to_owned())])
        };
        let results = family("results", "Results added to a board");
        let limits = family("limit_hits", "Times a limit was reached");
        let closes = family("closes", "Connections closed");
        let moves = family("forecast_moves", "Moves played against a forecaster");
        let hits = family("forecast_hits", "Moves that a forecaster foresaw");
        for closing in Closing::ALL {
            series(&closes, "reason", closing.name());
        }
        let hit_counters = |opponent: Opponent| {
            let [moves, hits] =
                [&moves, &hits].map(|family| series(family, "opponent", opponent.name()));
            HitCounters {
                moves,
                hits,
                ranked_moves: Counter::default(),
                ranked_hits: Counter::default(),
            }
        };
        let mut gauge = |name, help| registered(&mut registry, name, help, Gauge::default());
        let connections = gauge("connections", "Open game connections");
        let tables = gauge("tables", "Two-player games, waiting or under way");
        let accounts = gauge("accounts", "Registered names");
        let mut counter = |name, help| registered(&mut registry, name, help, Counter::default());
        let commands = counter("commands", "Lines received");
        let password_hashes = counter("password_hashes", "Runs of argon2");
        let commits = CommitMetrics {
            seconds: Histogram::new(exponential_buckets(0.000_25, 2.0, 14)),
            failures: Counter::default(),
        };
        let CommitMetrics { seconds, failures } = commits.clone();
        registry.register("commit_seconds", "Time to write and sync a batch", seconds);
        registry.register("commit_failures", "Batches that failed", failures);
        Self {
            connections,
            tables,
            accounts,
            commands,
            password_hashes,
            commits,
            forecasts: Opponent::all().map(hit_counters).collect(),
            results: Board::all()
                .map(|board| (board, series(&results, "board", &board.to_string())))
                .collect(),
            limits: Limit::VARIANTS
                .iter()
                .map(|name| series(&limits, "limit", name))
                .collect(),
            closes,
            registry,
        }
    }

    pub fn count_limit(&self, limit: Limit) {
        self.limits[limit as usize].inc();
    }

    pub fn count_result(&self, board: Board) {
        if let Some((_, counter)) = self.results.iter().find(|(other, _)| *other == board) {
            counter.inc();
        }
    }

    pub fn count_close(&self, closing: Closing) {
        self.closes
            .get_or_create(&[("reason", closing.name().to_owned())])
            .inc();
    }

    pub fn closed_connections(&self) -> u64 {
        let count = |closing: &Closing| {
            self.closes
                .get_or_create(&[("reason", closing.name().to_owned())])
                .get()
        };
        Closing::ALL.iter().map(count).sum()
    }

    /// Writes every metric in the OpenMetrics text format.
    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }
}

fn registered<M: prometheus_client::registry::Metric + Clone>(
    registry: &mut Registry,
    name: &str,
    help: &str,
    metric: M,
) -> M {
    registry.register(name, help, metric.clone());
    metric
}
