//! Remembers each account's right password as a keyed digest, so that reconnecting costs no hash.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hmac::digest::CtOutput;
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use sha2::Sha256;
use tokio::time::Instant;

use crate::protocol::lookalike::fold;
use crate::protocol::player::AccountId;
use crate::store::Account;

/// After this many wrong passwords, even the right one waits for a hash. A guesser could otherwise take any slow
/// answer for a no, hang up, and guess as fast as the network allows.
const MISSES_BEFORE_CAUTION: u32 = 5;
const MISS_MEMORY: Duration = Duration::from_mins(1);

struct Entry {
    digest: CtOutput<Hmac<Sha256>>,
    /// The digest of the password with its look-alike characters folded.
    folded: CtOutput<Hmac<Sha256>>,
    /// The stored hash that the password matched.
    password_hash: Arc<str>,
    misses: u32,
    last_miss: Instant,
}

/// The digests are in memory only, under a key that dies with the process.
pub struct PasswordCache {
    keyed: Hmac<Sha256>,
    by_account: Mutex<HashMap<AccountId, Entry>>,
}

impl PasswordCache {
    pub fn new() -> Self {
        Self {
            keyed: Hmac::new(&rand::random::<[u8; 64]>().into()),
            by_account: Mutex::default(),
        }
    }

    pub fn remember(&self, account: &Account, password: &str) {
        let (digest, folded) = (
            self.digest(account, password),
            self.digest(account, &fold(password)),
        );
        let mut by_account = self.by_account.lock();
        let (misses, last_miss) = by_account
            .get(&account.id)
            .map_or((0, Instant::now()), |entry| (entry.misses, entry.last_miss));
        let password_hash = Arc::clone(&account.password_hash);
        by_account.insert(
            account.id,
            Entry {
                digest,
                folded,
                password_hash,
                misses,
                last_miss,
            },
        );
    }

    /// Whether the password is right but for look-alike characters. `None` if the right one is not known.
    pub fn looks_right(&self, account: &Account, password: &str) -> Option<bool> {
        let (folded, by_account) = (
            self.digest(account, &fold(password)),
            self.by_account.lock(),
        );
        let entry = by_account
            .get(&account.id)
            .filter(|entry| entry.password_hash == account.password_hash)?;
        Some(entry.folded == folded)
    }

    /// Whether the password may pass without a hash. A miss is counted here, since a guesser need
    /// not wait for the hash.
    pub fn accepts(&self, account: &Account, password: &str, is_new_attempt: bool) -> bool {
        let digest = self.digest(account, password);
        let mut by_account = self.by_account.lock();
        let Some(entry) = by_account.get_mut(&account.id) else {
            return false;
        };
        if entry.last_miss.elapsed() >= MISS_MEMORY {
            entry.misses = 0;
        }
        let is_right = entry.digest == digest;
        if !is_right && is_new_attempt {
            entry.misses = entry.misses.saturating_add(1);
            entry.last_miss = Instant::now();
        }
        is_right && entry.misses < MISSES_BEFORE_CAUTION
    }

    /// The digest covers the stored hash too, so that a reset of the password voids it.
    fn digest(&self, account: &Account, password: &str) -> CtOutput<Hmac<Sha256>> {
        let keyed = self.keyed.clone();
        keyed
            .chain_update(&*account.password_hash)
            .chain_update([0])
            .chain_update(password)
            .finalize()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn guesses_that_never_reach_a_hasher_still_end_the_quick_answers_for_a_minute() {
        let (name, alias, password_hash) = ("ada".parse().unwrap(), "owl".into(), "hash".into());
        let ada = Account {
            id: 1,
            name,
            alias,
            password_hash,
        };
        let cache = PasswordCache::new();
        cache.remember(&ada, "right");
        for _ in 0..5 {
            assert!(cache.accepts(&ada, "right", true));
            assert!(!cache.accepts(&ada, "wrong", true));
        }
        cache.remember(&ada, "right");
        assert!(!cache.accepts(&ada, "right", true));
        tokio::time::advance(MISS_MEMORY).await;
        assert!(cache.accepts(&ada, "right", true));
    }
}
