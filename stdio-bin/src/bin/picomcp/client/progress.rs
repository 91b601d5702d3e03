//! The bar on stderr, which only a terminal gets.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::text::one_line;
use crate::terminal;

/// A wait that is shorter shows no spinner.
const QUIET: Duration = Duration::from_millis(500);
const STEPS: u64 = 1000;
const MAX_MESSAGE: usize = 200;

/// Other threads write the server's log past it.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn with_bar(change: &dyn Fn(&ProgressBar)) {
    if let Ok(mut bar) = BAR.lock() {
        change(bar.get_or_insert_with(ProgressBar::new_spinner));
    }
}

/// Shows a bar that is so far along, or else a spinner.
pub fn show(fraction: Option<f64>, message: &str) {
    let template = match fraction {
        Some(_) => "{spinner} {bar:30} {percent:>3}% {wide_msg}",
        None => "{spinner} {wide_msg}",
    };
    with_bar(&|bar| {
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        bar.update(|state| {
            state.set_len(STEPS);
            state.set_pos((fraction.unwrap_or(0.0).clamp(0.0, 1.0) * STEPS as f64).round() as u64);
        });
        bar.set_message(one_line(&String::from_iter(
            message.chars().take(MAX_MESSAGE),
        )));
    });
}

/// Shows a task's status message, in which a picomcp server puts `done/total: text`.
pub fn show_status(status: &str) {
    let (count, message) = status.split_once(": ").unwrap_or((status, ""));
    let fraction =
        |(done, total): (&str, &str)| Some(done.parse::<f64>().ok()? / total.parse::<f64>().ok()?);
    match count.split_once('/').and_then(fraction) {
        Some(fraction) => show(Some(fraction), message),
        None => show(None, status),
    }
}

/// Turns the spinner, during a wait that began at `since`.
pub fn tick(since: Instant) {
    if since.elapsed() > QUIET || BAR.lock().is_ok_and(|bar| bar.is_some()) {
        with_bar(&ProgressBar::tick);
    }
}

pub fn clear() {
    if let Some(bar) = BAR.lock().ok().and_then(|mut bar| bar.take()) {
        bar.finish_and_clear();
    }
}

/// Writes a line that is already escaped, above the bar.
pub fn note(line: &str) {
    match BAR.lock().as_deref() {
        Ok(Some(bar)) => bar.suspend(|| terminal::note(line)),
        _ => terminal::note(line),
    }
}
