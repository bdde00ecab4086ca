//! Modules for the tests to share.

use crate::support::bytes_of;

/// The README's example.
pub(crate) const BLUR: &str = include_str!("../../../../examples/blur.spvasm");

/// Valid, but for OpenCL.
pub(crate) const KERNEL: &str = "
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main \"kernel\"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %start = OpLabel
    OpReturn
    OpFunctionEnd
";

/// A compute shader with these parts. `%void`, `%bool`, `%true`, `%int`, `%one` and `%signature` are declared.
pub(crate) fn compute(annotations: &str, declarations: &str, body: &str, functions: &str) -> String {
    format!(
        "; SPIR-V\n; Version: 1.0
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1
        {annotations}
        %void = OpTypeVoid  %bool = OpTypeBool  %true = OpConstantTrue %bool
        %int = OpTypeInt 32 1  %one = OpConstant %int 1  %signature = OpTypeFunction %void
        {declarations}
        %main = OpFunction %void None %signature
        %start = OpLabel
        {body}
        OpReturn
        OpFunctionEnd
        {functions}"
    )
}

/// A function for [`compute`].
pub(crate) fn function(name: &str, body: &str) -> String {
    format!("%{name} = OpFunction %void None %signature %{name}_start = OpLabel {body} OpReturn OpFunctionEnd\n")
}

pub(crate) fn words_of(assembly: &str) -> Vec<u32> {
    spirula::read(assembly.as_bytes()).unwrap().words().to_vec()
}

pub(crate) fn binary_of(assembly: &str) -> Vec<u8> {
    bytes_of(&words_of(assembly))
}

/// The example with its only `old` replaced.
#[track_caller]
pub(crate) fn blur_with(old: &str, new: &str) -> String {
    assert_eq!(BLUR.matches(old).count(), 1, "{old}");
    BLUR.replace(old, new)
}

/// What the library makes of the example.
pub(crate) fn blur_glsl() -> Vec<u8> {
    spirula::convert(BLUR.as_bytes(), &spirula::Options::new(spirula::Target::Glsl)).unwrap().into_bytes()
}
