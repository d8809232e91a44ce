//! Coloured polylines, and their rasterization.

/// Red, green and blue.
pub type Colour = [u8; 3];
pub const CONTOUR_COLOUR: Colour = [255, 32, 32];
pub const SEGMENT_COLOUR: Colour = [24, 96, 255];

/// A polyline to draw. Integer coordinates are pixel centres.
pub struct Stroke {
    pub points: Vec<[f32; 2]>,
    pub closed: bool,
    pub colour: Colour,
}

impl Stroke {
    /// Calls `set_pixel` with the column and row of each pixel of the line that is in the image.
    pub fn plot_pixels(&self, size: [usize; 2], mut set_pixel: impl FnMut(usize, usize)) {
        let ends = self.points.iter().skip(1).chain(self.points.first().filter(|_| self.closed));
        for (start, end) in self.points.iter().zip(ends) {
            // One pixel per integer coordinate along the axis on which the line is longer.
            let major = usize::from((end[1] - start[1]).abs() > (end[0] - start[0]).abs());
            let minor = 1 - major;
            let span = end[major] - start[major];
            let first = start[major].min(end[major]).round() as i64;
            let last = start[major].max(end[major]).round() as i64;
            for along in first..=last {
                let fraction = if span == 0.0 {
                    0.0
                } else {
                    ((along as f32 - start[major]) / span).clamp(0.0, 1.0)
                };
                let across = (start[minor] + fraction * (end[minor] - start[minor])).round() as i64;
                let position = if major == 0 { [along, across] } else { [across, along] };
                // A negative coordinate wraps, and so fails the bounds check.
                let [x, y] = position.map(|coordinate| coordinate as usize);
                if x < size[0] && y < size[1] {
                    set_pixel(x, y);
                }
            }
        }
    }
}
