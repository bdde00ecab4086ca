//! `spirula build`, and the library call behind it.

mod file;
mod folder;
mod manual;
mod variants;

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde_json::Value;
use spirula::build::{Build, Report};

use crate::modules::BLUR;
use crate::support::Sandbox;

const HEAD: &str = "version = 1\nin-dir = \"shaders\"\nout-dir = \"out\"\n";

/// `steps` counts only with `use_fog`.
const SKY: &str = r#"
    OpCapability Shader  OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %color  OpExecutionMode %main OriginUpperLeft
    OpName %use_fog "use_fog"  OpName %steps "steps"
    OpDecorate %use_fog SpecId 0  OpDecorate %steps SpecId 1  OpDecorate %color Location 0
    %void = OpTypeVoid  %bool = OpTypeBool  %int = OpTypeInt 32 1  %pointer = OpTypePointer Output %int
    %use_fog = OpSpecConstantTrue %bool  %steps = OpSpecConstant %int 8  %zero = OpConstant %int 0
    %color = OpVariable %pointer Output  %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature  %start = OpLabel
    %value = OpSelect %int %use_fog %steps %zero  OpStore %color %value  OpReturn  OpFunctionEnd"#;

/// ESSL 3.00 has no compute shaders.
const CULL: &str = r#"
    OpCapability Shader  OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
    OpName %width "width"  OpDecorate %width SpecId 5  OpDecorate %size BuiltIn WorkgroupSize
    %void = OpTypeVoid  %uint = OpTypeInt 32 0  %uvec3 = OpTypeVector %uint 3  %one = OpConstant %uint 1
    %width = OpSpecConstant %uint 8  %size = OpSpecConstantComposite %uvec3 %width %one %one
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature  %start = OpLabel  OpReturn  OpFunctionEnd"#;

const LINKED: &str = r#"
    OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %color  OpExecutionMode %main OriginUpperLeft
    OpDecorate %noise LinkageAttributes "noise" Import  OpDecorate %color Location 0
    %void = OpTypeVoid  %int = OpTypeInt 32 1  %pointer = OpTypePointer Output %int  %color = OpVariable %pointer Output
    %signature = OpTypeFunction %void  %gives_int = OpTypeFunction %int
    %noise = OpFunction %int None %gives_int  OpFunctionEnd
    %main = OpFunction %void None %signature  %start = OpLabel
    %value = OpFunctionCall %int %noise  OpStore %color %value  OpReturn  OpFunctionEnd"#;

const NOISE: &str = r#"
    OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
    OpDecorate %noise LinkageAttributes "noise" Export
    %int = OpTypeInt 32 1  %seed = OpConstant %int 1234  %gives_int = OpTypeFunction %int
    %noise = OpFunction %int None %gives_int  %start = OpLabel  OpReturnValue %seed  OpFunctionEnd"#;

/// Two shaders, and a file with these lines after the folders.
fn project(rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shaders/post/blur.frag.spvasm", BLUR).write("shaders/sky.frag.spvasm", SKY);
    sandbox.configure(rest);
    sandbox
}

impl Sandbox {
    fn configure(&self, rest: &str) -> &Self {
        self.write("spirula.toml", format!("{HEAD}{rest}\n"))
    }

    #[track_caller]
    fn build(&self) -> Report {
        Build::new(self.path("spirula.toml")).run().unwrap()
    }

    fn string(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Every file below a folder, with the time of its last change.
    fn dated_files(&self, folder: &str) -> BTreeMap<String, SystemTime> {
        let entries = walkdir::WalkDir::new(self.path(folder)).into_iter().map(Result::unwrap);
        let describe = |entry: walkdir::DirEntry| {
            let name = entry.path().strip_prefix(self.path(folder)).unwrap().to_string_lossy().replace('\\', "/");
            (name, entry.metadata().unwrap().modified().unwrap())
        };
        entries.filter(|entry| entry.file_type().is_file()).map(describe).collect()
    }

    /// The files in the targets' folders.
    fn code(&self) -> Vec<String> {
        self.dated_files("out").into_keys().filter(|name| name.contains('/') && !name.starts_with('.')).collect()
    }

    /// What the manifest says of the shader whose name starts so.
    fn shader(&self, start: &str) -> Value {
        let manifest: Value = serde_json::from_slice(&self.read("out/manifest.json")).unwrap();
        assert_eq!(manifest["version"], 1);
        let mut shaders = manifest["shaders"].as_array().unwrap().iter();
        shaders.find(|shader| shader["input"].as_str().unwrap().starts_with(start)).unwrap().clone()
    }

    /// One field of each of its variants.
    fn column(&self, start: &str, field: &str) -> Vec<String> {
        let text = |variant: &Value| variant[field].as_str().unwrap_or("-").to_owned();
        self.shader(start)["variants"].as_array().unwrap().iter().map(text).collect()
    }
}
