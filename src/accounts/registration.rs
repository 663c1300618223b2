//! New accounts on their way to the disk.

use tokio::sync::oneshot;

use super::Accounts;
use crate::name::Name;
use crate::store::{self, Account, Changes, Receipt, Transaction};

pub struct Registration {
    name: Name,
    password_hash: String,
    settled: oneshot::Sender<()>,
}

struct Registrations<'a> {
    accounts: &'a Accounts,
    wanted: Vec<Registration>,
    made: Vec<Account>,
}

impl Accounts {
    /// The receipt comes once the account has been made or turned down. It fails if the disk does.
    pub(super) fn queue_registration(&self, name: Name, password_hash: String) -> Receipt {
        let (settled, receipt) = oneshot::channel();
        self.registrations.lock().push(Registration { name, password_hash, settled });
        self.saves.wake_writer();
        receipt
    }

    pub(super) fn take_registrations(&self) -> Option<Box<dyn Changes + '_>> {
        let wanted = std::mem::take(&mut *self.registrations.lock());
        (!wanted.is_empty())
            .then(|| Box::new(Registrations { accounts: self, wanted, made: Vec::new() }) as _)
    }
}

impl Changes for Registrations<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> store::Result<()> {
        for Registration { name, password_hash, .. } in &self.wanted {
            let has_room = self.accounts.count() + self.made.len() < self.accounts.config.max_accounts;
            if has_room && transaction.account(name)?.is_none() {
                self.made.push(transaction.add_account(name, password_hash)?);
            }
        }
        Ok(())
    }

    fn committed(self: Box<Self>) {
        self.accounts.metrics.accounts.inc_by(self.made.len() as i64);
        self.made.into_iter().for_each(|account| self.accounts.directory.lock().add(account));
        for registration in self.wanted {
            // Its connection may have gone.
            let _ = registration.settled.send(());
        }
    }
}
