//! Who the connection is: a guest until a `LOGIN` succeeds.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use crate::protocol::name::Name;
use crate::protocol::player::{AccountId, Player};
use crate::protocol::refusal::{Code, Refusal};
use crate::server::accounts::{Accounts, Admission, Attempt, LoginError};
use crate::server::presence::ConnectionPermit;
use crate::store::Account;

/// The pause after a failed login doubles each time. It holds up only this connection, so nobody can lock a name out.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Identity {
    permit: ConnectionPermit,
    player: Player,
    /// The hash of the password that this connection logged in with.
    password_hash: Option<Arc<str>>,
    has_tried_login: bool,
    failed_logins: u8,
}

/// A `LOGIN` or a `PASSWORD` that waits for its hash, or for the disk.
pub type PendingLogin = Pin<Box<dyn Future<Output = Outcome> + Send>>;

pub enum Outcome {
    Admitted { account: Account, is_new: bool },
    Denied(Name, LoginError),
    PasswordChanged(Result<(), LoginError>),
}

impl Identity {
    pub fn new(permit: ConnectionPermit, account: Option<AccountId>) -> Self {
        Self {
            player: account.map_or(Player::Guest(permit.number), Player::Account),
            permit,
            password_hash: None,
            has_tried_login: false,
            failed_logins: 0,
        }
    }

    pub fn player(&self) -> Player {
        self.player
    }

    pub fn permit(&mut self) -> &mut ConnectionPermit {
        &mut self.permit
    }

    pub fn set_account(&mut self, id: AccountId) {
        self.player = Player::Account(id);
        self.permit.set_account(id);
    }

    pub fn start_login(
        &mut self,
        accounts: &Arc<Accounts>,
        name: Name,
        password: &str,
    ) -> PendingLogin {
        let attempt = Attempt {
            name,
            password: password.to_owned(),
            address: self.permit.address,
            is_repeat: std::mem::replace(&mut self.has_tried_login, true),
        };
        let pause = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(self.failed_logins.into()));
        let swapped = accounts.swapped(&attempt);
        // It may be a guess at that account's password, so it has its pause even if it ends in a new account.
        self.failed_logins = self.failed_logins.saturating_add(swapped.is_some().into());
        let accounts = Arc::clone(accounts);
        Box::pin(async move {
            use LoginError::{LookalikePassword, QueueFull, WrongPassword};
            if let Some(swapped) = swapped {
                let checked = accounts.refuse_if_swapped(&swapped).await;
                tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
                if let Err(error) = checked {
                    return Outcome::Denied(attempt.name, error);
                }
            }
            match accounts.log_in(&attempt).await {
                Ok(Admission { account, is_new }) => Outcome::Admitted { account, is_new },
                Err(error) => {
                    if matches!(error, WrongPassword | LookalikePassword | QueueFull) {
                        tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
                    }
                    Outcome::Denied(attempt.name, error)
                }
            }
        })
    }

    pub fn start_password_change(
        &self,
        accounts: &Arc<Accounts>,
        password: &str,
    ) -> Result<PendingLogin, Refusal> {
        let Player::Account(id) = self.player else {
            return Err(
                Code::NotAllowed.because("A guest has none to change. Type LOGIN NAME PASSWORD.")
            );
        };
        // Otherwise a reset would not shut out somebody who had stolen the password.
        if self.password_hash != accounts.password_hash(id) {
            return Err(
                Code::NotAllowed.because("It has changed since your LOGIN. Log in again first.")
            );
        }
        let accounts = Arc::clone(accounts);
        let (password, address) = (password.to_owned(), self.permit.address);
        Ok(Box::pin(async move {
            Outcome::PasswordChanged(accounts.change_password(id, password, address).await)
        }))
    }

    /// Remembers what a later `LOGIN` or `PASSWORD` needs to know of this one.
    pub fn note(&mut self, outcome: &Outcome, accounts: &Accounts) {
        match outcome {
            Outcome::Admitted { account, .. } => {
                self.password_hash = Some(Arc::clone(&account.password_hash))
            }
            Outcome::Denied(..) => self.failed_logins = self.failed_logins.saturating_add(1),
            Outcome::PasswordChanged(Ok(())) => {
                self.password_hash = self
                    .player
                    .account()
                    .and_then(|id| accounts.password_hash(id));
            }
            Outcome::PasswordChanged(Err(_)) => {}
        }
    }
}
