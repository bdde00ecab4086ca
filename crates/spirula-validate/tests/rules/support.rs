//! Builds modules from pieces, and asserts their verdicts.

use spirula_binary::Binary;
use spirula_grammar::TargetEnv;
use spirula_text::{AssembleOptions, assemble};
use spirula_validate::{Fault, Options, validate};

/// What every case may name.
const COMMON: &str = "
    %void = OpTypeVoid  %bool = OpTypeBool  %int = OpTypeInt 32 1  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
    %bvec2 = OpTypeVector %bool 2  %ivec2 = OpTypeVector %int 2
    %uvec2 = OpTypeVector %uint 2  %uvec3 = OpTypeVector %uint 3  %uvec4 = OpTypeVector %uint 4
    %vec2 = OpTypeVector %float 2  %vec3 = OpTypeVector %float 3  %vec4 = OpTypeVector %float 4
    %main_type = OpTypeFunction %void
    %true = OpConstantTrue %bool  %int_0 = OpConstant %int 0  %int_1 = OpConstant %int 1
    %uint_0 = OpConstant %uint 0  %uint_1 = OpConstant %uint 1  %uint_2 = OpConstant %uint 2
    %uint_3 = OpConstant %uint 3  %uint_4 = OpConstant %uint 4  %float_1 = OpConstant %float 1
    %bvec2_0 = OpConstantNull %bvec2  %ivec2_0 = OpConstantNull %ivec2  %uvec2_0 = OpConstantNull %uvec2
    %vec2_0 = OpConstantNull %vec2  %vec3_0 = OpConstantNull %vec3  %vec4_0 = OpConstantNull %vec4";

/// A module with one entry point, `%main`. Each method gives a copy with more text in one section.
#[derive(Clone)]
pub(crate) struct Case {
    options: Options,
    model: String,
    memory_model: String,
    /// The capabilities, extensions and imports, the interface, the modes, the annotations, the declarations, the body
    /// and the other functions.
    parts: [String; 9],
}

/// A valid shader of this execution model for this environment. Models that need modes or capabilities get none, save
/// `OriginUpperLeft` and `LocalSize`.
pub(crate) fn shader(env: &str, model: &str) -> Case {
    let case = bare(env, model).capability("Shader");
    match model {
        "Fragment" => case.mode("OriginUpperLeft"),
        "GLCompute" => case.mode("LocalSize 1 1 1"),
        _ => case,
    }
}

/// The same with no capability and no mode.
pub(crate) fn bare(env: &str, model: &str) -> Case {
    let options = Options::new(TargetEnv::from_name(env).unwrap());
    Case { options, model: model.into(), memory_model: "Logical GLSL450".into(), parts: Default::default() }
}

/// A valid kernel. `%int` and what is made of it are not declared, since kernels have no signed types.
pub(crate) fn kernel(env: &str) -> Case {
    bare(env, "Kernel").capability("Kernel Addresses").memory_model("Physical32 OpenCL")
}

impl Case {
    fn with(&self, part: usize, text: &str) -> Self {
        let mut case = self.clone();
        case.parts[part] += &format!(" {text}\n");
        case
    }

    /// Declares each of these capabilities.
    pub(crate) fn capability(&self, names: &str) -> Self {
        names.split(' ').fold(self.clone(), |case, name| case.with(0, &format!("OpCapability {name}")))
    }

    pub(crate) fn extension(&self, name: &str) -> Self {
        self.with(1, &format!("OpExtension \"{name}\""))
    }

    pub(crate) fn import(&self, id: &str, name: &str) -> Self {
        self.with(2, &format!("{id} = OpExtInstImport \"{name}\""))
    }

    pub(crate) fn memory_model(&self, operands: &str) -> Self {
        Self { memory_model: operands.into(), ..self.clone() }
    }

    /// The text follows the entry point's name, so it may go on with more entry points.
    pub(crate) fn interface(&self, ids: &str) -> Self {
        self.with(3, ids)
    }

    pub(crate) fn mode(&self, mode: &str) -> Self {
        self.with(4, &format!("OpExecutionMode %main {mode}"))
    }

    /// Adds other modes, debug instructions or decorations.
    pub(crate) fn annotate(&self, text: &str) -> Self {
        self.with(5, text)
    }

    pub(crate) fn declare(&self, text: &str) -> Self {
        self.with(6, text)
    }

    /// Adds to `%main`, between the label `%entry` and a final `OpReturn`.
    pub(crate) fn body(&self, text: &str) -> Self {
        self.with(7, text)
    }

    /// Adds text after `%main`.
    pub(crate) fn function(&self, text: &str) -> Self {
        self.with(8, text)
    }

    pub(crate) fn options(&self, change: impl FnOnce(&mut Options)) -> Self {
        let mut case = self.clone();
        change(&mut case.options);
        case
    }

    fn text(&self) -> String {
        let Self { model, memory_model, parts, .. } = self;
        let [capabilities, extensions, imports, interface, modes, annotations, declarations, body, functions] = parts;
        let is_kept = |line: &&str| model != "Kernel" || !(line.contains("%int") || line.contains("%ivec"));
        let common: Vec<_> = COMMON.split("  ").filter(is_kept).collect();
        format!(
            "{capabilities}{extensions}{imports} OpMemoryModel {memory_model}
            OpEntryPoint {model} %main \"main\" {interface} {modes} {annotations} {} {declarations}
            %main = OpFunction %void None %main_type  %entry = OpLabel {body} OpReturn OpFunctionEnd {functions}",
            common.join(" ")
        )
    }

    pub(crate) fn faults(&self) -> Vec<Fault> {
        faults_of(&self.text(), &self.options)
    }

    #[track_caller]
    pub(crate) fn valid(&self) {
        let faults: Vec<_> = self.faults().iter().map(Fault::to_string).collect();
        assert!(faults.is_empty(), "{faults:#?} in\n{}", self.text());
    }

    /// Asserts a fault with this code, or with a Vulkan id that ends so.
    #[track_caller]
    pub(crate) fn refused(&self, rule: &str) {
        let faults = self.faults();
        let is_found = faults.iter().any(|it| it.code() == rule || it.vuid().is_some_and(|vuid| vuid.ends_with(rule)));
        assert!(
            is_found,
            "no {rule} among {:#?} in\n{}",
            Vec::from_iter(faults.iter().map(Fault::to_string)),
            self.text()
        );
    }
}

/// The faults of a whole module, assembled for the environment's version.
#[track_caller]
pub(crate) fn faults_of(text: &str, options: &Options) -> Vec<Fault> {
    let words = assemble(text, &AssembleOptions::default().with_version(options.target_env.version()));
    validate(&Binary::from_words(&words.unwrap_or_else(|error| panic!("{error} in\n{text}"))).unwrap(), options)
}
