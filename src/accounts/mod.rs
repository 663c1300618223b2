//! The accounts as last committed, so that neither a login nor a board has to read the disk.

mod fair_semaphore;
mod login;
mod password_cache;
mod registration;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use self::login::Logins;
pub use self::login::{Admission, Attempt, LoginError};
use self::registration::Registration;
use crate::config::Config;
use crate::metrics::Metrics;
use crate::name::{GUEST_PREFIX, Name};
use crate::player::{AccountId, Player};
use crate::store::{self, Account, Changes, Persistent, SaveQueue, Transaction};

pub struct Accounts {
    directory: Mutex<Directory>,
    logins: Logins,
    registrations: Mutex<Vec<Registration>>,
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
        self.students += u64::from(account.on_roster);
        self.ids.insert(account.name.key(), account.id);
        self.accounts.insert(account.id, account);
    }

    fn name(&self, player: Player, aliases: bool) -> Arc<str> {
        match player {
            Player::Guest(number) => format!("{GUEST_PREFIX}{number}").into(),
            Player::Account(id) => {
                self.accounts.get(&id).map_or_else(|| "removed".into(), |account| account.shown(aliases))
            }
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
            registrations: Mutex::default(),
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
        self.directory.lock().accounts.get(&id).is_some_and(|account| account.on_roster)
    }

    fn count(&self) -> usize {
        self.directory.lock().accounts.len()
    }

    pub fn named(&self, name: &Name) -> Option<Account> {
        let directory = self.directory.lock();
        directory.accounts.get(directory.ids.get(&name.key())?).cloned()
    }
}

impl Persistent for Accounts {
    fn reload(&self, transaction: &Transaction<'_>) -> store::Result<()> {
        let mut fresh = Directory::default();
        transaction.accounts()?.into_iter().for_each(|account| fresh.add(account));
        self.metrics.accounts.set(fresh.accounts.len() as i64);
        let earlier = std::mem::replace(&mut *self.directory.lock(), fresh);
        earlier.accounts.into_keys().filter(|&id| !self.exists(id)).for_each(&self.on_removal);
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        self.take_registrations()
    }
}
