//! Shares a few permits fairly among lanes, so that a long queue in one lane delays the others by one turn only.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct FairSemaphore<K> {
    permits: usize,
    longest_lane: usize,
    gate: Arc<Semaphore>,
    /// A lane lives as long as somebody is in it.
    lanes: Mutex<HashMap<K, Weak<Semaphore>>>,
}

pub struct Permit {
    _head_of_lane: OwnedSemaphorePermit,
    _gate: OwnedSemaphorePermit,
}

impl<K: Hash + Eq> FairSemaphore<K> {
    pub fn new(permits: usize, longest_lane: usize) -> Self {
        Self {
            permits,
            longest_lane,
            gate: Arc::new(Semaphore::new(permits)),
            lanes: Mutex::default(),
        }
    }

    /// Waits for a permit, or returns `None` if the lane is full. Only the head of each lane queues
    /// at the gate, which serves in order.
    pub async fn acquire(&self, lane: K) -> Option<Permit> {
        let head_of_lane = self.join(lane)?.acquire_owned().await.ok()?;
        Some(Permit {
            _head_of_lane: head_of_lane,
            _gate: Arc::clone(&self.gate).acquire_owned().await.ok()?,
        })
    }

    fn join(&self, key: K) -> Option<Arc<Semaphore>> {
        let mut lanes = self.lanes.lock();
        if let Some(lane) = lanes.get(&key).and_then(Weak::upgrade) {
            return (Arc::strong_count(&lane) <= self.longest_lane).then_some(lane);
        }
        // Sweeping only when the map would otherwise grow keeps it small at a constant cost a call.
        if lanes.len() == lanes.capacity() {
            lanes.retain(|_, lane| lane.strong_count() > 0);
        }
        let lane = Arc::new(Semaphore::new(self.permits));
        lanes.insert(key, Arc::downgrade(&lane));
        Some(lane)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_flood_in_one_lane_is_cut_off_and_does_not_hold_up_another() {
        let (semaphore, order) = (
            Arc::new(FairSemaphore::new(1, 5)),
            Arc::new(Mutex::new(String::new())),
        );
        let blocker = semaphore.acquire('f').await;
        let mut tasks = tokio::task::JoinSet::new();
        for lane in "ffffffh".chars() {
            let (semaphore, order) = (Arc::clone(&semaphore), Arc::clone(&order));
            tasks.spawn(async move {
                let permit = semaphore.acquire(lane).await;
                order.lock().push(if permit.is_some() { lane } else { '-' });
            });
            tokio::task::yield_now().await;
        }
        drop(blocker);
        tasks.join_all().await;
        assert_eq!(*order.lock(), "--hffff");
    }

    #[tokio::test]
    async fn empty_lanes_are_forgotten() {
        let semaphore = FairSemaphore::new(1, 5);
        for lane in 0..1000 {
            semaphore.acquire(lane).await.unwrap();
        }
        assert!(semaphore.lanes.lock().len() < 10);
    }
}
