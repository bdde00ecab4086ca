//! A progress bar on standard error, where that is a terminal.
//!
//! It is not `indicatif`'s, whose estimate of time links the system's libm. Loading that slows every run by a twentieth.

use std::io::{self, IsTerminal, Stderr, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const CELLS: usize = 24;
const PAUSE: Duration = Duration::from_millis(50);

/// It shows nothing until a task is planned and done, and erases itself when it is dropped.
pub(crate) struct Bar(Option<Mutex<Line<Stderr>>>);

impl Bar {
    pub(crate) fn new() -> Self {
        Self(io::stderr().is_terminal().then(|| Mutex::new(Line::new(io::stderr()))))
    }

    pub(crate) fn plan(&self, tasks: usize) {
        self.with_line(|line| line.planned = tasks);
    }

    /// Counts one task as done.
    pub(crate) fn advance(&self) {
        self.with_line(|line| line.advance(Instant::now()));
    }

    fn with_line(&self, change: impl FnOnce(&mut Line<Stderr>)) {
        if let Some(line) = &self.0 {
            change(&mut line.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }
}

struct Line<W: Write> {
    terminal: W,
    planned: usize,
    done: usize,
    /// When it was last drawn, and how wide.
    drawn: Option<(Instant, usize)>,
}

impl<W: Write> Line<W> {
    fn new(terminal: W) -> Self {
        Self { terminal, planned: 0, done: 0, drawn: None }
    }

    fn advance(&mut self, now: Instant) {
        self.done += 1;
        if self.done < self.planned && self.drawn.is_none_or(|(last, _)| now - last >= PAUSE) {
            let filled = "#".repeat(CELLS * self.done / self.planned);
            let text = format!("[{filled:CELLS$}] {}/{}", self.done, self.planned);
            self.drawn = Some((now, text.len()));
            self.show(text);
        }
    }

    /// The cursor goes back, so that whatever comes next replaces the text.
    fn show(&mut self, text: String) {
        // A bar that cannot be drawn is no reason to stop the work.
        let _ = self.terminal.write_all((text + "\r").as_bytes());
    }
}

impl<W: Write> Drop for Line<W> {
    fn drop(&mut self) {
        if let Some((_, width)) = self.drawn {
            self.show(" ".repeat(width));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is drawn when tasks end after these numbers of pauses.
    fn frames(planned: usize, ends: &[u32]) -> Vec<String> {
        let (mut written, start) = (Vec::new(), Instant::now());
        let mut line = Line::new(&mut written);
        line.planned = planned;
        ends.iter().for_each(|&end| line.advance(start + PAUSE * end));
        drop(line);
        String::from_utf8(written).unwrap().split_terminator('\r').map(str::to_owned).collect()
    }

    #[test]
    fn it_is_drawn_at_most_once_in_a_pause_and_then_erased() {
        let (first, third) = ("[######                  ] 1/4", "[##################      ] 3/4");
        assert_eq!(frames(4, &[0, 0, 1, 2]), [first, third, &" ".repeat(third.len())]);
    }

    #[test]
    fn one_task_or_no_plan_draws_nothing() {
        assert!(frames(1, &[0]).is_empty());
        assert!(frames(0, &[0, 1]).is_empty());
    }
}
