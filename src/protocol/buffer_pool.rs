//! Keeps one spare buffer for each thread to lend to the connection that it is serving. The buffer
//! stays in the CPU's cache, and an idle connection holds none.

use std::cell::RefCell;

pub struct BufferPool(RefCell<Vec<u8>>);

impl BufferPool {
    pub const fn new() -> Self {
        Self(RefCell::new(Vec::new()))
    }

    /// Takes the spare buffer, empty. If it is already lent out, this returns an unallocated one.
    #[inline]
    pub fn take(&self) -> Vec<u8> {
        self.0.take()
    }

    #[inline]
    pub fn lend_to(&self, buffer: &mut Vec<u8>) {
        if buffer.capacity() == 0 {
            *buffer = self.take();
        }
    }

    /// Takes `buffer`'s memory, and keeps it as the spare if it is larger than the present one.
    #[inline]
    pub fn give_back(&self, buffer: &mut Vec<u8>) {
        let (mut returned, mut spare) = (std::mem::take(buffer), self.0.borrow_mut());
        if returned.capacity() > spare.capacity() {
            returned.clear();
            *spare = returned;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_connection_gets_the_memory_but_not_the_bytes() {
        let spare = BufferPool::new();
        let mut first = b"LOGIN ada secret".to_vec();
        let mut second = Vec::new();
        let memory = first.as_ptr();
        spare.give_back(&mut first);
        spare.lend_to(&mut second);
        assert_eq!(
            (first.capacity(), second.len(), second.as_ptr()),
            (0, 0, memory)
        );
    }
}
