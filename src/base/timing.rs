//! Per-stage timing.

use std::time::{Duration, Instant};

/// Time spent in each stage, in the order that the stages first ran.
#[derive(Debug, Clone, Default)]
pub struct Timings(Vec<(&'static str, Duration)>);

impl Timings {
    /// Each stage's name and time.
    pub fn stages(&self) -> &[(&'static str, Duration)] {
        &self.0
    }

    /// Adds time to a stage.
    pub fn add(&mut self, stage: &'static str, time: Duration) {
        match self.0.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => self.0.push((stage, time)),
        }
    }
}

/// Attributes the time since the previous record to a stage. A disabled timer reads no clock.
#[derive(Debug, Default)]
pub(crate) struct StageTimer {
    interval_start: Option<Instant>,
    pub timings: Timings,
}

impl StageTimer {
    pub fn new(is_enabled: bool) -> Self {
        Self { interval_start: is_enabled.then(Instant::now), timings: Timings::default() }
    }

    pub fn is_enabled(&self) -> bool {
        self.interval_start.is_some()
    }

    #[inline]
    pub fn record_stage(&mut self, stage: &'static str) {
        if let Some(elapsed) = self.restart_interval() {
            self.timings.add(stage, elapsed);
        }
    }

    /// Divides the interval among stages that ran interleaved on several threads, in proportion to
    /// `thread_timings`.
    pub fn record_parallel_stages(&mut self, thread_timings: &[Timings]) {
        let Some(elapsed) = self.restart_interval() else { return };
        let stages = || thread_timings.iter().flat_map(Timings::stages);
        let busy = stages().map(|(_, time)| *time).sum::<Duration>().max(Duration::from_nanos(1));
        for &(stage, time) in stages() {
            self.timings.add(stage, elapsed.mul_f64(time.div_duration_f64(busy)));
        }
    }

    /// Records the stages that a GPU timed, and the rest of the interval as `remainder_stage`.
    pub fn record_device_stages(&mut self, measured: &Timings, remainder_stage: &'static str) {
        let Some(mut remainder) = self.restart_interval() else { return };
        for &(stage, time) in measured.stages() {
            self.timings.add(stage, time);
            remainder = remainder.saturating_sub(time);
        }
        self.timings.add(remainder_stage, remainder);
    }

    #[inline]
    fn restart_interval(&mut self) -> Option<Duration> {
        let interval_start = self.interval_start.as_mut()?;
        let now = Instant::now();
        Some(now - std::mem::replace(interval_start, now))
    }
}
