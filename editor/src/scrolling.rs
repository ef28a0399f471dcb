//! Which rows of a long table are in view, where only those are drawn.

use crate::jobs::CABLES_PER_PAGE;

/// In pixels, as the style sheet has it. The header is given as much.
const ROW: f64 = 46.0;
/// Browsers lay out nothing much taller, so a longer table scrolls faster instead.
const TALLEST: f64 = 8e6;
/// Enough for a tall screen.
pub const DRAWN_ROWS: u32 = 40;

pub fn height(rows: u32) -> f64 {
    (f64::from(rows + 1) * ROW).min(TALLEST)
}

/// The top row of a view that is `tall` pixels high, and is scrolled by `by`.
pub fn top_row(rows: u32, by: f64, tall: f64) -> u32 {
    let hidden = rows.saturating_sub(((tall / ROW) as u32).saturating_sub(1).clamp(1, DRAWN_ROWS));
    let share = by / (height(rows) - tall).max(1.0);
    (share.clamp(0.0, 1.0) * f64::from(hidden)).round() as u32
}

/// The first row of a page that has the drawn rows near its middle, so that scrolling seldom outruns it.
pub fn page_around(top: u32) -> u32 {
    let step = CABLES_PER_PAGE / 4;
    (top / step).saturating_sub(1) * step
}
