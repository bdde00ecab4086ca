//! Entry points, their execution modes, and sets of execution models.

use std::borrow::Cow;
use std::fmt;

use spirula_grammar::{Code, ExecutionMode, ExecutionModel};

use super::{Inst, Module};
use crate::fault::Place;

/// An `OpEntryPoint` or an `OpConditionalEntryPointINTEL`.
#[derive(Clone, Copy)]
pub(crate) struct EntryPoint {
    pub model: ExecutionModel,
    /// The id of its function.
    pub function: u32,
    pub(super) offset: u32,
}

impl EntryPoint {
    pub(crate) fn inst<'a>(self, module: &'a Module<'a>) -> Inst<'a> {
        module.at(self.offset)
    }

    pub(crate) fn name<'a>(self, module: &'a Module<'a>) -> Cow<'a, str> {
        self.name_and_interface(module).0
    }

    /// The ids that it lists.
    pub(crate) fn interface<'a>(self, module: &'a Module<'a>) -> &'a [u32] {
        self.name_and_interface(module).1
    }

    fn name_and_interface<'a>(self, module: &'a Module<'a>) -> (Cow<'a, str>, &'a [u32]) {
        let inst = self.inst(module);
        inst.string(if inst.code() == Code::EntryPoint { 2 } else { 3 })
    }

    /// The execution modes of its function, sorted by mode. Their parameters start at argument 2.
    pub(crate) fn modes<'a>(self, module: &'a Module<'a>) -> impl Iterator<Item = Inst<'a>> {
        let rest = &module.modes[module.modes.partition_point(|&(function, _)| function < self.function)..];
        rest.iter().take_while(move |&&(function, _)| function == self.function).map(|&(_, offset)| module.at(offset))
    }

    /// The first instruction that gives it this mode.
    pub(crate) fn mode<'a>(self, module: &'a Module<'a>, mode: ExecutionMode) -> Option<Inst<'a>> {
        let key = |&(function, offset): &(u32, u32)| (function, module.at(offset).arg(1));
        let found = module.modes.get(module.modes.partition_point(|it| key(it) < (self.function, mode.0)))?;
        (key(found) == (self.function, mode.0)).then(|| module.at(found.1))
    }

    pub(crate) fn has_mode(self, module: &Module<'_>, mode: ExecutionMode) -> bool {
        self.mode(module, mode).is_some()
    }
}

impl From<EntryPoint> for Place {
    fn from(entry_point: EntryPoint) -> Self {
        Self(entry_point.offset)
    }
}

/// A set of execution models. It shows as `Vertex, Geometry or Fragment`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Models(u32);

/// A model's bit is its index here.
const MODELS: [ExecutionModel; 17] = {
    use ExecutionModel as M;
    [
        M::Vertex,
        M::TessellationControl,
        M::TessellationEvaluation,
        M::Geometry,
        M::Fragment,
        M::GLCompute,
        M::Kernel,
        M::TaskNV,
        M::MeshNV,
        M::RayGenerationKHR,
        M::IntersectionKHR,
        M::AnyHitKHR,
        M::ClosestHitKHR,
        M::MissKHR,
        M::CallableKHR,
        M::TaskEXT,
        M::MeshEXT,
    ]
};

/// A constant set of execution models: `models![Vertex, Fragment]`.
macro_rules! models {
    ($($model:ident),* $(,)?) => {
        const { $crate::module::Models::of(&[$(spirula_grammar::ExecutionModel::$model),*]) }
    };
}

impl Models {
    pub(crate) const ALL: Self = Self::of(&MODELS);
    pub(crate) const TESSELLATION: Self = models![TessellationControl, TessellationEvaluation];
    pub(crate) const TASK: Self = models![TaskNV, TaskEXT];
    pub(crate) const MESH: Self = models![MeshNV, MeshEXT];
    pub(crate) const RAY_TRACING: Self =
        models![RayGenerationKHR, IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR, CallableKHR];

    pub(crate) const fn of(mut models: &[ExecutionModel]) -> Self {
        let mut bits = 0;
        while let [model, rest @ ..] = models {
            let mut index = 0;
            while index < MODELS.len() {
                bits |= ((MODELS[index].0 == model.0) as u32) << index;
                index += 1;
            }
            models = rest;
        }
        Self(bits)
    }

    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn contains(self, model: ExecutionModel) -> bool {
        self.intersects(Self::of(&[model]))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = ExecutionModel> {
        MODELS.into_iter().enumerate().filter(move |(index, _)| self.0 >> index & 1 != 0).map(|(_, model)| model)
    }
}

impl fmt::Display for Models {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::fault::any_of(self.iter()).fmt(f)
    }
}

impl Module<'_> {
    /// Every `OpExecutionMode` and `OpExecutionModeId`, whatever it names.
    pub(crate) fn all_modes(&self) -> impl Iterator<Item = Inst<'_>> {
        self.modes.iter().map(|&(_, offset)| self.at(offset))
    }
}
