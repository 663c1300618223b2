//! Checks and changes passwords and registers names, off the runtime and in fair turns.

use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tracing::{error, info};

use super::Accounts;
use super::fair_semaphore::{FairSemaphore, Permit};
use super::password_cache::PasswordCache;
use super::unsaved::Target;
use crate::protocol::lookalike::fold;
use crate::protocol::name::Name;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Refusal};
use crate::server::accounts::password::{Hasher, has_invented};
use crate::server::metrics::Limit;
use crate::store::Account;

/// Each hasher holds 19 MiB.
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
    /// Wrong, but only by characters that look alike.
    LookalikePassword,
    /// The name is new, and it is the password of the account that follows it.
    Swapped,
    RegistrationOff,
    TooManyAccounts,
    QueueFull,
    CannotSave,
    CannotHash,
}

impl LoginError {
    pub fn refusal(self) -> Refusal {
        let code = match self {
            Self::WrongPassword | Self::LookalikePassword | Self::Swapped => Code::BadLogin,
            Self::RegistrationOff => Code::NotAllowed,
            Self::TooManyAccounts | Self::QueueFull => Code::Busy,
            Self::CannotSave | Self::CannotHash => Code::ServerError,
        };
        code.because(match self {
            Self::WrongPassword => "That name has another password. Retry, or pick another.",
            Self::LookalikePassword => "That differs from the password only by a look-alike dash, quote, space or letter. Type it, don't paste it.",
            Self::Swapped => "The name comes first: LOGIN NAME PASSWORD.",
            Self::RegistrationOff => "That name is not on the roster, and registration is off. Use the login you were given.",
            Self::TooManyAccounts => "The server has no room for another account. Play as a guest.",
            Self::QueueFull => "Too many logins are waiting. Try again in a moment.",
            Self::CannotSave => "The server cannot save now, so nothing was changed. Try later.",
            Self::CannotHash => "The server could not check the password. Ask its operator to reset it.",
        })
    }
}

/// The queue that a login waits in. A flood fills only its own lane, even from an address that a
/// class shares.
#[derive(Hash, PartialEq, Eq)]
enum Lane {
    Repeat,
    Register,
    Account(AccountId),
}

impl Attempt {
    fn lane(&self, account: Option<&Account>) -> (IpAddr, Lane) {
        let first = account.map_or(Lane::Register, |account| Lane::Account(account.id));
        (
            self.address,
            if self.is_repeat { Lane::Repeat } else { first },
        )
    }
}

pub struct Logins {
    semaphore: FairSemaphore<(IpAddr, Lane)>,
    hashers: Mutex<Vec<Hasher>>,
    cache: PasswordCache,
}

impl Logins {
    pub fn new(longest_lane: usize) -> Self {
        let hashers =
            std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_HASHERS));
        Self {
            semaphore: FairSemaphore::new(hashers, longest_lane),
            hashers: Mutex::default(),
            cache: PasswordCache::new(),
        }
    }
}

impl Accounts {
    /// The same attempt with its last word as the name, if that word names an account and the first does not.
    pub fn swapped(&self, attempt: &Attempt) -> Option<Attempt> {
        let words = format!("{} {}", attempt.name.as_str(), attempt.password);
        let (password, name) = words.rsplit_once([' ', '\t'])?;
        let name = name.parse().ok()?;
        let is_known = |name| self.named(name).is_some();
        (is_known(&name) && !is_known(&attempt.name)).then(|| Attempt {
            name: name.clone(),
            password: password.trim_ascii_end().to_owned(),
            ..*attempt
        })
    }

    /// Refuses an attempt that would register a password as a name, where the boards would show it.
    ///
    /// Anybody can use this to try a password, so it is checked and counted as in any other login.
    pub async fn refuse_if_swapped(self: &Arc<Self>, swapped: &Attempt) -> Result<(), LoginError> {
        if has_invented(swapped.password.as_bytes()) {
            return Err(LoginError::Swapped);
        } else if self.config.roster_only {
            return Ok(());
        }
        match self.log_in(swapped).await {
            Ok(_) | Err(LoginError::LookalikePassword) => Err(LoginError::Swapped),
            Err(LoginError::QueueFull) => Err(LoginError::QueueFull),
            Err(_) => Ok(()),
        }
    }

    pub async fn log_in(self: &Arc<Self>, attempt: &Attempt) -> Result<Admission, LoginError> {
        let mut permit = None;
        // Looks again after each wait, since another connection may have registered or proved this name meanwhile.
        loop {
            let account = self.named(&attempt.name);
            match &account {
                Some(account)
                    if self
                        .logins
                        .cache
                        .accepts(account, &attempt.password, permit.is_none()) =>
                {
                    return Ok(Admission {
                        account: account.clone(),
                        is_new: false,
                    });
                }
                None if self.config.roster_only => return Err(LoginError::RegistrationOff),
                None if self.count() >= self.config.max_accounts => {
                    self.metrics.count_limit(Limit::Accounts);
                    return Err(LoginError::TooManyAccounts);
                }
                _ => {}
            }
            match (permit.take(), account) {
                (None, account) => {
                    permit = Some(self.wait_for_permit(attempt.lane(account.as_ref())).await?)
                }
                (Some(permit), Some(account)) => {
                    if !self
                        .verify(permit, &account, attempt.password.clone())
                        .await?
                    {
                        self.metrics.count_limit(Limit::WrongPassword);
                        return Err(self.explain(&account, attempt).await);
                    }
                    // Otherwise the password was changed during the check.
                    if self.with_hash(account.id, &account.password_hash).is_some() {
                        return Ok(Admission {
                            account,
                            is_new: false,
                        });
                    }
                }
                (Some(permit), None) => {
                    if let Some(account) = self.register(permit, attempt).await? {
                        return Ok(Admission {
                            account,
                            is_new: true,
                        });
                    }
                }
            }
        }
    }

