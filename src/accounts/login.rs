//! Checks passwords and registers names, off the runtime and in fair turns.

use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tracing::{error, info};

use super::Accounts;
use super::fair_semaphore::{FairSemaphore, Permit};
use super::password_cache::PasswordCache;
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
    semaphore: FairSemaphore<(IpAddr, Lane)>,
    hashers: Mutex<Vec<Hasher>>,
    cache: PasswordCache,
}

impl Logins {
    pub fn new(longest_lane: usize) -> Self {
        let hashers = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_HASHERS));
        Self {
            semaphore: FairSemaphore::new(hashers, longest_lane),
            hashers: Mutex::default(),
            cache: PasswordCache::new(),
        }
    }
}

impl Accounts {
    pub async fn log_in(self: &Arc<Self>, attempt: &Attempt) -> Result<Admission, LoginError> {
        let mut permit = None;
        // Looks again after each wait, since another connection may have registered or proved this name meanwhile.
        loop {
            let account = self.named(&attempt.name);
            match &account {
                Some(account) if self.logins.cache.accepts(account, &attempt.password, permit.is_none()) => {
                    return Ok(Admission { account: account.clone(), is_new: false });
                }
                None if self.config.roster_only => return Err(LoginError::NotOnRoster),
                None if self.count() >= self.config.max_accounts => {
                    self.metrics.count_limit(Limit::Accounts);
                    return Err(LoginError::TooManyAccounts);
                }
                _ => {}
            }
            match (permit.take(), account) {
                (None, account) => permit = Some(self.wait_for_permit(attempt, account).await?),
                (Some(permit), Some(account)) => return self.verify(permit, account, attempt).await,
                (Some(permit), None) => {
                    if let Some(account) = self.register(permit, attempt).await? {
                        return Ok(Admission { account, is_new: true });
                    }
                }
            }
        }
    }

    async fn wait_for_permit(
        &self,
        attempt: &Attempt,
        account: Option<Account>,
    ) -> Result<Permit, LoginError> {
        let lane = if attempt.is_repeat {
            Lane::Repeat
        } else {
            account.map_or(Lane::Register, |account| Lane::Account(account.id))
        };
        let permit = self.logins.semaphore.acquire((attempt.address, lane)).await;
        permit.ok_or(LoginError::QueueFull).inspect_err(|_| self.metrics.count_limit(Limit::LoginQueue))
    }

    async fn verify(
        self: &Arc<Self>,
        permit: Permit,
        account: Account,
        attempt: &Attempt,
    ) -> Result<Admission, LoginError> {
        let (checked, password) = (account.clone(), attempt.password.clone());
        // Remembered before the turn passes on, so that the next in line for this name needs no hash.
        let check = move |accounts: &Self, hasher: &mut Hasher| {
            let is_right = hasher.verify(&password, &checked.password_hash)?;
            if is_right {
                accounts.logins.cache.remember(&checked, &password);
            }
            Ok(is_right)
        };
        if self.with_hasher(permit, check).await? {
            return Ok(Admission { account, is_new: false });
        }
        self.metrics.count_limit(Limit::WrongPassword);
        Err(LoginError::WrongPassword)
    }

    /// `None` if somebody else got the name, or the last free account, first.
    async fn register(
        self: &Arc<Self>,
        permit: Permit,
        attempt: &Attempt,
    ) -> Result<Option<Account>, LoginError> {
        let password = attempt.password.clone();
        let hash = self.with_hasher(permit, move |_, hasher| hasher.hash(&password)).await?;
        self.queue_registration(attempt.name.clone(), hash.clone())
            .await
            .map_err(|_| LoginError::CannotSave)?;
        // The salt is random, so only the account that this made has this hash.
        let is_ours = |account: &Account| *account.password_hash == hash;
        let Some(account) = self.named(&attempt.name).filter(is_ours) else { return Ok(None) };
        self.logins.cache.remember(&account, &attempt.password);
        info!(name = account.name.as_str(), address = %attempt.address, "registered");
        Ok(Some(account))
    }

    async fn with_hasher<T: Send + 'static>(
        self: &Arc<Self>,
        permit: Permit,
        work: impl FnOnce(&Self, &mut Hasher) -> Result<T, argon2::password_hash::Error> + Send + 'static,
    ) -> Result<T, LoginError> {
        self.metrics.password_hashes.inc();
        let accounts = Arc::clone(self);
        let done = tokio::task::spawn_blocking(move || {
            let mut hasher = accounts.logins.hashers.lock().pop().unwrap_or_default();
            let result = work(&accounts, &mut hasher);
            accounts.logins.hashers.lock().push(hasher);
            // Held to here even if the client has gone, or hanging up would start hashes without limit.
            drop(permit);
            result.inspect_err(|cause| error!("cannot hash a password: {cause}")).ok()
        });
        done.await.ok().flatten().ok_or(LoginError::CannotHash)
    }
}
