//! Checks passwords and registers names, off the runtime and in fair turns.

use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tracing::{error, info};

use super::Hub;
use super::proofs::Proofs;
use super::turnstile::{Turn, Turnstile};
use crate::metrics::Limit;
use crate::name::Name;
use crate::password::Hasher;
use crate::player::AccountId;
use crate::store::Account;

/// Each holds 19 MiB.
const MOST_HASHERS: usize = 4;

pub struct Attempt {
    pub name: Name,
    pub password: String,
    pub address: IpAddr,
    /// Whether this connection has tried to log in before.
    pub is_repeat: bool,
}

pub struct Admission {
    pub account: Account,
    pub is_new: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoginError {
    WrongPassword,
    NotOnRoster,
    TooManyAccounts,
    QueueFull,
    CannotSave,
    CannotHash,
}

/// Floods end up in lanes of their own, even from an address that they share with a class.
#[derive(Hash, PartialEq, Eq)]
enum Lane {
    Repeat,
    Register,
    Account(AccountId),
}

pub struct Logins {
    turnstile: Turnstile<(IpAddr, Lane)>,
    hashers: Mutex<Vec<Hasher>>,
    proofs: Proofs,
}

impl Logins {
    pub fn new(longest_lane: usize) -> Self {
        let hashers = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_HASHERS));
        Self {
            turnstile: Turnstile::new(hashers, longest_lane),
            hashers: Mutex::default(),
            proofs: Proofs::new(),
        }
    }
}

impl Hub {
    pub async fn log_in(self: &Arc<Self>, attempt: &Attempt) -> Result<Admission, LoginError> {
        let mut turn = None;
        // Looks again after each wait, since another connection may have registered or proved this name meanwhile.
        loop {
            let account = self.account(&attempt.name);
            match &account {
                Some(account) if self.logins.proofs.vouch_for(account, &attempt.password, turn.is_none()) => {
                    return Ok(Admission { account: account.clone(), is_new: false });
                }
                None if self.config.roster_only => return Err(LoginError::NotOnRoster),
                None if self.account_count() >= self.config.max_accounts => {
                    self.metrics.count_limit(Limit::Accounts);
                    return Err(LoginError::TooManyAccounts);
                }
                _ => {}
            }
            match (turn.take(), account) {
                (None, account) => turn = Some(self.wait_for_turn(attempt, account).await?),
                (Some(turn), Some(account)) => return self.verify(turn, account, attempt).await,
                (Some(turn), None) => {
                    if let Some(account) = self.register(turn, attempt).await? {
                        return Ok(Admission { account, is_new: true });
                    }
                }
            }
        }
    }

    async fn wait_for_turn(&self, attempt: &Attempt, account: Option<Account>) -> Result<Turn, LoginError> {
        let lane = if attempt.is_repeat {
            Lane::Repeat
        } else {
            account.map_or(Lane::Register, |account| Lane::Account(account.id))
        };
        let turn = self.logins.turnstile.enter((attempt.address, lane)).await;
        turn.ok_or(LoginError::QueueFull).inspect_err(|_| self.metrics.count_limit(Limit::LoginQueue))
    }

    async fn verify(
        self: &Arc<Self>,
        turn: Turn,
        account: Account,
        attempt: &Attempt,
    ) -> Result<Admission, LoginError> {
        let (checked, password) = (account.clone(), attempt.password.clone());
        // Remembered before the turn passes on, so that the next in line for this name needs no hash.
        let check = move |hub: &Self, hasher: &mut Hasher| {
            let is_right = hasher.verify(&password, &checked.password_hash)?;
            if is_right {
                hub.logins.proofs.remember(&checked, &password);
            }
            Ok(is_right)
        };
        if self.with_hasher(turn, check).await? {
            return Ok(Admission { account, is_new: false });
        }
        self.metrics.count_limit(Limit::WrongPassword);
        Err(LoginError::WrongPassword)
    }

    /// `None` if somebody else got the name, or the last free account, first.
    async fn register(
        self: &Arc<Self>,
        turn: Turn,
        attempt: &Attempt,
    ) -> Result<Option<Account>, LoginError> {
        let password = attempt.password.clone();
        let hash = self.with_hasher(turn, move |_, hasher| hasher.hash(&password)).await?;
        self.saves.register(attempt.name.clone(), hash.clone()).await.map_err(|_| LoginError::CannotSave)?;
        // The salt is random, so only the account that this made has this hash.
        let is_ours = |account: &Account| *account.password_hash == hash;
        let Some(account) = self.account(&attempt.name).filter(is_ours) else { return Ok(None) };
        self.logins.proofs.remember(&account, &attempt.password);
        info!(name = account.name.as_str(), address = %attempt.address, "registered");
        Ok(Some(account))
    }

    async fn with_hasher<T: Send + 'static>(
        self: &Arc<Self>,
        turn: Turn,
        work: impl FnOnce(&Self, &mut Hasher) -> Result<T, argon2::password_hash::Error> + Send + 'static,
    ) -> Result<T, LoginError> {
        self.metrics.password_hashes.inc();
        let hub = Arc::clone(self);
        let done = tokio::task::spawn_blocking(move || {
            let mut hasher = hub.logins.hashers.lock().pop().unwrap_or_default();
            let result = work(&hub, &mut hasher);
            hub.logins.hashers.lock().push(hasher);
            // Held to here even if the client has gone, or hanging up would start hashes without limit.
            drop(turn);
            result.inspect_err(|cause| error!("cannot hash a password: {cause}")).ok()
        });
        done.await.ok().flatten().ok_or(LoginError::CannotHash)
    }
}
