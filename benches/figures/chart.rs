//! Two bar charts side by side, of ratios to Go.

const ROW: usize = 22;
const TOP: usize = 44;
const LABELS: f64 = 96.0;
const PANEL: f64 = 320.0;
/// The part of a panel that its longest bar fills. The rest is for its number.
const LONGEST: f64 = 260.0;

pub fn draw(titles: [&str; 2], bars: &[(String, [f64; 2])]) -> String {
    let (width, height) = (LABELS + 2.0 * PANEL, TOP + ROW * bars.len() + 8);
    let mut shapes = vec![format!(r##"<rect width="{width}" height="{height}" fill="#fff"/>"##)];
    let top_of = |row: usize| TOP + ROW * row;
    for (row, (name, _)) in bars.iter().enumerate() {
        shapes.push(text(LABELS - 8.0, top_of(row) + 13, r#"text-anchor="end""#, name));
    }
    for (panel, title) in titles.into_iter().enumerate() {
        let left = LABELS + PANEL * panel as f64;
        let unit = LONGEST / bars.iter().map(|bar| bar.1[panel]).fold(1.0, f64::max);
        shapes.push(text(left, 16, r#"font-weight="bold""#, title));
        for (row, (_, ratios)) in bars.iter().enumerate() {
            let (ratio, y) = (ratios[panel], top_of(row));
            let color = if ratio < 1.0 { "#c2571a" } else { "#2f6fb3" };
            shapes.push(format!(
                r#"<rect x="{left}" y="{y}" width="{:.1}" height="16" fill="{color}"/>"#,
                ratio * unit
            ));
            shapes.push(text(
                left + ratio.max(1.0) * unit + 6.0,
                y + 13,
                "",
                &format!("{ratio:.2}x"),
            ));
        }
        let go = left + unit;
        shapes.push(format!(
            r##"<path d="M{go:.1} {}V{}" stroke="#222" stroke-dasharray="3"/>"##,
            TOP - 6,
            height - 8
        ));
        shapes.push(text(go, TOP - 10, r#"text-anchor="middle""#, "Go"));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" font-family=\"sans-serif\" font-size=\"13\">\n{}\n</svg>\n",
        shapes.join("\n")
    )
}

fn text(x: f64, y: usize, attributes: &str, words: &str) -> String {
    format!(r##"<text x="{x:.1}" y="{y}" fill="#222" {attributes}>{words}</text>"##)
}
