use spirula_grammar::TargetEnv;

/// Which rules apply. The default is that of `spirv-val` without flags, and each field matches one of its flags.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whose rules apply besides those of SPIR-V. The default is `spv1.6`.
    pub target_env: TargetEnv,
    /// The sizes and depths that a module may reach.
    pub limits: Limits,
    /// Lets variables hold logical pointers, and functions return them.
    pub relax_logical_pointer: bool,
    /// Lays blocks out as `VK_KHR_relaxed_block_layout` allows. Vulkan 1.1 and later always do.
    pub relax_block_layout: bool,
    /// Lays uniform blocks out as `VK_KHR_uniform_buffer_standard_layout` allows.
    pub uniform_buffer_standard_layout: bool,
    /// Lays blocks out as `VK_EXT_scalar_block_layout` allows.
    pub scalar_block_layout: bool,
    /// The same for blocks in workgroup memory.
    pub workgroup_scalar_block_layout: bool,
    /// Does not check the offsets and strides in blocks.
    pub skip_block_layout: bool,
    /// Lets a struct be stored to another with the same members and layout.
    pub relax_struct_store: bool,
    /// Allows `LocalSizeId` before Vulkan 1.3.
    pub allow_local_size_id: bool,
    /// Allows the `Offset` image operand outside gathers in Vulkan.
    pub allow_offset_texture_operand: bool,
    /// Allows bit-field operations on integers of any width in Vulkan.
    pub allow_vulkan_32_bit_bitwise: bool,
    /// Allows what an HLSL compiler writes before it legalizes. It includes `relax_logical_pointer`.
    pub before_hlsl_legalization: bool,
    /// The layout of buffers and acceleration structures in a descriptor heap.
    pub buffer_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of images in a descriptor heap.
    pub image_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of samplers in a descriptor heap.
    pub sampler_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of tensors in a descriptor heap.
    pub tensor_descriptor_layout: Option<DescriptorLayout>,
    /// How many faults to report at most. The default is 20, and the number is brought between 1 and 100.
    pub max_errors: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self::new(TargetEnv::from_name("spv1.6").expect("this environment exists"))
    }
}

impl Options {
    /// The default options for an environment.
    pub fn new(target_env: TargetEnv) -> Self {
        Self {
            target_env,
            limits: Limits::default(),
            relax_logical_pointer: false,
            relax_block_layout: false,
            uniform_buffer_standard_layout: false,
            scalar_block_layout: false,
            workgroup_scalar_block_layout: false,
            skip_block_layout: false,
            relax_struct_store: false,
            allow_local_size_id: false,
            allow_offset_texture_operand: false,
            allow_vulkan_32_bit_bitwise: false,
            before_hlsl_legalization: false,
            buffer_descriptor_layout: None,
            image_descriptor_layout: None,
            sampler_descriptor_layout: None,
            tensor_descriptor_layout: None,
            max_errors: 20,
        }
    }

    pub(crate) fn relaxes_logical_pointers(&self) -> bool {
        self.relax_logical_pointer || self.before_hlsl_legalization
    }
}

/// The size and alignment of one kind of descriptor, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    /// The bytes that one takes.
    pub size: u32,
    /// What its offset is a multiple of.
    pub alignment: u32,
}

/// The specification's universal limits. The defaults are the least that every consumer must take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Members of one struct.
    pub struct_members: u32,
    /// Structs within structs.
    pub struct_depth: u32,
    /// Variables in the `Function` storage class.
    pub local_variables: u32,
    /// Variables in all other storage classes.
    pub global_variables: u32,
    /// Cases of one switch.
    pub switch_branches: u32,
    /// Parameters of one function.
    pub function_args: u32,
    /// Control flow within control flow.
    pub control_flow_nesting_depth: u32,
    /// Indices of one access chain.
    pub access_chain_indexes: u32,
    /// The id bound.
    pub id_bound: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            struct_members: 16_383,
            struct_depth: 255,
            local_variables: 524_287,
            global_variables: 65_535,
            switch_branches: 16_383,
            function_args: 255,
            control_flow_nesting_depth: 1023,
            access_chain_indexes: 255,
            id_bound: 4_194_303,
        }
    }
}
