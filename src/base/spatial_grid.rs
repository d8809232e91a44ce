//! A uniform grid for proximity queries on points.

use super::geometry::Point;

/// Point indices, sorted into square cells in raster order.
#[derive(Debug)]
pub struct SpatialGrid {
    cell_side: f64,
    /// Columns and rows.
    pub size: [usize; 2],
    /// Each cell's start in `members`, followed by the end of the last cell.
    pub starts: Vec<u32>,
    pub members: Vec<u32>,
}

impl SpatialGrid {
    pub fn new(points: impl Iterator<Item = Point>, image_size: Point, cell_side: f64) -> Self {
        debug_assert!(cell_side > 0.0);
        let size = (image_size / cell_side).to_array().map(|cells| cells as usize + 1);
        let starts = vec![0; size[0] * size[1] + 1];
        let mut grid = Self { cell_side, size, starts, members: Vec::new() };
        let cells: Vec<usize> = points
            .map(|point| grid.find_cell(point))
            .map(|[column, row]| row * size[0] + column)
            .collect();
        for &cell in &cells {
            grid.starts[cell] += 1;
        }
        for cell in 1..grid.starts.len() {
            grid.starts[cell] += grid.starts[cell - 1];
        }
        grid.members.resize(cells.len(), 0);
        for (index, &cell) in cells.iter().enumerate().rev() {
            grid.starts[cell] -= 1;
            grid.members[grid.starts[cell] as usize] = index as u32;
        }
        grid
    }

    /// The column and row of the cell nearest to `point`.
    pub fn find_cell(&self, point: Point) -> [usize; 2] {
        [0, 1].map(|axis| ((point[axis] / self.cell_side) as usize).min(self.size[axis] - 1))
    }

    /// The points in the cells of `row` from column `first` to column `last`, inclusive.
    fn row_members(&self, row: usize, [first, last]: [usize; 2]) -> &[u32] {
        let start = |column: usize| self.starts[row * self.size[0] + column] as usize;
        &self.members[start(first)..start(last + 1)]
    }

    /// A superset of the points within `radius` of `centre`, without duplicates.
    pub fn query_disc(&self, centre: Point, radius: f64) -> impl Iterator<Item = usize> {
        self.query_segment([centre; 2], radius)
    }

    /// A superset of the points within `radius` of a segment, without duplicates.
    pub fn query_segment(&self, [a, b]: [Point; 2], radius: f64) -> impl Iterator<Item = usize> {
        let columns = move |row: usize| {
            // Clip the segment to the part within `radius` of this row.
            let x_at = |y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
            let top = row as f64 * self.cell_side - radius - 1.0;
            let bottom = (row + 1) as f64 * self.cell_side + radius + 1.0;
            let is_horizontal = (b.y - a.y).abs() < 1.0;
            let [p, q] = if is_horizontal { [a.x, b.x] } else { [x_at(top), x_at(bottom)] };
            [p.min(q) - radius, p.max(q) + radius].map(|x| self.find_cell(Point::new(x, 0.0))[0])
        };
        let rows = self.find_cell(a.min(b) - radius)[1]..=self.find_cell(a.max(b) + radius)[1];
        rows.flat_map(move |row| self.row_members(row, columns(row))).map(|&index| index as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::LineFrame;

    #[test]
    fn segment_query_returns_every_point_within_radius() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut generate_point =
            || Point::new(random.f64() * 201.0 - 0.5, random.f64() * 151.0 - 0.5);
        let points: Vec<Point> = (0..400).map(|_| generate_point()).collect();
        let grid = SpatialGrid::new(points.iter().copied(), Point::new(200.0, 150.0), 16.0);
        for iteration in 0..300 {
            let start = generate_point();
            let end = generate_point();
            let radius = f64::from(iteration % 30);
            let actual: Vec<usize> = grid.query_segment([start, end], radius).collect();
            let frame = LineFrame::from_points(start, end);
            for (index, &point) in points.iter().enumerate() {
                let local = frame.to_local(point);
                let nearest = Point::new(local.x.clamp(0.0, start.distance(end)), 0.0);
                assert!(local.distance(nearest) > radius || actual.contains(&index));
            }
        }
    }
}
