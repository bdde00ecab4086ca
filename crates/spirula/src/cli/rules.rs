//! The flags of `spirv-val`, for each command that validates.

use crate::grammar::TargetEnv;
use crate::validate::{DescriptorLayout, Limits, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Validation")]
pub struct Rules {
    /// Let variables hold logical pointers, and functions return them
    #[arg(long)]
    relax_logical_pointer: bool,
    /// Lay blocks out as `VK_KHR_relaxed_block_layout` allows; Vulkan 1.1 and later always do
    #[arg(long)]
    relax_block_layout: bool,
    /// Lay uniform blocks out as `VK_KHR_uniform_buffer_standard_layout` allows
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Lay blocks out as `VK_EXT_scalar_block_layout` allows
    #[arg(long)]
    scalar_block_layout: bool,
    /// The same for blocks in workgroup memory
    #[arg(long)]
    workgroup_scalar_block_layout: bool,
    /// Do not check the offsets and strides in blocks
    #[arg(long)]
    skip_block_layout: bool,
    /// Let a struct be stored to another with the same members and layout
    #[arg(long)]
    relax_struct_store: bool,
    /// Allow `LocalSizeId` before Vulkan 1.3
    #[arg(long)]
    allow_localsizeid: bool,
    /// Allow the `Offset` image operand outside gathers in Vulkan
    #[arg(long)]
    allow_offset_texture_operand: bool,
    /// Allow bit-field operations on integers of any width in Vulkan
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,
    /// Allow what an HLSL compiler writes before it legalizes
    #[arg(long)]
    before_hlsl_legalization: bool,
    /// The layout of buffers and acceleration structures in a descriptor heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = parse_layout)]
    buffer_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of images in a descriptor heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = parse_layout)]
    image_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of samplers in a descriptor heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = parse_layout)]
    sampler_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of tensors in a descriptor heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = parse_layout)]
    tensor_descriptor_layout: Option<DescriptorLayout>,
    /// The most members of a struct
    #[arg(long, value_name = "N", default_value_t = Limits::default().struct_members)]
    max_struct_members: u32,
    /// The most structs within structs
    #[arg(long, value_name = "N", default_value_t = Limits::default().struct_depth)]
    max_struct_depth: u32,
    /// The most local variables
    #[arg(long, value_name = "N", default_value_t = Limits::default().local_variables)]
    max_local_variables: u32,
    /// The most global variables
    #[arg(long, value_name = "N", default_value_t = Limits::default().global_variables)]
    max_global_variables: u32,
    /// The most cases of a switch
    #[arg(long, value_name = "N", default_value_t = Limits::default().switch_branches)]
    max_switch_branches: u32,
    /// The most parameters of a function
    #[arg(long, value_name = "N", default_value_t = Limits::default().function_args)]
    max_function_args: u32,
    /// The most levels of nested control flow
    #[arg(long, value_name = "N", default_value_t = Limits::default().control_flow_nesting_depth)]
    max_control_flow_nesting_depth: u32,
    /// The most indices of an access chain
    #[arg(long, value_name = "N", default_value_t = Limits::default().access_chain_indexes)]
    max_access_chain_indexes: u32,
    /// The most ids, by their bound
    #[arg(long, value_name = "N", default_value_t = Limits::default().id_bound)]
    max_id_bound: u32,
}

impl Rules {
    pub fn options(&self, target_env: Option<TargetEnv>) -> Options {
        let mut options = target_env.map_or_else(Options::default, Options::new);
        options.relax_logical_pointer = self.relax_logical_pointer;
        options.relax_block_layout = self.relax_block_layout;
        options.uniform_buffer_standard_layout = self.uniform_buffer_standard_layout;
        options.scalar_block_layout = self.scalar_block_layout;
        options.workgroup_scalar_block_layout = self.workgroup_scalar_block_layout;
        options.skip_block_layout = self.skip_block_layout;
        options.relax_struct_store = self.relax_struct_store;
        options.allow_local_size_id = self.allow_localsizeid;
        options.allow_offset_texture_operand = self.allow_offset_texture_operand;
        options.allow_vulkan_32_bit_bitwise = self.allow_vulkan_32_bit_bitwise;
        options.before_hlsl_legalization = self.before_hlsl_legalization;
        options.buffer_descriptor_layout = self.buffer_descriptor_layout;
        options.image_descriptor_layout = self.image_descriptor_layout;
        options.sampler_descriptor_layout = self.sampler_descriptor_layout;
        options.tensor_descriptor_layout = self.tensor_descriptor_layout;
        options.limits.struct_members = self.max_struct_members;
        options.limits.struct_depth = self.max_struct_depth;
        options.limits.local_variables = self.max_local_variables;
        options.limits.global_variables = self.max_global_variables;
        options.limits.switch_branches = self.max_switch_branches;
        options.limits.function_args = self.max_function_args;
        options.limits.control_flow_nesting_depth = self.max_control_flow_nesting_depth;
        options.limits.access_chain_indexes = self.max_access_chain_indexes;
        options.limits.id_bound = self.max_id_bound;
        options
    }
}

fn parse_layout(argument: &str) -> Result<DescriptorLayout, &'static str> {
    match argument.split_once(':').map(|(size, alignment)| (size.parse(), alignment.parse())) {
        Some((Ok(size @ 1..), Ok(alignment @ 1..))) => Ok(DescriptorLayout { size, alignment }),
        _ => Err("write the size and the alignment in bytes, both above zero, as in 32:16"),
    }
}
