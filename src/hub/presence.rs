//! Who is connected: counts connections against their limits, and can tell any of them to close.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll, Waker};

use super::Hub;
use crate::metrics::Limit;
use crate::player::AccountId;
use crate::protocol::closing::Closing;

#[derive(Default)]
pub struct Presence {
    visitors: HashMap<u64, Visitor>,
    per_address: HashMap<IpAddr, usize>,
    last_number: u64,
}

#[derive(Default)]
struct Visitor {
    account: Option<AccountId>,
    dismissal: Option<Closing>,
    task: Option<Waker>,
}

/// A connection's place, given back on drop.
pub struct Slot {
    pub hub: Arc<Hub>,
    pub number: u64,
    pub address: IpAddr,
    /// The hub's count of dismissals when this one last found itself spared.
    spared_at: Option<u32>,
}

impl Hub {
    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Result<Slot, Closing> {
        let mut presence = self.presence.lock();
        let from_there = presence.per_address.get(&address).copied().unwrap_or(0);
        if presence.visitors.len() >= self.config.max_connections {
            self.metrics.count_limit(Limit::Connections);
            return Err(Closing::Full);
        } else if self.config.max_per_address.is_some_and(|most| from_there >= most) {
            self.metrics.count_limit(Limit::PerAddress);
            return Err(Closing::AddressFull);
        } else if self.is_stopping() {
            return Err(Closing::Shutdown);
        }
        presence.last_number += 1;
        let number = presence.last_number;
        presence.visitors.insert(number, Visitor::default());
        presence.per_address.insert(address, from_there + 1);
        self.metrics.connections.inc();
        Ok(Slot { hub: Arc::clone(self), number, address, spared_at: None })
    }

    pub(super) fn dismiss(&self, reason: Closing, whom: impl Fn(Option<AccountId>) -> bool) {
        let mut presence = self.presence.lock();
        self.dismissals.fetch_add(1, Ordering::SeqCst);
        for visitor in presence.visitors.values_mut().filter(|visitor| whom(visitor.account)) {
            visitor.dismissal.get_or_insert(reason);
            visitor.task.iter().for_each(Waker::wake_by_ref);
        }
    }
}

impl Slot {
    /// Ready when the server wants the connection closed. Only the connection's own task may call it.
    ///
    /// It runs for every move, where a channel for each connection would cost a cache miss. The one count that all
    /// of them read stays in the cache.
    pub fn poll_dismissal(&mut self, context: &Context<'_>) -> Poll<Closing> {
        let dismissals = Some(self.hub.dismissals.load(Ordering::SeqCst));
        if self.spared_at != dismissals
            && let Some(visitor) = self.hub.presence.lock().visitors.get_mut(&self.number)
        {
            if let Some(reason) = visitor.dismissal {
                return Poll::Ready(reason);
            }
            visitor.task = Some(context.waker().clone());
            self.spared_at = dismissals;
        }
        Poll::Pending
    }

    pub fn log_in(&self, id: AccountId) {
        if let Some(visitor) = self.hub.presence.lock().visitors.get_mut(&self.number) {
            visitor.account = Some(id);
        }
        // A removal during the password check has missed this connection.
        if !self.hub.account_exists(id) {
            self.hub.dismiss(Closing::Removed, |account| account == Some(id));
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut presence = self.hub.presence.lock();
        presence.visitors.remove(&self.number);
        if let Entry::Occupied(mut count) = presence.per_address.entry(self.address) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        self.hub.metrics.connections.dec();
    }
}
