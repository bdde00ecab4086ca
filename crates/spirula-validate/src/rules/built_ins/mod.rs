//! Vulkan's rules for built-ins: the type and the storage class of each, and the execution models that may use it.

mod mesh;
mod table;
mod usage;

use std::cell::OnceCell;
use std::fmt;

use spirula_grammar::{BuiltIn, Capability, Code, Decoration, ExecutionMode, ExecutionModel, StorageClass};

use self::table::{Needs, Number};
use self::usage::{Site, Usage};
use crate::Fault;
use crate::fault::{Check, any_of};
use crate::module::{Decorated, EntryPoint, Inst, Models, Module, Type};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !module.is_vulkan() || !module.uses_decoration(Decoration::BuiltIn) {
        return;
    }
    let keeps_depth = OnceCell::new();
    let mut meshes = mesh::Outputs::default();
    for decorations in module.all_decorations().chunk_by(|a, b| a.target == b.target) {
        let mut marked = decorations.iter().filter_map(|it| Marked::new(module, it)).peekable();
        let Some(first) = marked.peek() else { continue };
        let usage = match Usage::of(first.target) {
            Ok(usage) => usage,
            Err(fault) => return report.add(fault),
        };
        for it in marked {
            report.note(it.declaration());
            report.note(it.particulars(&usage, &keeps_depth));
            if let Some(needs) = table::needs(it.built_in) {
                report.note(it.models(needs, &usage));
                report.note(it.storage(needs, &usage));
                report.note(it.shape(needs, &usage));
            }
            if usage.site_in(models![MeshEXT]).is_some() {
                report.note(meshes.add(it));
            }
            if report.is_full() {
                return;
            }
        }
    }
    meshes.check(module, report);
}

/// A variable, a constant or a member that is decorated as a built-in.
#[derive(Clone, Copy)]
struct Marked<'a> {
    built_in: BuiltIn,
    decorated: &'a Decorated,
    /// The variable, the constant or the struct.
    target: Inst<'a>,
    ty: Type<'a>,
}

/// For each function, a fragment shader that reaches it and lacks `DepthReplacing`.
type KeepsDepth = OnceCell<Vec<Option<EntryPoint>>>;

impl<'a> Marked<'a> {
    /// Other targets are left to the rules for annotations.
    fn new(module: &'a Module<'a>, decorated: &'a Decorated) -> Option<Self> {
        let target = (decorated.decoration == Decoration::BuiltIn).then(|| module.def(decorated.target))?;
        let ty = match decorated.member {
            Some(member) if target.code() == Code::TypeStruct => module.ty(decorated.target).member(member),
            None if target.is_variable() => target.data_type(),
            None if target.is_constant() => target.ty(),
            _ => return None,
        };
        Some(Self { built_in: BuiltIn(decorated.value), decorated, target, ty })
    }

    fn is_member(self) -> bool {
        self.decorated.member.is_some()
    }

    /// Whether it has another decoration. For spirv-val it is enough that any member of its struct has it.
    fn has(self, decoration: Decoration) -> Check<bool> {
        let all = self.target.module.decorations(self.decorated.target);
        self.target.module.spend(all.len())?;
        Ok(all.iter().any(|it| it.decoration == decoration))
    }

    /// The fault "the built-in Position (%x) ...", with Vulkan's id.
    #[cold]
    fn fault(self, place: Inst<'_>, code: &'static str, number: Number, rest: fmt::Arguments<'_>) -> Fault {
        let Self { built_in, target, .. } = self;
        let member = self.decorated.member.map(|member| format!("member {member} of ")).unwrap_or_default();
        let fault = fault!(place, code, see self.decorated, "the built-in {built_in} ({member}{target}) {rest}");
        if number == 0 { fault } else { fault.with_vuid(format_args!("{built_in}-{built_in}-{number:05}")) }
    }

    /// The rules that hold whether or not it is used.
    fn declaration(self) -> Check {
        let refuse = |code, number, rest| Err(self.fault(self.target, code, number, format_args!("{rest}")));
        let may_be_member = table::needs(self.built_in).is_none_or(|needs| needs.may_be_member)
            && !matches!(self.built_in, BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT);
        match self.built_in {
            BuiltIn::VertexId => refuse("built-in.environment", 0, "does not exist in Vulkan, which has VertexIndex")
                .map_err(|fault| fault.with_vuid("StandaloneSpirv-BuiltIn-04668")),
            BuiltIn::WorkgroupSize if !self.target.is_constant() => {
                refuse("built-in.target", 4426, "must be a constant")
            }
            BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner if !self.has(Decoration::Patch)? => {
                let fault = self.fault(self.target, "built-in.patch", 0, format_args!("must be decorated with Patch"));
                Err(fault.with_vuid("StandaloneSpirv-TessLevelInner-10880"))
            }
            _ if self.is_member() && !may_be_member => refuse("built-in.target", 0, "must be a variable, not a member"),
            _ => Ok(()),
        }
    }

