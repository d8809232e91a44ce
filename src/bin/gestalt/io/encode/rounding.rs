//! Rounds numbers for text formats, where further digits would be noise and double the file size.

/// Coordinates are written to 0.01 px.
pub const COORDINATE_DECIMALS: i32 = 2;

pub fn round_to_decimals(value: impl Into<f64>, decimals: i32) -> f64 {
    let factor = 10_f64.powi(decimals);
    // Adding zero turns -0 into 0.
    (value.into() * factor).round() / factor + 0.0
}

pub fn round_points(points: &[[f32; 2]]) -> Vec<[f64; 2]> {
    let round_coordinate = |value| round_to_decimals(value, COORDINATE_DECIMALS);
    points.iter().map(|point| point.map(round_coordinate)).collect()
}
