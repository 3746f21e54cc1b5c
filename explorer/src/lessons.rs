//! What each page tells a newcomer. The words are in `lessons.txt`.

use serde::Serialize;

const LESSONS: &str = include_str!("../lessons.txt");

#[derive(Serialize)]
pub struct Lesson {
    pub title: &'static str,
    pub opening: &'static str,
    /// Each line, after its mark: `+`, `-` or a space.
    example: Vec<(&'static str, &'static str)>,
}

/// A pass with no lesson opens with the summary from its table.
pub fn of(page: &'static str, summary: &'static str) -> Lesson {
    written(page).unwrap_or(Lesson { title: page, opening: summary, example: Vec::new() })
}

pub fn title(page: &str) -> Option<&'static str> {
    Some(written(page)?.title)
}

fn written(page: &str) -> Option<Lesson> {
    LESSONS.split("\n\n").find_map(|lesson| {
        let mut lines = lesson.lines();
        let title = lines.next()?.strip_prefix(page)?.strip_prefix(": ")?;
        Some(Lesson {
            title,
            opening: lines.next()?,
            example: lines.filter_map(|line| line.split_at_checked(2)).collect(),
        })
    })
}
