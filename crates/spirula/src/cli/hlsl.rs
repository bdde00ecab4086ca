//! The flags of `convert` that only HLSL and DXIL have.

use super::descriptor::assignment;
use crate::directx::Class;
use crate::hlsl::{Domain, HlslOptions, Partitioning, Patch, Register, ShaderModel, Topology};

#[derive(clap::Args)]
#[command(next_help_heading = "For HLSL and DXIL")]
pub(super) struct Flags {
    /// 5.1, or 6.0 to 6.8 [default: the first from 6.0 on that will do]
    #[arg(long, value_name = "MODEL", value_parser = parse_model)]
    shader_model: Option<ShaderModel>,
    /// Choose a register, as in 0:1=t3,space2 or push=b0; repeat it for more
    #[arg(long, value_name = "SET:BINDING=REGISTER", value_parser = parse_register)]
    register: Vec<Register>,
    /// Choose a vertex input's semantic; repeat it for more [default: TEXCOORD and the location]
    #[arg(long, value_name = "LOCATION=NAME", value_parser = parse_semantic)]
    semantic: Vec<(u32, String)>,
    /// Declare the resources that the shader does not use
    #[arg(long)]
    keep_unused: bool,
    /// Make read-only storage buffers and images UAVs too
    #[arg(long)]
    all_writable: bool,
    /// Every draw starts at vertex 0 and instance 0, so ask for neither; also for WGSL
    #[arg(long)]
    zero_base: bool,
    /// Give each signature between stages at least this many locations
    #[arg(long, value_name = "COUNT")]
    varyings: Option<u32>,
    /// What a tessellation shader leaves open, as in `quad,fractional_odd,cw,4`
    #[arg(long, value_name = "SETTINGS", value_parser = parse_patch)]
    patch: Option<Patch>,
}

impl Flags {
    pub(super) fn options(&self) -> HlslOptions {
        let mut options = HlslOptions::default();
        (options.shader_model, options.registers, options.semantics) =
            (self.shader_model, self.register.clone(), self.semantic.clone());
        (options.keep_unused, options.all_writable, options.zero_base) =
            (self.keep_unused, self.all_writable, self.zero_base);
        (options.varyings, options.patch) = (self.varyings.unwrap_or(0), self.patch.unwrap_or_default());
        options
    }
}

fn parse_model(argument: &str) -> Result<ShaderModel, &'static str> {
    let parse = |(major, minor): (&str, &str)| ShaderModel::new(major.parse().ok()?, minor.parse().ok()?);
    argument.split_once(['.', '_']).and_then(parse).ok_or("write 5.1, or 6.0 to 6.8")
}

fn parse_register(argument: &str) -> Result<Register, &'static str> {
    let parse = |(descriptor, place): (_, &str)| {
        let (register, space) = place.split_once(",space").unwrap_or((place, "0"));
        let (class, register) = Class::ALL.iter().find_map(|&it| Some((it, register.strip_prefix(it.letter())?)))?;
        Some(Register { descriptor, class, register: register.parse().ok()?, space: space.parse().ok()? })
    };
    assignment(argument).and_then(parse).ok_or("write it as in 0:1=t3, 0:1=s0,space2 or push=b0")
}

fn parse_semantic(argument: &str) -> Result<(u32, String), &'static str> {
    argument
        .split_once('=')
        .and_then(|(location, name)| Some((location.parse().ok()?, name.to_owned())))
        .ok_or("write it as in 0=POSITION")
}

fn parse_patch(argument: &str) -> Result<Patch, &'static str> {
    const HELP: &str = "list any of: tri, quad or isoline; integer, fractional_even or fractional_odd; point, cw or ccw; the number of input control points";
    let mut patch = Patch::default();
    for word in argument.split(',') {
        match word {
            "tri" => patch.domain = Some(Domain::Triangle),
            "quad" => patch.domain = Some(Domain::Quad),
            "isoline" => patch.domain = Some(Domain::Isoline),
            "integer" => patch.partitioning = Some(Partitioning::Integer),
            "fractional_even" => patch.partitioning = Some(Partitioning::FractionalEven),
            "fractional_odd" => patch.partitioning = Some(Partitioning::FractionalOdd),
            "point" => patch.topology = Some(Topology::Point),
            "cw" => patch.topology = Some(Topology::Clockwise),
            "ccw" => patch.topology = Some(Topology::Counterclockwise),
            _ => patch.input_points = Some(word.parse().map_err(|_| HELP)?),
        }
    }
    Ok(patch)
}
