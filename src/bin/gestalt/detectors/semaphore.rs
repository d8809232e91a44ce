//! A weighted semaphore, which limits the memory and the GPU detectors in use.

use parking_lot::{Condvar, Mutex};

/// Waiters are served in FIFO order, so small requests cannot starve a large one.
#[derive(Debug)]
pub struct Semaphore {
    capacity: u64,
    state: Mutex<State>,
    state_changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    acquired: u64,
    next_ticket: u64,
    current_ticket: u64,
}

/// Releases its weight when dropped.
#[derive(Debug)]
pub struct Permit<'a> {
    semaphore: &'a Semaphore,
    pub weight: u64,
}

impl Semaphore {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, state: Mutex::default(), state_changed: Condvar::new() }
    }

    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// Blocks until `weight` is available. A weight above the capacity is granted once no other
    /// permit is held.
    pub fn acquire(&self, weight: u64) -> Permit<'_> {
        let mut state = self.state.lock();
        let ticket = state.next_ticket;
        state.next_ticket += 1;
        self.state_changed.wait_while(&mut state, |state| {
            state.current_ticket != ticket
                || (state.acquired > 0 && state.acquired + weight > self.capacity)
        });
        state.current_ticket += 1;
        state.acquired += weight;
        self.state_changed.notify_all();
        Permit { semaphore: self, weight }
    }

    /// Does not block, so a thread that already holds a permit cannot deadlock.
    pub fn try_acquire(&self, weight: u64) -> Option<Permit<'_>> {
        let mut state = self.state.lock();
        if state.current_ticket != state.next_ticket || state.acquired + weight > self.capacity {
            return None;
        }
        state.acquired += weight;
        Some(Permit { semaphore: self, weight })
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.semaphore.state.lock().acquired -= self.weight;
        self.semaphore.state_changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn only_an_exclusive_permit_exceeds_capacity() {
        let semaphore = &Semaphore::new(100);
        let total_weight = &AtomicU64::new(0);
        std::thread::scope(|scope| {
            for weight in [10, 45, 60, 60, 250] {
                scope.spawn(move || {
                    for _ in 0..200 {
                        let _permit = semaphore.acquire(weight);
                        let other_weight = total_weight.fetch_add(weight, SeqCst);
                        std::thread::yield_now();
                        total_weight.fetch_sub(weight, SeqCst);
                        assert!(other_weight == 0 || other_weight + weight <= 100);
                    }
                });
            }
        });
    }

    #[test]
    fn try_acquire_fails_above_capacity() {
        let semaphore = Semaphore::new(100);
        let _permit = semaphore.try_acquire(70).unwrap();
        assert!(semaphore.try_acquire(31).is_none());
        assert!(semaphore.try_acquire(30).is_some());
    }
}
