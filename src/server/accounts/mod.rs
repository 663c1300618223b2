//! The accounts as last committed, so that neither a login nor a board has to read the disk.

mod fair_semaphore;
mod login;
pub mod password;
mod password_cache;
#[cfg(test)]
mod tests;
mod unsaved;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use self::login::Logins;
pub use self::login::{Admission, Attempt, LoginError};
use self::unsaved::NewPassword;
use crate::protocol::name::{GUEST_PREFIX, Name};
use crate::protocol::player::{AccountId, Player};
use crate::server::config::Config;
use crate::server::metrics::Metrics;
use crate::store::{self, Account, ChangeLog, Changes, Persistent, SaveQueue, Transaction};

pub struct Accounts {
    directory: Mutex<Directory>,
    logins: Logins,
    unsaved: Mutex<Vec<NewPassword>>,
    config: Config,
    metrics: Arc<Metrics>,
    saves: Arc<SaveQueue>,
    on_removal: Box<dyn Fn(AccountId) + Send + Sync>,
}

#[derive(Default)]
struct Directory {
    accounts: HashMap<AccountId, Account>,
    ids: HashMap<String, AccountId>,
    students: u64,
}

impl Directory {
    fn add(&mut self, account: Account) {
        self.remove(account.id);
        self.students += u64::from(account.on_roster);
        self.ids.insert(account.name.key(), account.id);
        self.accounts.insert(account.id, account);
    }

    fn remove(&mut self, id: AccountId) {
        let Some(account) = self.accounts.remove(&id) else {
            return;
        };
        self.students -= u64::from(account.on_roster);
        // Another account may have taken the name already.
        if self.ids.get(&account.name.key()) == Some(&id) {
            self.ids.remove(&account.name.key());
        }
    }

    fn name(&self, player: Player, aliases: bool) -> Arc<str> {
        match player {
            Player::Guest(number) => format!("{GUEST_PREFIX}{number}").into(),
            Player::Account(id) => self
                .accounts
                .get(&id)
                .map_or_else(|| "removed".into(), |account| account.shown(aliases)),
        }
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
        self.directory.lock().name(player, false)
    }

    /// The name that other people see.
    pub fn shown_name(&self, player: Player) -> Arc<str> {
        self.directory.lock().name(player, self.config.aliases)
    }

    pub fn roster_size(&self) -> u64 {
        self.directory.lock().students
    }

    pub fn exists(&self, id: AccountId) -> bool {
        self.directory.lock().accounts.contains_key(&id)
    }

    pub fn is_on_roster(&self, id: AccountId) -> bool {
        self.directory
            .lock()
            .accounts
            .get(&id)
            .is_some_and(|account| account.on_roster)
    }

    fn count(&self) -> usize {
        self.directory.lock().accounts.len()
    }

    pub fn named(&self, name: &Name) -> Option<Account> {
        let directory = self.directory.lock();
        directory
            .accounts
            .get(directory.ids.get(&name.key())?)
            .cloned()
    }
}

impl Persistent for Accounts {
    fn reload(&self, transaction: &Transaction<'_>) -> store::Result<()> {
        let (accounts, mut directory) = (transaction.accounts()?, self.directory.lock());
        accounts
            .into_iter()
            .for_each(|account| directory.add(account));
        self.metrics.accounts.set(directory.accounts.len() as i64);
        Ok(())
    }

    fn catch_up(&self, transaction: &Transaction<'_>, changed: &ChangeLog) -> store::Result<()> {
        for &id in changed.ids("players").iter().chain(changed.ids("students")) {
            match transaction.account_with_id(id)? {
                Some(account) => self.directory.lock().add(account),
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
