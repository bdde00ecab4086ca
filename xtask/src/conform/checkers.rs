//! The independent tools that judge the product, as `.ci/install-checkers` installs them.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, iter};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use spirula::grammar::ExecutionModel;
use wait_timeout::ChildExt;

use super::cache::{self, Cache, Key};
use super::worker::job::{Job, Results, Stage};
use super::worker::{Pool, Service, dxc, dxil_spirv, glslang, mesa, naga, tint};

const TIME_LIMIT: Duration = Duration::from_secs(600);
/// Where Debian puts it.
const SPIRV_CROSS: &str = "/usr/bin/spirv-cross";
const LLVM_AS: &str = "/usr/bin/llvm-as-22";
const LLI: &str = "/usr/bin/lli-22";

/// A program of SPIRV-Tools that reads one module.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Tool {
    As,
    Dis,
    Opt,
    Val,
}

impl Tool {
    const ALL: [Self; 4] = [Self::As, Self::Dis, Self::Opt, Self::Val];

    /// Its file, and the arguments that make it use the standard streams.
    fn command(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::As => ("bin/spirv-as", &["-", "-o", "-"]),
            Self::Dis => ("bin/spirv-dis", &["-"]),
            Self::Opt => ("bin/spirv-opt", &["-", "-o", "-"]),
            Self::Val => ("bin/spirv-val", &["-"]),
        }
    }
}

/// What a tool did.
#[derive(Serialize, Deserialize)]
pub(crate) struct Output {
    pub(crate) success: bool,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

/// A checker's product, or its complaint.
pub(crate) type Answer<T> = Result<T, String>;

impl Output {
    pub(crate) fn into_result(self) -> Answer<Vec<u8>> {
        if self.success { Ok(self.stdout) } else { Err(self.stderr) }
    }
}

pub(crate) struct Checkers {
    /// The conda environment.
    pub(super) prefix: PathBuf,
    pub(super) cache: Cache,
    spirv_tools_version: String,
    glslang: Pool,
    lavapipe: Pool,
    mesa: Pool,
    dxc: Pool,
    dxil_spirv: Pool,
    naga: Pool,
    tint: Pool,
}

impl Checkers {
    pub(super) fn find() -> Result<Self> {
        let folder = match env::var_os("SPIRULA_CHECKERS") {
            Some(folder) => PathBuf::from(folder),
            None => cache::user_folder()?.join("checkers"),
        };
        let prefix = folder.join("conda");
        let open = || -> Result<Self> {
            for (file, _) in Tool::ALL.map(Tool::command) {
                fs::metadata(prefix.join(file)).context(file)?;
            }
            let spirv_tools_version = package_version(&prefix, "spirv-tools")?;
            let glslang = Pool::new(Service::Glslang, &prefix, &package_version(&prefix, "glslang")?);
            let lavapipe = Pool::new(Service::Lavapipe, &prefix, &package_version(&prefix, "mesa-lavapipe")?);
            let mesa = Pool::new(Service::Mesa, &prefix, &debian_version("libgl1-mesa-dri")?);
            // Each is pinned where it is installed, and tells no version, so its size stands for that.
            let pool = |service, file| {
                anyhow::Ok(Pool::new(
                    service,
                    &prefix,
                    &fs::metadata(folder.join(file)).context(file)?.len().to_string(),
                ))
            };
            let (dxc, dxil_spirv) = (pool(Service::Dxc, dxc::FILE)?, pool(Service::DxilSpirv, dxil_spirv::FILE)?);
            let manifest =
                fs::read_to_string(folder.join(tint::PACKAGE).join("package.json")).context(tint::PACKAGE)?;
            let (naga, tint) =
                (Pool::new(Service::Naga, &prefix, naga::VERSION), Pool::new(Service::Tint, &prefix, &manifest));
            Ok(Self {
                prefix,
                cache: Cache::open()?,
                spirv_tools_version,
                glslang,
                lavapipe,
                mesa,
                dxc,
                dxil_spirv,
                naga,
                tint,
            })
        };
        open().with_context(|| {
            format!("{} lacks a checker; run .ci/install-checkers, or set SPIRULA_CHECKERS", folder.display())
        })
    }

