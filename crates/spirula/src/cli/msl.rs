//! The flags of `convert` that only MSL has.

use super::descriptor::assignment;
use crate::msl::{MetalSlot, MetalTable, MetalVersion, MslOptions, Platform};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "For MSL")]
pub(super) struct Flags {
    /// 2.3, 2.4, or 3.0 to 3.2 [default: the first that will do]
    #[arg(long, value_name = "VERSION", value_parser = parse_version)]
    metal_version: Option<MetalVersion>,
    /// macos or ios [default: macos]
    #[arg(long, value_name = "PLATFORM", value_parser = parse_platform)]
    metal_platform: Option<Platform>,
    /// Choose an index, as in 0:1=texture3, 0:1=sampler0 or push=buffer8; repeat it for more
    #[arg(long, value_name = "SET:BINDING=SLOT", value_parser = parse_slot)]
    metal_slot: Vec<MetalSlot>,
    /// Make each descriptor set an argument buffer
    #[arg(long)]
    argument_buffers: bool,
    /// Read input attachments from the color attachments, not from textures
    #[arg(long)]
    framebuffer_fetch: bool,
}

impl Flags {
    pub(super) fn options(&self) -> MslOptions {
        let mut options = MslOptions::default();
        (options.version, options.platform) = (self.metal_version, self.metal_platform.unwrap_or_default());
        (options.argument_buffers, options.framebuffer_fetch) = (self.argument_buffers, self.framebuffer_fetch);
        options.slots.clone_from(&self.metal_slot);
        options
    }
}

fn parse_version(argument: &str) -> Result<MetalVersion, &'static str> {
    let parse = |(major, minor): (&str, &str)| MetalVersion::new(major.parse().ok()?, minor.parse().ok()?);
    argument.split_once('.').and_then(parse).ok_or("write 2.3, 2.4, or 3.0 to 3.2")
}

fn parse_platform(argument: &str) -> Result<Platform, &'static str> {
    match argument {
        "macos" => Ok(Platform::MacOs),
        "ios" => Ok(Platform::Ios),
        _ => Err("write macos or ios"),
    }
}

fn parse_slot(argument: &str) -> Result<MetalSlot, &'static str> {
    let parse = |(descriptor, place): (_, &str)| {
        let (table, index) = MetalTable::ALL.iter().find_map(|&it| Some((it, place.strip_prefix(it.name())?)))?;
        Some(MetalSlot { descriptor, table, index: index.parse().ok()? })
    };
    assignment(argument).and_then(parse).ok_or("write it as in 0:1=texture3, 0:1=sampler0 or push=buffer8")
}
