//! Draws the comparison with the peers.

use crate::timing::Timing;

const ROW: usize = 28;
const LABELS: f64 = 230.0;
const BARS: f64 = 420.0;

/// Horizontal bars on a linear scale, as SVG.
pub fn bars(timings: &[Timing]) -> String {
    let longest = timings.iter().map(|timing| timing.median_ms).fold(0.0, f64::max);
    let bar = |(index, Timing { name, median_ms, .. }): (usize, &Timing)| {
        let (top, width) = (40 + index * ROW, median_ms / longest * BARS);
        let colour = if name.starts_with("Hookbox") { "#1f6feb" } else { "#8c959f" };
        let (baseline, label_end, value_start) = (top + 14, LABELS - 10.0, LABELS + width + 6.0);
        format!(
            "<text x='{label_end}' y='{baseline}' text-anchor='end'>{}</text>\
             <rect x='{LABELS}' y='{top}' width='{width:.1}' height='18' fill='{colour}'/>\
             <text x='{value_start:.1}' y='{baseline}'>{median_ms:.1} ms</text>\n",
            name.replace('`', "")
        )
    };
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='730' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='{LABELS}' y='24' font-weight='bold'>Start to exit on one shell event (median)</text>\n{}</svg>\n",
        50 + timings.len() * ROW,
        timings.iter().enumerate().map(bar).collect::<String>()
    )
}