    /// Runs a tool on `input`, unless the cache knows what it would say. The flags name no input or output.
    pub(crate) fn run(&self, tool: Tool, flags: &[&str], input: &[u8]) -> Result<Output> {
        let (program, streams) = tool.command();
        let words = [self.spirv_tools_version.as_str(), program].into_iter().chain(flags.iter().copied());
        let key = Key::new(words.map(str::as_bytes).chain(iter::once(input)));
        self.answer(key, Command::new(self.prefix.join(program)).args(flags).args(streams), input).context(program)
    }

    fn answer(&self, key: Key, command: &mut Command, input: &[u8]) -> Result<Output> {
        if let Some(output) = self.cache.get(key) {
            return Ok(output);
        }
        let (output, exited) = capture(command, input)?;
        // A signal may have come from outside, so it is no answer to keep.
        if exited {
            self.cache.put(key, &output)?;
        }
        Ok(output)
    }

    /// The verdict of `spirv-val`, under the rules that sorted the corpus.
    pub(crate) fn validate(&self, module: &[u8]) -> Result<Answer<()>> {
        let output = self.run(Tool::Val, &["--target-env", "vulkan1.3", "--scalar-block-layout"], module)?;
        Ok(output.into_result().map(drop))
    }

    /// A valid module after `spirv-opt -O`, if that is valid too.
    pub(crate) fn optimize(&self, module: &[u8]) -> Result<Answer<Vec<u8>>> {
        Ok(match self.run(Tool::Opt, &["-O", "--skip-validation"], module)?.into_result() {
            Ok(optimized) => self.validate(&optimized)?.map(|()| optimized),
            Err(message) => Err(message),
        })
    }

    /// The JSON of `spirv-cross --reflect`.
    pub(crate) fn reflect_with_spirv_cross(&self, module: &[u8]) -> Result<Answer<Vec<u8>>> {
        self.spirv_cross(module, &["--reflect"])
    }

    /// The text of `spirv-cross --msl`, with these further flags.
    pub(crate) fn msl_of_spirv_cross(&self, module: &[u8], flags: &[&str]) -> Result<Answer<Vec<u8>>> {
        self.spirv_cross(module, &[&["--msl"], flags].concat())
    }

    fn spirv_cross(&self, module: &[u8], flags: &[&str]) -> Result<Answer<Vec<u8>>> {
        // Debian's build does not tell its version, so the program's bytes stand for that.
        static BUILD: OnceLock<Option<Key>> = OnceLock::new();
        let build = BUILD.get_or_init(|| Some(Key::new([&fs::read(SPIRV_CROSS).ok()?[..]])));
        let build = build.context("spirv-cross is missing; run .ci/install-checkers")?;
        let key = Key::new([&build.bytes()[..], flags.join(" ").as_bytes(), module]);
        self.answer(key, Command::new(SPIRV_CROSS).arg("-").args(flags), module).map(Output::into_result)
    }

    /// What glslang makes of Vulkan GLSL, for Vulkan 1.3.
    pub(crate) fn compile_glsl(&self, stage: impl Into<ExecutionModel>, source: &str) -> Result<Answer<Vec<u8>>> {
        let module =
            self.glslang.ask(&self.cache, &glslang::Request { stage: stage.into().0, source: source.to_owned() })?;
        Ok(module.map(ByteBuf::into_vec))
    }

    /// What Mesa's OpenGL makes of some shaders.
    pub(crate) fn open_gl(&self, request: &mesa::Request) -> Result<Answer<Results>> {
        self.mesa.ask(&self.cache, request)
    }

    /// What DXC makes of HLSL.
    pub(crate) fn compile_hlsl(&self, request: &dxc::Request) -> Result<Answer<ByteBuf>> {
        self.dxc.ask(&self.cache, &dxc::Task::Compile(request.clone()))
    }

