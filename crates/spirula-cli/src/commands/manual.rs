//! `spirula completions` and `spirula man`: the help, in the forms that shells and `man` read.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::failure::Failure;
use crate::{output, result};

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell to write for
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub(crate) struct Pages {
    /// The folder for spirula.1, and for a page on each command
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
}

pub(crate) fn completions(arguments: &Completions) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut crate::command(), "spirula", &mut script);
    output::write(None, &script)
}

pub(crate) fn pages(arguments: &Pages) -> Result<(), Failure> {
    let unwritable = |error| output::unwritable(arguments.out_dir.display(), error);
    fs::create_dir_all(&arguments.out_dir).map_err(unwritable)?;
    let mut root = crate::command().disable_help_subcommand(true);
    root.build();
    [&root].into_iter().chain(root.get_subcommands()).try_for_each(|command| {
        // The closing help is laid out already, and must not be filled as a paragraph.
        let man = Man::new(command.clone().after_help(None).version(None).disable_version_flag(true));
        let man = man.source(concat!("Spirula ", env!("CARGO_PKG_VERSION")));
        let mut page = Vec::new();
        man.render(&mut page).and_then(|()| closing_sections(command, &mut page)).map_err(unwritable)?;
        result::write(Some(&arguments.out_dir.join(man.get_filename())), &page, [])
    })
}

/// A section for each paragraph of the closing help, whose first line is its heading.
fn closing_sections(command: &Command, page: &mut impl Write) -> io::Result<()> {
    let (help, mut roff) = (command.get_after_help().map(ToString::to_string).unwrap_or_default(), Roff::new());
    for (heading, lines) in help.split("\n\n").filter_map(|paragraph| paragraph.split_once(":\n")) {
        roff.control("SH", [&*heading.to_uppercase()]).control("nf", []);
        lines.lines().for_each(|line| _ = roff.text([roman(line.trim_start())]));
        roff.control("fi", []);
    }
    page.write_all(roff.to_roff().as_bytes())
}
