//! The accounts as last committed, so that neither a login nor a board has to read the disk.

mod directory;
mod fair_semaphore;
mod login;
pub mod password;
mod password_cache;
#[cfg(test)]
mod tests;
mod unsaved;

use std::sync::Arc;

use parking_lot::Mutex;

pub use self::directory::{Directory, Named};
use self::login::Logins;
pub use self::login::{Admission, Attempt, LoginError};
use self::unsaved::NewPassword;
use crate::protocol::name::{GUEST_PREFIX, Name};
use crate::protocol::player::{AccountId, Player};
use crate::server::config::Config;
use crate::server::metrics::Metrics;
use crate::store::{self, Account, ChangeLog, Changes, Persistent, SaveQueue, Transaction};

pub struct Accounts {
    directory: Mutex<Directory<Account>>,
    logins: Logins,
    unsaved: Mutex<Vec<NewPassword>>,
    config: Config,
    metrics: Arc<Metrics>,
    saves: Arc<SaveQueue>,
    on_removal: Box<dyn Fn(AccountId) + Send + Sync>,
}

impl Named for Account {
    fn login(&self) -> &str {
        self.name.as_str()
    }
}

impl Accounts {
    /// `on_removal` is told of each account that a subcommand deletes.
    pub fn new(
        config: &Config,
        metrics: Arc<Metrics>,
        saves: Arc<SaveQueue>,
        on_removal: impl Fn(AccountId) + Send + Sync + 'static,
    ) -> Self {
        Self {
            directory: Mutex::default(),
            logins: Logins::new(config.max_waiting_logins),
            unsaved: Mutex::default(),
            config: config.clone(),
            metrics,
            saves,
            on_removal: Box::new(on_removal),
        }
    }

    pub fn own_name(&self, player: Player) -> Arc<str> {
        self.name(player, false)
    }

    /// The name that other people see.
    pub fn shown_name(&self, player: Player) -> Arc<str> {
        self.name(player, self.config.aliases)
    }

    pub fn exists(&self, id: AccountId) -> bool {
        self.directory.lock().get(id).is_some()
    }

    pub fn named(&self, name: &Name) -> Option<Account> {
        self.directory.lock().named(name.as_str()).cloned()
    }

    pub fn login(&self, id: AccountId) -> Option<Arc<str>> {
        Some(self.directory.lock().get(id)?.name.clone().into())
    }

    pub fn password_hash(&self, id: AccountId) -> Option<Arc<str>> {
        Some(Arc::clone(&self.directory.lock().get(id)?.password_hash))
    }

    fn name(&self, player: Player, aliases: bool) -> Arc<str> {
        match player {
            Player::Guest(number) => format!("{GUEST_PREFIX}{number}").into(),
            Player::Account(id) => self
                .directory
                .lock()
                .get(id)
                .map_or_else(|| "removed".into(), |account| account.shown(aliases)),
        }
    }

    fn count(&self) -> usize {
        self.directory.lock().iter().len()
    }

    /// Adds or replaces accounts that are on disk.
    fn remember(&self, accounts: impl IntoIterator<Item = Account>) {
        let mut directory = self.directory.lock();
        for account in accounts {
            directory.insert(account.id, account);
        }
        self.metrics.accounts.set(directory.iter().len() as i64);
    }
}

impl Persistent for Accounts {
    fn reload(&self, transaction: &Transaction<'_>) -> store::Result<()> {
        self.remember(transaction.accounts()?);
        Ok(())
    }

    fn catch_up(&self, transaction: &Transaction<'_>, changed: &ChangeLog) -> store::Result<()> {
        for &id in changed.ids("players") {
            match transaction.account_with_id(id)? {
                Some(account) => self.remember([account]),
                None if self.exists(id) => {
                    self.directory.lock().remove(id);
                    (self.on_removal)(id);
                }
                None => {}
            }
        }
        self.metrics.accounts.set(self.count() as i64);
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        self.take_passwords()
    }
}
