//! Repeats a workload, and takes the median time.

use std::time::{Duration, Instant};

use gestalt_contours::{Error, Timings};
use serde::{Serialize, Serializer};

use crate::io::encode::round_to_decimals;

/// A backend with a fixed list of images.
pub trait Workload {
    fn image_count(&self) -> usize;
    /// Processes every image, and waits for completion.
    fn run_pass(&mut self) -> Result<(), Error>;
    fn profile_image(&mut self, index: usize) -> Result<Timings, Error>;
}

/// The field names are JSON keys.
#[derive(Debug, Serialize)]
pub struct Measurement {
    /// From pixels in host memory to the result in host memory. For `resident`, both are on the
    /// device.
    pub ms_per_image: f64,
    /// Each stage's name and milliseconds per image, from separate profiling passes.
    #[serde(serialize_with = "serialize_as_map")]
    pub stages: Vec<(&'static str, f64)>,
}

fn serialize_as_map<S: Serializer>(
    pairs: &[(&str, f64)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

/// Runs one warm-up pass, `pass_count` timed passes, and `pass_count` profiling passes.
pub fn measure_median(workload: &mut impl Workload, pass_count: u16) -> Result<Measurement, Error> {
    debug_assert!(pass_count > 0);
    workload.run_pass()?;
    let mut pass_times = Vec::new();
    for _ in 0..pass_count {
        let start_time = Instant::now();
        workload.run_pass()?;
        pass_times.push(start_time.elapsed());
    }
    pass_times.sort();

    let mut profiles: Vec<Timings> =
        (0..pass_count).map(|_| profile_pass(workload)).collect::<Result<_, _>>()?;
    profiles.sort_by_key(|timings| timings.stages().iter().map(|(_, time)| time).sum::<Duration>());

    let image_count = workload.image_count() as f64;
    let to_ms_per_image =
        |time: Duration| round_to_decimals(time.as_secs_f64() * 1e3 / image_count, 4);
    let median_index = usize::from(pass_count / 2);
    let stages = profiles[median_index].stages().iter();
    Ok(Measurement {
        ms_per_image: to_ms_per_image(pass_times[median_index]),
        stages: stages.map(|&(stage, time)| (stage, to_ms_per_image(time))).collect(),
    })
}

/// Each stage's total time over all images.
fn profile_pass(workload: &mut impl Workload) -> Result<Timings, Error> {
    let mut totals = Timings::default();
    for index in 0..workload.image_count() {
        for &(stage, time) in workload.profile_image(index)?.stages() {
            totals.add(stage, time);
        }
    }
    Ok(totals)
}
