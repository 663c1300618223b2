//! Who is connected: counts connections against their limits, and can tell any of them to close.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;

use crate::protocol::closing::Closing;
use crate::protocol::player::AccountId;
use crate::server::config::Config;
use crate::server::metrics::{Limit, Metrics};

pub struct Presence {
    open: Mutex<OpenConnections>,
    /// How many times any connection has been told to close. It changes only under the lock.
    close_orders: AtomicU32,
    is_stopping: AtomicBool,
    max_connections: usize,
    max_per_address: Option<usize>,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct OpenConnections {
    by_number: HashMap<u64, OpenConnection>,
    per_address: HashMap<IpAddr, usize>,
    last_number: u64,
}

#[derive(Default)]
struct OpenConnection {
    account: Option<AccountId>,
    /// See [`ConnectionPermit::replace`].
    client: Option<NonZeroU64>,
    close_order: Option<Closing>,
    task: Option<Waker>,
}

/// One connection's share of the limits, given back on drop.
pub struct ConnectionPermit {
    presence: Arc<Presence>,
    pub number: u64,
    pub address: IpAddr,
    /// The value of `close_orders` when this connection last found that no order was meant for it.
    orders_seen: Option<u32>,
}

impl Presence {
    pub fn new(config: &Config, metrics: Arc<Metrics>) -> Self {
        let &Config {
            max_connections,
            max_per_address,
            ..
        } = config;
        Self {
            open: Mutex::default(),
            close_orders: 0.into(),
            is_stopping: false.into(),
            max_connections,
            max_per_address,
            metrics,
        }
    }

    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Result<ConnectionPermit, Closing> {
        let mut open = self.open.lock();
        let from_there = open.per_address.get(&address).copied().unwrap_or(0);
        if open.by_number.len() >= self.max_connections {
            self.metrics.count_limit(Limit::Connections);
            return Err(Closing::Full);
        } else if self.max_per_address.is_some_and(|most| from_there >= most) {
            self.metrics.count_limit(Limit::PerAddress);
            return Err(Closing::AddressFull);
        } else if self.is_stopping() {
            return Err(Closing::Shutdown);
        }
        open.last_number += 1;
        let number = open.last_number;
        open.by_number.insert(number, OpenConnection::default());
        open.per_address.insert(address, from_there + 1);
        self.metrics.connections.inc();
        Ok(ConnectionPermit {
            presence: Arc::clone(self),
            number,
            address,
            orders_seen: None,
        })
    }

    /// Closes every connection, and admits no more.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
        self.order_close(Closing::Shutdown, |_| true);
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::SeqCst)
    }

    pub fn disconnect_removed(&self, id: AccountId) {
        self.order_close(Closing::Removed, |open| open.account == Some(id));
    }

    fn order_close(&self, reason: Closing, whom: impl Fn(&OpenConnection) -> bool) {
        let mut open = self.open.lock();
        for connection in open.by_number.values_mut().filter(|open| whom(open)) {
            self.close_orders.fetch_add(1, Ordering::SeqCst);
            connection.close_order.get_or_insert(reason);
            connection.task.iter().for_each(Waker::wake_by_ref);
        }
    }
}

impl ConnectionPermit {
    /// Ready when the server wants the connection closed. Only the connection's own task may call it.
    ///
    /// It runs for every move, where a channel for each connection would cost a cache miss. The one count that all
    /// of them read stays in the cache.
    pub fn poll_close_order(&mut self, context: &Context<'_>) -> Poll<Closing> {
        let orders = Some(self.presence.close_orders.load(Ordering::SeqCst));
        if self.orders_seen != orders
            && let Some(connection) = self.presence.open.lock().by_number.get_mut(&self.number)
        {
            if let Some(reason) = connection.close_order {
                return Poll::Ready(reason);
            }
            connection.task = Some(context.waker().clone());
            self.orders_seen = orders;
        }
        Poll::Pending
    }

    /// Closes any earlier connection that gave the same secret number. A client whose network has changed
    /// notices long before the server does, and would otherwise find its old connection in its seat.
    pub fn replace(&self, client: NonZeroU64) {
        self.presence
            .order_close(Closing::Lost, |open| open.client == Some(client));
        if let Some(connection) = self.presence.open.lock().by_number.get_mut(&self.number) {
            connection.client = Some(client);
        }
    }

    pub fn set_account(&self, id: AccountId) {
        if let Some(connection) = self.presence.open.lock().by_number.get_mut(&self.number) {
            connection.account = Some(id);
        }
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        let mut open = self.presence.open.lock();
        open.by_number.remove(&self.number);
        if let Entry::Occupied(mut count) = open.per_address.entry(self.address) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        self.presence.metrics.connections.dec();
    }
}
