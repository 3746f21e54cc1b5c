//! Cuts a rectangle into tiles of given areas, each as square as may be.
//! Bruls, Huizing and van Wijk, "Squarified Treemaps" (2000).

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// The sizes are positive, and best given largest first.
pub fn tiles(mut sizes: &[u64], mut free: Rectangle) -> Vec<Rectangle> {
    let sum = |sizes: &[u64]| sizes.iter().map(|&size| size as f64).sum::<f64>();
    let mut tiles = Vec::new();
    while !sizes.is_empty() {
        // A row lies along the shorter side, and grows while that makes its worst tile squarer.
        let (side, depth) = (free.width.min(free.height), free.width.max(free.height));
        let total = sum(sizes);
        let worst = |row: &[u64]| {
            let thickness = depth * sum(row) / total;
            let ratios = row.iter().map(|&size| side * size as f64 / sum(row) / thickness);
            ratios.map(|ratio| ratio.max(1.0 / ratio)).fold(0.0, f64::max)
        };
        let is_best = |&count: &usize| worst(&sizes[..=count]) > worst(&sizes[..count]);
        let (row, rest) = sizes.split_at((1..sizes.len()).find(is_best).unwrap_or(sizes.len()));
        let (thickness, is_column, mut along) =
            (depth * sum(row) / total, free.width >= free.height, 0.0);
        for &size in row {
            let length = side * size as f64 / sum(row);
            tiles.push(match is_column {
                true => Rectangle { y: free.y + along, width: thickness, height: length, ..free },
                false => Rectangle { x: free.x + along, width: length, height: thickness, ..free },
            });
            along += length;
        }
        free = match is_column {
            true => Rectangle { x: free.x + thickness, width: free.width - thickness, ..free },
            false => Rectangle { y: free.y + thickness, height: free.height - thickness, ..free },
        };
        sizes = rest;
    }
    tiles
}

impl Rectangle {
    /// In hundredths of another.
    pub fn within(self, outer: Rectangle) -> Rectangle {
        let share = |part: f64, whole: f64| (part / whole * 1e4).round() / 100.0;
        Rectangle {
            x: share(self.x - outer.x, outer.width),
            y: share(self.y - outer.y, outer.height),
            width: share(self.width, outer.width),
            height: share(self.height, outer.height),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_have_their_areas_and_do_not_overlap() {
        let sizes = [6, 6, 4, 3, 2, 2, 1];
        let all = tiles(&sizes, Rectangle { x: 0.0, y: 0.0, width: 6.0, height: 4.0 });
        for (index, (a, size)) in all.iter().zip(sizes).enumerate() {
            assert!((a.width * a.height - size as f64).abs() < 1e-9);
            assert!(a.x + a.width < 6.001 && a.y + a.height < 4.001);
            assert!(a.width / a.height < 3.0 && a.height / a.width < 3.0);
            for b in &all[..index] {
                assert!(b.x + b.width < a.x + 1e-9 || b.y + b.height < a.y + 1e-9);
            }
        }
    }
}
