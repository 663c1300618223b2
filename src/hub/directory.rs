//! The accounts as last committed, so that neither a login nor a board has to read the disk.

use std::collections::HashMap;
use std::sync::Arc;

use super::Hub;
use crate::name::{GUEST_PREFIX, Name};
use crate::player::{AccountId, Player};
use crate::protocol::closing::Closing;
use crate::store::Account;

#[derive(Default)]
pub struct Directory {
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

impl Hub {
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

    pub fn account_exists(&self, id: AccountId) -> bool {
        self.directory.lock().accounts.contains_key(&id)
    }

    pub(super) fn is_on_roster(&self, id: AccountId) -> bool {
        self.directory.lock().accounts.get(&id).is_some_and(|account| account.on_roster)
    }

    pub(super) fn account_count(&self) -> usize {
        self.directory.lock().accounts.len()
    }

    pub(super) fn account(&self, name: &Name) -> Option<Account> {
        let directory = self.directory.lock();
        directory.accounts.get(directory.ids.get(&name.key())?).cloned()
    }

    pub(super) fn add_account(&self, account: Account) {
        self.directory.lock().add(account);
        self.metrics.accounts.inc();
    }

    /// Takes over what a subcommand has changed, and sends away whoever it removed.
    pub(super) fn replace_accounts(&self, accounts: Vec<Account>) {
        self.metrics.accounts.set(accounts.len() as i64);
        let ids: Vec<AccountId> = accounts.iter().map(|account| account.id).collect();
        let mut fresh = Directory::default();
        accounts.into_iter().for_each(|account| fresh.add(account));
        let mut removed = std::mem::replace(&mut *self.directory.lock(), fresh).accounts;
        for id in ids {
            removed.remove(&id);
        }
        for &id in removed.keys() {
            self.leaderboard.lock().remove(Player::Account(id));
        }
        self.dismiss(Closing::Removed, |account| account.is_some_and(|id| removed.contains_key(&id)));
    }
}
