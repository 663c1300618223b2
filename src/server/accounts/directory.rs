//! Finds what belongs to an account by its id, or by its name in any letter case.

use std::collections::{BTreeMap, HashMap};

use crate::protocol::player::AccountId;

pub trait Named {
    fn login(&self) -> &str;
}

pub struct Directory<T> {
    entries: BTreeMap<AccountId, T>,
    /// Keyed by the name in lower case.
    ids: HashMap<String, AccountId>,
}

impl<T: Named> Directory<T> {
    pub fn insert(&mut self, id: AccountId, entry: T) -> &mut T {
        self.remove(id);
        self.ids.insert(entry.login().to_ascii_lowercase(), id);
        self.entries.entry(id).or_insert(entry)
    }

    pub fn remove(&mut self, id: AccountId) -> Option<T> {
        let entry = self.entries.remove(&id)?;
        let key = entry.login().to_ascii_lowercase();
        // After two accounts have swapped names, this one may be the other's already.
        if self.ids.get(&key) == Some(&id) {
            self.ids.remove(&key);
        }
        Some(entry)
    }

    pub fn named(&self, name: &str) -> Option<&T> {
        self.get(
            *self
                .ids
                .get(name)
                .or_else(|| self.ids.get(&name.to_ascii_lowercase()))?,
        )
    }

    pub fn get(&self, id: AccountId) -> Option<&T> {
        self.entries.get(&id)
    }

    /// The caller must not change the entry's name.
    pub fn get_mut(&mut self, id: AccountId) -> Option<&mut T> {
        self.entries.get_mut(&id)
    }

    /// Oldest account first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.entries.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut()
    }
}

impl<T> Default for Directory<T> {
    fn default() -> Self {
        Self {
            entries: BTreeMap::new(),
            ids: HashMap::new(),
        }
    }
}