    /// Returns once the new password is on disk, and from then on the old one is refused.
    pub async fn change_password(
        self: &Arc<Self>,
        id: AccountId,
        password: String,
        address: IpAddr,
    ) -> Result<(), LoginError> {
        let permit = self.wait_for_permit((address, Lane::Repeat)).await?;
        let hash = self
            .store_password(permit, Target::Existing(id), password.clone())
            .await?;
        let account = self.with_hash(id, &hash).ok_or(LoginError::CannotSave)?;
        self.logins.cache.remember(&account, &password);
        info!(name = account.name.as_str(), %address, "changed their password");
        Ok(())
    }

    async fn wait_for_permit(&self, lane: (IpAddr, Lane)) -> Result<Permit, LoginError> {
        let permit = self.logins.semaphore.acquire(lane).await;
        permit
            .ok_or(LoginError::QueueFull)
            .inspect_err(|_| self.metrics.count_limit(Limit::LoginQueue))
    }

    async fn verify(
        self: &Arc<Self>,
        permit: Permit,
        account: &Account,
        password: String,
    ) -> Result<bool, LoginError> {
        let account = account.clone();
        // The cache is filled before the permit is released, so that the next login for this name
        // needs no hash.
        let check = move |accounts: &Self, hasher: &mut Hasher| {
            let is_right = hasher.verify(&password, &account.password_hash)?;
            if is_right {
                accounts.logins.cache.remember(&account, &password);
            }
            Ok(is_right)
        };
        self.with_hasher(permit, check).await
    }

    /// Finds out whether a wrong password differs only by look-alike characters. It runs after a
    /// full hash has failed, so the answer costs a guesser as much as any other guess.
    async fn explain(self: &Arc<Self>, account: &Account, attempt: &Attempt) -> LoginError {
        let folded = fold(&attempt.password);
        let is_alike = match self.logins.cache.looks_right(account, &attempt.password) {
            Some(is_alike) => is_alike,
            None if folded == attempt.password => false,
            None => match self.wait_for_permit(attempt.lane(Some(account))).await {
                Ok(permit) => self.verify(permit, account, folded.into_owned()).await == Ok(true),
                Err(_) => false,
            },
        };
        if is_alike {
            LoginError::LookalikePassword
        } else {
            LoginError::WrongPassword
        }
    }

    /// Creates the account. Returns `None` if somebody else got the name, or the last free account,
    /// first.
    async fn register(
        self: &Arc<Self>,
        permit: Permit,
        attempt: &Attempt,
    ) -> Result<Option<Account>, LoginError> {
        let target = Target::NewAccount(attempt.name.clone());
        let hash = self
            .store_password(permit, target, attempt.password.clone())
            .await?;
        let ours = self
            .named(&attempt.name)
            .and_then(|account| self.with_hash(account.id, &hash));
        let Some(account) = ours else { return Ok(None) };
        self.logins.cache.remember(&account, &attempt.password);
        info!(name = account.name.as_str(), address = %attempt.address, "registered");
        Ok(Some(account))
    }

    /// Hashes and saves a password, and returns the hash. Its salt is random, so the caller can
    /// tell by it which account took it.
    async fn store_password(
        self: &Arc<Self>,
        permit: Permit,
        target: Target,
        password: String,
    ) -> Result<String, LoginError> {
        let hash = self
            .with_hasher(permit, move |_, hasher| hasher.hash(&password))
            .await?;
        self.queue_password(target, hash.clone())
            .await
            .map_err(|_| LoginError::CannotSave)?;
        Ok(hash)
    }

    /// The account, if that is its password's hash.
    fn with_hash(&self, id: AccountId, hash: &str) -> Option<Account> {
        self.directory
            .lock()
            .get(id)
            .filter(|account| *account.password_hash == *hash)
            .cloned()
    }

    async fn with_hasher<T: Send + 'static>(
        self: &Arc<Self>,
        permit: Permit,
        work: impl FnOnce(&Self, &mut Hasher) -> Result<T, argon2::password_hash::Error>
        + Send
        + 'static,
    ) -> Result<T, LoginError> {
        self.metrics.password_hashes.inc();
        let accounts = Arc::clone(self);
        let done = tokio::task::spawn_blocking(move || {
            let mut hasher = accounts.logins.hashers.lock().pop().unwrap_or_default();
            let result = work(&accounts, &mut hasher);
            accounts.logins.hashers.lock().push(hasher);
            // The permit is held until now even if the client has gone. Otherwise hanging up could
            // start hashes without limit.
            drop(permit);
            result
                .inspect_err(|cause| error!("cannot hash a password: {cause}"))
                .ok()
        });
        done.await.ok().flatten().ok_or(LoginError::CannotHash)
    }
}
