//! What connections share. Each lock is private to synchronous methods, and no two are ever held together.

mod classroom;
mod directory;
mod login;
mod presence;
mod proofs;
mod save_queue;
mod scores;
mod tables;
mod turnstile;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use parking_lot::Mutex;

pub use self::classroom::Classroom;
use self::directory::Directory;
use self::login::Logins;
pub use self::login::{Admission, Attempt, LoginError};
use self::presence::Presence;
pub use self::presence::Slot;
pub use self::save_queue::Receipt;
use self::save_queue::SaveQueue;
use self::tables::Tables;
pub use self::tables::{Chair, Letter};
pub use self::writer::Writer;
use crate::config::Config;
use crate::course::lab::Lab;
use crate::leaderboard::Leaderboard;
use crate::metrics::Metrics;
use crate::protocol::closing::Closing;

pub struct Hub {
    pub config: Config,
    pub metrics: Metrics,
    pub classroom: Option<Classroom>,
    pub saves: SaveQueue,
    leaderboard: Mutex<Leaderboard>,
    directory: Mutex<Directory>,
    presence: Mutex<Presence>,
    tables: Tables,
    logins: Logins,
    /// How often anybody has been told to close. It changes only under the lock of `presence`.
    dismissals: AtomicU32,
    stopping: AtomicBool,
}

impl Hub {
    /// The accounts and passes come from the [`Writer`].
    pub fn new(config: Config, lab: Option<Lab>, leaderboard: Leaderboard) -> Arc<Self> {
        Arc::new(Self {
            metrics: Metrics::new(),
            classroom: lab.map(Classroom::new),
            saves: SaveQueue::default(),
            leaderboard: Mutex::new(leaderboard),
            directory: Mutex::default(),
            presence: Mutex::default(),
            tables: Tables::new(&config),
            logins: Logins::new(config.max_waiting_logins),
            dismissals: AtomicU32::new(0),
            stopping: AtomicBool::new(false),
            config,
        })
    }

    /// Sends everybody away. The games that this cuts off do not count.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::SeqCst);
        self.tables.close();
        self.dismiss(Closing::Shutdown, |_| true);
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }
}
