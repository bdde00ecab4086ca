//! `spirula graph`

use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::graph::Source;
use crate::input::Input;
use crate::result;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A SPIR-V binary, assembly or IR text, or `-` for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: svg if OUT ends in .svg, or else dot]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The function, by its name or as %ID [default: the only entry point]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show each block's label, without its instructions
    #[arg(long)]
    brief: bool,
    /// Draw which function calls which, instead of one function's blocks
    #[arg(long, conflicts_with_all = ["function", "brief"])]
    calls: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Text for Graphviz
    Dot,
    /// A picture
    Svg,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let format = arguments.format.map_or_else(|| format_of(arguments.output.as_deref()), Ok)?;
    let input = Input::read(&arguments.input)?;
    let draw = || {
        let binary = spirula::read(&input.bytes)?;
        let source = Source::new(&binary);
        let graph = match arguments.calls {
            true => source.calls(),
            false => source.control_flow(arguments.function.as_deref(), arguments.brief)?,
        };
        match format {
            Format::Dot => Ok(graph.to_dot()),
            Format::Svg => graph.to_svg(),
        }
    };
    let text = draw().map_err(|failure| input.blame(failure))?;
    result::write(arguments.output.as_deref(), text.as_bytes(), [&arguments.input])
}

fn format_of(output: Option<&Path>) -> Result<Format, Failure> {
    match output.and_then(Path::extension).map(|it| it.to_string_lossy().to_ascii_lowercase()).as_deref() {
        Some("svg") => Ok(Format::Svg),
        Some(picture @ ("png" | "pdf" | "jpg" | "jpeg")) => {
            let help = format!("write an .svg, or pipe the text into Graphviz: `dot -T{picture}`");
            Err(Failure::usage(format_args!("no format has the extension .{picture}")).with_help(help))
        }
        _ => Ok(Format::Dot),
    }
}
