//! Options at random, so that damage meets the code behind each of them. Most are left at their defaults.

use fastrand::Rng;
use spirula::binary::{Binary, LiteralString};
use spirula::grammar::{Code, Decoration, ImageFormat, TargetEnv};
use spirula::hlsl::{Domain, HlslOptions, Partitioning, ShaderModel, Topology};
use spirula::msl::{MetalVersion, MslOptions, Platform};
use spirula::opt::{self, Goal, Pass};
use spirula::wgsl::WgslOptions;
use spirula::{Options, Producer, Target, reflect};

const VALUES: [&str; 8] = ["0", "1", "3", "-1", "65536", "4294967295", "true", "false"];

/// Chooses options that fit a module.
pub(crate) struct Chooser {
    random: Rng,
    /// One of its entry points, if it has several.
    pub(crate) entry_point: Option<String>,
    /// One of its `SpecId`s with a value, or none.
    pub(crate) specialization: Option<(String, String)>,
}

impl Chooser {
    pub(crate) fn new(input: &[u8], choices: u64) -> Self {
        let (mut random, mut entry_points, mut constants) = (Rng::with_seed(choices), Vec::new(), Vec::new());
        for instruction in Binary::from_bytes(input).iter().flat_map(Binary::instructions) {
            match (instruction.code(), instruction.operand_words()) {
                (Code::EntryPoint, [_, _, name @ ..]) => {
                    entry_points.extend(LiteralString::split(name).map(|it| it.0.to_str_lossy().into_owned()));
                }
                (Code::Decorate, &[_, kind, id]) if kind == Decoration::SpecId.0 => constants.push(id),
                (Code::Function, _) => break,
                _ => {}
            }
        }
        let entry_point = if entry_points.len() > 1 { random.choice(entry_points) } else { None };
        let constant = random.choice(constants).filter(|_| random.u8(..4) == 0);
        let specialization = constant.map(|id| (id.to_string(), VALUES[random.usize(..VALUES.len())].to_owned()));
        Self { random, entry_point, specialization }
    }

    /// True one time in four.
    pub(crate) fn seldom(&mut self) -> bool {
        self.random.u8(..4) == 0
    }

    pub(crate) fn one_of<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    fn seldom_one_of<T: Copy>(&mut self, all: &[T]) -> Option<T> {
        self.seldom().then(|| self.one_of(all))
    }

    pub(crate) fn environment(&mut self, names: &[&str]) -> TargetEnv {
        TargetEnv::from_name(self.one_of(names)).expect("these are environments")
    }

    pub(crate) fn shader_environment(&mut self) -> Option<TargetEnv> {
        self.seldom().then(|| self.environment(&["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.4"]))
    }

    pub(crate) fn convert(&mut self, target: Target) -> Options {
        let mut options = self.entry_point.iter().fold(Options::new(target), Options::entry_point);
        options = self.specialization.iter().fold(options, |options, (id, value)| options.specialize(id, value));
        options = self.seldom_one_of(&[Goal::Speed, Goal::Size]).into_iter().fold(options, Options::optimize);
        let is_flipped = self.seldom();
        match target {
            Target::Ir => options,
            Target::Spirv => self.shader_environment().into_iter().fold(options, Options::target_env),
            Target::Hlsl | Target::Dxil => options.flip_y(is_flipped).hlsl(self.hlsl()),
            Target::Msl => options.flip_y(is_flipped).msl(self.msl()),
            Target::Wgsl => options.flip_y(is_flipped).wgsl(self.wgsl()),
            _ => {
                let producer = self.seldom_one_of(&[Producer::Tessellation, Producer::Geometry]);
                options = producer.filter(|_| target != Target::Glsl).into_iter().fold(options, Options::inputs_from);
                options.flip_y(is_flipped).symmetric_depth(self.seldom())
            }
        }
    }

    fn hlsl(&mut self) -> HlslOptions {
        let mut options = HlslOptions::default();
        let model = self.seldom_one_of(&[(5, 1), (6, 0), (6, 2), (6, 6), (6, 8)]);
        options.shader_model = model.and_then(|(major, minor)| ShaderModel::new(major, minor));
        (options.keep_unused, options.all_writable, options.zero_base) = (self.seldom(), self.seldom(), self.seldom());
        options.varyings = self.seldom_one_of(&[4, 16]).unwrap_or(0);
        if self.seldom() {
            let patch = &mut options.patch;
            patch.domain = Some(self.one_of(&[Domain::Triangle, Domain::Quad, Domain::Isoline]));
            (patch.partitioning, patch.topology) = (Some(Partitioning::Integer), Some(Topology::Clockwise));
            patch.input_points = Some(4);
        }
        options
    }

    fn msl(&mut self) -> MslOptions {
        let mut options = MslOptions::default();
        let version = self.seldom_one_of(&[(2, 3), (3, 0), (3, 2)]);
        options.version = version.and_then(|(major, minor)| MetalVersion::new(major, minor));
        options.platform = self.seldom_one_of(&[Platform::Ios]).unwrap_or_default();
        (options.argument_buffers, options.framebuffer_fetch) = (self.seldom(), self.seldom());
        options
    }

    fn wgsl(&mut self) -> WgslOptions {
        let mut options = WgslOptions::default();
        options.storage_format = self.seldom_one_of(&[ImageFormat::Rgba8, ImageFormat::R32ui]);
        (options.ignore_point_size, options.implicit_subgroups) = (self.seldom(), self.seldom());
        options.zero_base = self.seldom();
        options
    }

    pub(crate) fn optimize(&mut self) -> opt::Options {
        let mut options = opt::Options::default();
        options.goal = self.one_of(&[Some(Goal::Speed), Some(Goal::Speed), Some(Goal::Size), None]);
        if options.goal.is_none() {
            options.passes = (0..4).map(|_| self.one_of(Pass::ALL)).collect();
        }
        (options.monomorphize, options.freeze_spec_constants) = (self.seldom(), self.seldom());
        (options.strip_debug, options.strip_non_semantic) = (self.seldom(), self.seldom());
        (options.preserve_bindings, options.preserve_interface) = (self.seldom(), self.seldom());
        (options.entry_point, options.target_env) = (self.entry_point.clone(), self.shader_environment());
        options.specializations.extend(self.specialization.clone());
        if self.seldom() {
            options.move_set(0, 1);
        }
        options
    }

    pub(crate) fn reflect(&mut self) -> reflect::Options {
        let options = self.entry_point.iter().filter(|_| self.random.bool());
        let options = options.fold(reflect::Options::default(), reflect::Options::entry_point);
        self.specialization.iter().fold(options, |options, (id, value)| options.specialize(id, value))
    }
}
