//! New accounts and new passwords on their way to the disk. Neither takes effect before it is there.

use tokio::sync::oneshot;

use super::Accounts;
use crate::protocol::name::Name;
use crate::protocol::player::AccountId;
use crate::store::{self, Account, Changes, Receipt, Transaction};

pub enum Target {
    NewAccount(Name),
    Existing(AccountId),
}

pub struct NewPassword {
    target: Target,
    hash: String,
    settled: oneshot::Sender<()>,
}

struct NewPasswords<'a> {
    accounts: &'a Accounts,
    wanted: Vec<NewPassword>,
    written: Vec<Account>,
}

impl Accounts {
    /// The receipt comes once the password has been stored or turned down. It fails if the disk does.
    pub(super) fn queue_password(&self, target: Target, hash: String) -> Receipt {
        let (settled, receipt) = oneshot::channel();
        self.unsaved.lock().push(NewPassword {
            target,
            hash,
            settled,
        });
        self.saves.wake_writer();
        receipt
    }

    pub(super) fn take_passwords(&self) -> Option<Box<dyn Changes + '_>> {
        let wanted = std::mem::take(&mut *self.unsaved.lock());
        (!wanted.is_empty()).then(|| {
            Box::new(NewPasswords {
                accounts: self,
                wanted,
                written: Vec::new(),
            }) as _
        })
    }
}

impl Changes for NewPasswords<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> store::Result<()> {
        let mut count = self.accounts.count();
        for NewPassword { target, hash, .. } in &self.wanted {
            match target {
                Target::NewAccount(name) => {
                    if count < self.accounts.config.max_accounts
                        && transaction.account(name)?.is_none()
                    {
                        self.written.push(transaction.add_account(name, hash)?);
                        count += 1;
                    }
                }
                Target::Existing(id) => {
                    transaction.set_password_hash(*id, hash)?;
                    self.written.extend(transaction.account_with_id(*id)?);
                }
            }
        }
        Ok(())
    }

    fn committed(self: Box<Self>) {
        self.accounts.remember(self.written);
        for password in self.wanted {
            // Its connection may have gone.
            let _ = password.settled.send(());
        }
    }
}
