//! Fits the connection limits to the number of files that the process may open.

use tracing::warn;

use crate::server::config::Config;

/// The descriptors reserved for the data file and its side files, the listeners, the runtimes, the
/// standard streams and health checks.
const OWN: usize = 48;
/// The descriptors reserved for connections that are being told that the server is full.
const REFUSALS: usize = 256;

/// Raises the process's limit or, failing that, lowers the limits in `config`. Returns how many
/// refused connections may be open at once.
pub fn fit(config: &mut Config) -> usize {
    let spare = config.max_web_connections.saturating_add(REFUSALS);
    let wanted = config
        .max_connections
        .saturating_add(spare)
        .saturating_add(OWN);
    let allowed = rlimit::increase_nofile_limit(wanted as u64)
        .map_or(wanted, |limit| limit.try_into().unwrap_or(wanted));
    if allowed >= wanted {
        return REFUSALS;
    }
    let spare = spare.min(allowed / 4);
    config.max_web_connections = config.max_web_connections.min(spare - spare / 3);
    let room = allowed.saturating_sub(spare + OWN).max(1);
    if room < config.max_connections {
        warn!(
            "only {allowed} files may be open, so --max-connections is lowered to {room}; raise `ulimit -n` to {wanted} for more"
        );
        config.max_connections = room;
    }
    spare / 3
}
