//! What a build tells the command while it runs.

pub enum Progress {
    /// Another build holds the output folder.
    Waiting,
    /// There are this many variants.
    Planned(usize),
    /// One of them is done with.
    Finished,
}