    /// The verdict of DXC's validator on a container.
    pub(crate) fn validate_dxil(&self, container: &ByteBuf) -> Result<Answer<()>> {
        Ok(self.dxc.ask::<ByteBuf>(&self.cache, &dxc::Task::Validate(container.clone()))?.map(drop))
    }

    /// A container's program as LLVM's text.
    pub(crate) fn disassemble_dxil(&self, container: ByteBuf) -> Result<Answer<ByteBuf>> {
        self.dxc.ask(&self.cache, &dxc::Task::Disassemble(container))
    }

    /// What dxil-spirv makes of DXIL.
    pub(crate) fn dxil_to_spirv(&self, request: &dxil_spirv::Request) -> Result<Answer<ByteBuf>> {
        self.dxil_spirv.ask(&self.cache, request)
    }

    /// Whether Tint accepts WGSL.
    pub(crate) fn tint(&self, source: &str) -> Result<Answer<()>> {
        self.tint.ask(&self.cache, &source)
    }

    /// What naga makes of WGSL or SPIR-V.
    pub(crate) fn naga(&self, request: &naga::Request) -> Result<Answer<ByteBuf>> {
        self.naga.ask(&self.cache, request)
    }

    /// The bitcode of LLVM's assembly.
    pub(crate) fn assemble_llvm(&self, text: &str) -> Result<Answer<Vec<u8>>> {
        let key = Key::new([LLVM_AS, text].map(str::as_bytes));
        self.answer(key, Command::new(LLVM_AS).args(["-", "-o", "-"]), text.as_bytes())
            .context(LLVM_AS)
            .map(Output::into_result)
    }

    /// What a program in LLVM's assembly prints. It is not optimized, and gets ten seconds of processor time.
    pub(crate) fn run_llvm(&self, text: &str) -> Result<Answer<Vec<u8>>> {
        fs::metadata(LLI).context(LLI)?;
        let (key, arguments) = (Key::new([LLI, text].map(str::as_bytes)), ["--cpu=10", "--core=0", LLI, "-O0", "-"]);
        self.answer(key, Command::new("prlimit").args(arguments), text.as_bytes()).context(LLI).map(Output::into_result)
    }

    /// What a job does on lavapipe.
    pub(crate) fn execute(&self, job: &Job) -> Result<Answer<Results>> {
        self.lavapipe.ask(&self.cache, job)
    }
}

impl From<Stage> for ExecutionModel {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Vertex => Self::Vertex,
            Stage::Geometry => Self::Geometry,
            Stage::Fragment => Self::Fragment,
            Stage::Compute => Self::GLCompute,
        }
    }
}

/// The exact build of an installed package, such as `glslang-16.6.0-h980caa0_0.json`.
fn package_version(prefix: &Path, package: &str) -> Result<String> {
    for entry in fs::read_dir(prefix.join("conda-meta"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.rsplitn(3, '-').nth(2) == Some(package) {
            return Ok(name);
        }
    }
    bail!("{package} is not installed")
}

pub(super) fn debian_version(package: &str) -> Result<String> {
    let output = Command::new("dpkg-query").args(["--show", package]).output().context("dpkg-query")?;
    ensure!(output.status.success(), "{package} is not installed");
    Ok(String::from_utf8(output.stdout)?)
}

/// Also tells whether the program exited by itself. Its streams are files, which cannot fill up as pipes do.
pub(super) fn capture(command: &mut Command, input: &[u8]) -> Result<(Output, bool)> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        bail!("no answer within {TIME_LIMIT:?}");
    };
    let mut stderr = String::from_utf8_lossy(&read_back(stderr)?).into_owned();
    if status.code().is_none() {
        stderr.insert_str(0, "ended by a signal\n");
    }
    Ok((Output { success: status.success(), stdout: read_back(stdout)?, stderr }, status.code().is_some()))
}

fn read_back(mut file: File) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut content)?;
    Ok(content)
}
