//! One program with a module for each topic, so that it is linked once.

mod descriptors;
mod limits;
mod output;
mod pipeline;
mod uses;

use spirula_binary::Binary;
use spirula_reflect::{Error, Options, Reflection};

/// Uses most of what can be reflected.
const SCENE: &str = include_str!("scene.spvasm");

const TYPES: &str = "
    %void = OpTypeVoid  %signature = OpTypeFunction %void  %bool = OpTypeBool
    %uint = OpTypeInt 32 0  %int = OpTypeInt 32 1  %float = OpTypeFloat 32  %double = OpTypeFloat 64
    %vec2 = OpTypeVector %float 2  %vec4 = OpTypeVector %float 4  %dvec4 = OpTypeVector %double 4
    %c0 = OpConstant %uint 0  %c1 = OpConstant %uint 1  %c2 = OpConstant %uint 2  %c3 = OpConstant %uint 3
    %some = OpUndef %uint  %maybe = OpUndef %bool  %at = OpUndef %vec2  %depth = OpUndef %float
    %image = OpTypeImage %float 2D 0 0 0 1 Unknown  %sampler = OpTypeSampler  %combined = OpTypeSampledImage %image
    %p_image = OpTypePointer UniformConstant %image  %p_sampler = OpTypePointer UniformConstant %sampler
";

/// A module with [`TYPES`], whose entry point `main` runs `body` and lists `interface`.
#[derive(Clone, Copy, Default)]
struct Shader<'a> {
    /// A fragment shader if empty.
    model: &'a str,
    interface: &'a str,
    /// Modes, names, decorations, types and variables.
    globals: &'a str,
    body: &'a str,
    functions: &'a str,
}

impl Shader<'_> {
    fn text(self) -> String {
        let Self { interface, globals, body, functions, .. } = self;
        let model = if self.model.is_empty() { "Fragment" } else { self.model };
        format!(
            "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint {model} %main \"main\" {interface}
            {TYPES} {globals}
            %main = OpFunction %void None %signature %start = OpLabel {body} OpReturn OpFunctionEnd {functions}"
        )
    }

    fn reflect(self) -> Reflection {
        reflect(&self.text(), &Options::default()).unwrap()
    }
}

fn assemble(text: &str) -> Vec<u32> {
    spirula_text::assemble(text, &spirula_text::AssembleOptions::default()).unwrap()
}

fn reflect(text: &str, options: &Options) -> Result<Reflection, Error> {
    spirula_reflect::reflect(&Binary::from_words(&assemble(text)).unwrap(), options)
}

/// The variable `%name`, of this class and type, at a binding of set 0.
fn bound(name: &str, binding: u32, class: &str, ty: &str) -> String {
    format!(
        "OpName %{name} \"{name}\" OpDecorate %{name} DescriptorSet 0 OpDecorate %{name} Binding {binding}
        %to_{name} = OpTypePointer {class} {ty} %{name} = OpVariable %to_{name} {class}\n"
    )
}

fn handle(name: &str, binding: u32, ty: &str) -> String {
    bound(name, binding, "UniformConstant", ty)
}
