//! The angles of the orientation bins. Bin 0 is centred on the x axis, and bins turn towards y.

use crate::base::fixed_point::to_q15;

/// The angular width of a bin, in radians.
fn bin_width(bin_count: u32) -> f64 {
    std::f64::consts::PI / f64::from(bin_count)
}

/// The tangents of the bin boundaries below 45°, in Q15.
pub fn build_boundary_tangents(bin_count: u32) -> Vec<i16> {
    let boundary = |index| (f64::from(index) + 0.5) * bin_width(bin_count);
    (0..bin_count / 4).map(|index| to_q15(libm::tan(boundary(index))) as i16).collect()
}

/// The direction of a contour whose gradient is in `bin`: radians from the x axis towards the
/// y axis, at least 0 and below π.
pub fn contour_angle(bin: u32, bin_count: u32) -> f64 {
    f64::from((bin + bin_count / 2) % bin_count) * bin_width(bin_count)
}