    fn models(self, needs: &Needs, usage: &Usage<'_>) -> Check {
        let (allowed, number) = needs.models;
        let Some(site) = usage.site_in(Models::ALL.without(allowed)) else { return Ok(()) };
        let others = site.models.without(allowed);
        let rest = format_args!("is for the {allowed} execution model, but a {others} entry point uses it");
        Err(self.fault(site.user, "built-in.execution-model", number, rest))
    }

    fn storage(self, needs: &Needs, usage: &Usage<'_>) -> Check {
        const CODE: &str = "built-in.storage-class";
        let (allowed, number) = needs.classes;
        if let Some(&(class, holder)) = usage.holders.iter().find(|(class, _)| !allowed.contains(class))
            && !allowed.is_empty()
        {
            let rest = format_args!("must have the {} storage class, not {class}", any_of(allowed));
            return Err(self.fault(holder, CODE, number, rest));
        }
        for (class, (barred, number)) in
            [(StorageClass::Input, needs.no_input), (StorageClass::Output, needs.no_output)]
        {
            if let Some(site) = usage.sites.iter().find(|it| it.class == Some(class) && it.models.intersects(barred)) {
                let model = site.models.without(Models::ALL.without(barred));
                let rest = format_args!("cannot have the {class} storage class in a {model} entry point");
                return Err(self.fault(site.user, CODE, number, rest));
            }
        }
        Ok(())
    }

    fn shape(self, needs: &Needs, usage: &Usage<'_>) -> Check {
        let (shape, number) = needs.shape;
        if shape.admits(self.ty) {
            return Ok(());
        }
        if let Some(arrayed) = needs.arrayed {
            let is_array = !self.is_member() && self.ty.code() == Code::TypeArray && shape.admits(self.ty.element());
            let excused = if is_array { arrayed } else { models![] };
            let is_checked = if mesh::is_per_primitive(self.built_in) {
                // Mesh shaders have their own rule. For these, a function that no entry point reaches counts too.
                self.target.module.spend(usage.users.len())?;
                excused.is_empty() && usage.users.iter().any(|user| !user.models().contains(ExecutionModel::MeshEXT))
            } else {
                usage.site_in(Models::ALL.without(excused)).is_some()
            };
            if !is_checked {
                return Ok(());
            }
        }
        Err(self.fault(self.target, "built-in.type", number, format_args!("must be {shape}, but is {}", self.ty)))
    }

    /// The capabilities and modes that a few built-ins need where they are used.
    fn particulars(self, usage: &Usage<'_>, keeps_depth: &KeepsDepth) -> Check {
        use Capability as C;
        let before_geometry = usage.site_in(models![Vertex, TessellationEvaluation]);
        match self.built_in {
            BuiltIn::Layer => self.needs_any(before_geometry, &[C::ShaderViewportIndexLayerEXT, C::ShaderLayer], 4273),
            BuiltIn::ViewportIndex => {
                self.needs_any(before_geometry, &[C::ShaderViewportIndexLayerEXT, C::ShaderViewportIndex], 4405)
            }
            BuiltIn::PrimitiveId => {
                let any = [C::Geometry, C::Tessellation, C::MeshShadingEXT, C::MeshShadingNV];
                self.needs_any(usage.site_in(models![Fragment]), &any, 0)
                    .map_err(|fault| fault.with_vuid("PrimitiveId-Fragment-04333"))
            }
            BuiltIn::FragDepth => self.depth_replacing(usage, keeps_depth),
            _ => Ok(()),
        }
    }

    fn needs_any(self, site: Option<Site<'_>>, any: &[Capability], number: Number) -> Check {
        let Some(site) = site.filter(|_| !self.target.module.has_any(any)) else { return Ok(()) };
        let rest = format_args!("needs the capability {} in a {} entry point", any_of(any), site.models);
        Err(self.fault(site.user, "built-in.capability", number, rest))
    }

    fn depth_replacing(self, usage: &Usage<'_>, keeps_depth: &KeepsDepth) -> Check {
        let module = self.target.module;
        let lacks = |it: EntryPoint| {
            it.model == ExecutionModel::Fragment && !it.has_mode(module, ExecutionMode::DepthReplacing)
        };
        let reached = keeps_depth.get_or_init(|| module.reached_from(lacks));
        module.spend(usage.users.len())?;
        let found = usage.users.iter().find_map(|&user| Some((user, reached[user.function_index()?]?)));
        found.map_or(Ok(()), |(user, entry_point)| {
            let rest = format_args!("needs the execution mode DepthReplacing");
            Err(self.fault(user, "built-in.execution-mode", 4216, rest).see(entry_point))
        })
    }
}
