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
