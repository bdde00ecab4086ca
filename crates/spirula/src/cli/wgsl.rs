//! The flags of `convert` that only WGSL has.

use super::descriptor::pair;
use crate::grammar::ImageFormat;
use crate::wgsl::{Placed, Placement, WgslOptions};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "For WGSL")]
pub(super) struct Flags {
    /// Choose a group and binding, as in 5:0=1:2, sampler:0:1=0:9, push=3:0 or built-ins=3:1; repeat it for more
    #[arg(long, value_name = "WHAT=GROUP:BINDING", value_parser = parse_placement)]
    place: Vec<Placement>,
    /// The format of the storage images that state none, as SPIR-V names it, such as Rgba8
    #[arg(long, value_name = "FORMAT", value_parser = parse_format)]
    storage_format: Option<ImageFormat>,
    /// Leave out a point size other than 1, which is otherwise refused
    #[arg(long)]
    ignore_point_size: bool,
    /// Use subgroups without `enable subgroups;`, which browsers need and naga 31 rejects
    #[arg(long)]
    implicit_subgroups: bool,
}

impl Flags {
    pub(super) fn options(&self) -> WgslOptions {
        let mut options = WgslOptions::default();
        (options.placements, options.storage_format) = (self.place.clone(), self.storage_format);
        (options.ignore_point_size, options.implicit_subgroups) = (self.ignore_point_size, self.implicit_subgroups);
        options
    }
}

fn parse_placement(argument: &str) -> Result<Placement, &'static str> {
    let parse = |(what, place): (&str, &str)| {
        let what = match (what, what.strip_prefix("sampler:")) {
            ("push", _) => Placed::PushConstants,
            ("built-ins", _) => Placed::BuiltIns,
            (_, Some(sampler)) => Placed::Sampler(pair(sampler)?),
            _ => Placed::Resource(pair(what)?),
        };
        pair(place).map(|it| Placement { what, group: it.set, binding: it.binding })
    };
    argument.split_once('=').and_then(parse).ok_or("write it as in 5:0=1:2, sampler:0:1=0:9, push=3:0 or built-ins=3:1")
}

fn parse_format(argument: &str) -> Result<ImageFormat, &'static str> {
    ImageFormat::from_name(argument).ok_or("write a format of SPIR-V, such as Rgba8, Rgba16f or R32ui")
}
