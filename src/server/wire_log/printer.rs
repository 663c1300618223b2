//! Writes one connection's lines to the log, as far as its allowance goes.

use std::net::IpAddr;
use std::sync::Arc;

use tokio::time::Instant;
use tracing::info;

use super::allowance::{Allowance, Sender};
use crate::protocol::name::GUEST_PREFIX;
use crate::server::metrics::Limit;
use crate::server::shared::Shared;

pub struct Printer {
    name: Arc<str>,
    connection: u64,
    sender: Sender,
    allowance: Allowance,
    skipped: u64,
    /// Skipped lines are reported only after a printed one, or the reports would have no limit.
    has_printed: bool,
    shared: Arc<Shared>,
}

impl Printer {
    pub fn new(connection: u64, address: IpAddr, shared: Arc<Shared>) -> Self {
        let sender = Sender::Guest(address);
        Self {
            name: format!("{GUEST_PREFIX}{connection}").into(),
            connection,
            allowance: shared.log_allowances.take(&sender, Instant::now()),
            sender,
            skipped: 0,
            has_printed: false,
            shared,
        }
    }

    pub fn log_in(&mut self, name: Arc<str>) {
        self.give_back_allowance();
        (self.sender, self.name) = (Sender::Account(Arc::clone(&name)), name);
        self.allowance = self
            .shared
            .log_allowances
            .take(&self.sender, Instant::now());
    }

    pub fn print(&mut self, line: &str) {
        if self.allowance.check(Instant::now()) {
            self.has_printed = true;
            self.report_skipped();
            self.write(line);
            return;
        }
        if self.skipped == 0 {
            self.shared.metrics.count_limit(Limit::WireLog);
        }
        self.skipped += 1;
    }

    pub fn report_skipped(&mut self) {
        if self.has_printed && self.skipped > 0 {
            let skipped = std::mem::take(&mut self.skipped);
            self.write(&format!(
                "[{skipped} lines skipped: they came too fast to log]"
            ));
        }
    }

    fn write(&mut self, line: &str) {
        self.allowance.spend(line, Instant::now());
        info!(target: "guessd::wire", connection = self.connection, "{} {line}", self.name);
    }

    fn give_back_allowance(&self) {
        self.shared
            .log_allowances
            .give_back(self.sender.clone(), self.allowance, Instant::now());
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        self.give_back_allowance();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::server::config::Config;

    /// Prints lines that cost 1 KiB each, and returns how many of them were shown.
    fn shown(printer: &mut Printer, lines: u64) -> u64 {
        let skipped = printer.skipped;
        (0..lines).for_each(|_| printer.print(&"x".repeat(946)));
        lines + skipped - printer.skipped
    }

    #[tokio::test(start_paused = true)]
    async fn reconnecting_renews_no_allowance_and_uses_up_nobody_elses() {
        for looper in [None, Some("ada")] {
            let shared = Shared::new(Config::default());
            let connect = |name: Option<&str>| {
                let mut printer = Printer::new(1, [127, 0, 0, 1].into(), Arc::clone(&shared));
                if let Some(name) = name {
                    printer.log_in(name.into());
                }
                printer
            };
            let mut guest = connect(None);
            let run = || {
                (0..50)
                    .map(|_| shown(&mut connect(looper), 10))
                    .sum::<u64>()
            };
            assert_eq!(run(), 193);
            assert_eq!(shown(&mut guest, 100), 100);
            assert_eq!(shown(&mut connect(Some("bob")), 100), 100);
            tokio::time::advance(Duration::from_secs(10)).await;
            assert_eq!(run(), 80);
        }
    }
}
