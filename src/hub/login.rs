//! Checks passwords and registers names, off the runtime and in fair turns.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use hmac::digest::CtOutput;
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use sha2::Sha256;
use tokio::time::Instant;
use tracing::{error, info};

use super::Hub;
use super::turnstile::{Turn, Turnstile};
use crate::metrics::Limit;
use crate::name::Name;
use crate::password::Hasher;
use crate::player::AccountId;
use crate::store::Account;

/// Each holds 19 MiB.
const MOST_HASHERS: usize = 4;
/// Several classes behind one address, and about 20 s of hashing on one core.
const LONGEST_LANE: usize = 1000;
/// After this many wrong passwords in a minute, even the right one waits for a hash. A guesser could otherwise
/// take any slow answer for a no, and hang up.
const FAILURES_BEFORE_CAUTION: u32 = 5;
const FAILURE_MEMORY: Duration = Duration::from_mins(1);

pub struct Attempt {
    pub name: Name,
    pub password: String,
    pub address: IpAddr,
    /// Whether this connection has cost a hash before.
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

/// Kept in memory only, under a key that dies with the process.
type Proof = CtOutput<Hmac<Sha256>>;

#[derive(Default)]
struct History {
    /// Of the password that was last right, so that reconnecting costs no hash.
    proof: Option<Proof>,
    failures: u32,
    last_failure: Option<Instant>,
}

impl History {
    fn recent_failures(&self) -> u32 {
        if self.last_failure.is_some_and(|last| last.elapsed() < FAILURE_MEMORY) { self.failures } else { 0 }
    }
}

pub struct Logins {
    turnstile: Turnstile<(IpAddr, Lane)>,
    hashers: Mutex<Vec<Hasher>>,
    histories: Mutex<HashMap<AccountId, History>>,
    keyed: Hmac<Sha256>,
}

impl Logins {
    pub fn new() -> Self {
        let hashers = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_HASHERS));
        Self {
            turnstile: Turnstile::new(hashers, LONGEST_LANE),
            hashers: Mutex::default(),
            histories: Mutex::default(),
            keyed: Hmac::new(&rand::random::<[u8; 64]>().into()),
        }
    }

    /// Covers the stored hash too, so that a reset of the password voids it.
    fn proof(&self, stored_hash: &str, password: &str) -> Proof {
        self.keyed.clone().chain_update(stored_hash).chain_update([0]).chain_update(password).finalize()
    }

    fn remembers(&self, account: &Account, password: &str) -> bool {
        let proof = Some(self.proof(&account.password_hash, password));
        let trusts =
            |history: &History| history.recent_failures() < FAILURES_BEFORE_CAUTION && history.proof == proof;
        self.histories.lock().get(&account.id).is_some_and(trusts)
    }

    fn note(&self, id: AccountId, proof_if_right: Option<Proof>) {
        let mut histories = self.histories.lock();
        let history = histories.entry(id).or_default();
        if proof_if_right.is_some() {
            history.proof = proof_if_right;
        } else {
            history.failures = history.recent_failures().saturating_add(1);
            history.last_failure = Some(Instant::now());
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
                Some(account) if self.logins.remembers(account, &attempt.password) => {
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
        let (id, stored, password) =
            (account.id, Arc::clone(&account.password_hash), attempt.password.clone());
        // Noted on the hashing thread, so that hanging up cannot hide a failure.
        let check = move |hub: &Self, hasher: &mut Hasher| {
            let is_right = hasher.verify(&password, &stored)?;
            hub.logins.note(id, is_right.then(|| hub.logins.proof(&stored, &password)));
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
        let proof = self.logins.proof(&hash, &attempt.password);
        let created =
            self.saves.register(attempt.name.clone(), hash).await.map_err(|_| LoginError::CannotSave)?;
        let Some(account) = self.account(&attempt.name).filter(|_| created) else { return Ok(None) };
        self.logins.note(account.id, Some(proof));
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
