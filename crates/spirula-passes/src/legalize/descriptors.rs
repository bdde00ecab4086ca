//! Splits short arrays of buffers, textures and samplers into a global for each element.
//!
//! An access by an index that is not constant becomes a switch over the elements. One past the end takes the first.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{
    Effects, Error, Exit, Flags, Global, GlobalData, Local, Module, Op, Operand, Type, TypeKind, View, When,
};

use super::arguments::path;
use crate::rewrite::{Action, Operands, Rewriter, rewrite};

/// For each new global, the array that it is from and its index there.
pub type Elements = FxHashMap<Global, (Global, u32)>;

/// Runs the pass on the arrays of up to `longest` elements, each of which keeps its array's set and binding.
///
/// [Samplers must be separate](super::separate_samplers), and functions must not be passed pointers into buffers.
pub fn split_descriptor_arrays(module: &mut Module, longest: u32) -> Result<Elements, Error> {
    let length = |global: Global| {
        let ty = module.contents(global);
        let TypeKind::Array { element, .. } = module.kind(ty) else { return None };
        let is_resource = matches!(
            module.global_class(global),
            StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer
        );
        let is_flat = !matches!(module.kind(element), TypeKind::Array { .. });
        module.part_count(ty).filter(|count| is_resource && is_flat && (1..=longest).contains(count))
    };
    let lengths: FxHashMap<_, _> = module.globals.keys().filter_map(|it| Some((it, length(it)?))).collect();
    if lengths.is_empty() {
        return Ok(Elements::default());
    }
    let mut splitter =
        Splitter { lengths: &lengths, made: FxHashMap::default(), budget: Budget::for_size(module.size()) };
    let wanted = |view: View<'_>, local: Local| {
        let (inst, module) = (view.body[local], view.module);
        matches!(inst.op, Op::Core(_))
            && module.storage_class(inst.ty).is_none()
            && !module.is_handle(inst.ty)
            && sources(view, local).any(|it| element(view, it, &lengths).is_some())
    };
    rewrite(module, wanted, |rw, local| splitter.visit(rw, local))?;
    Ok(splitter.made.into_iter().map(|(element, global)| (global, element)).collect())
}

/// The pointer or the loaded handles that an instruction works on.
fn sources(view: View<'_>, local: Local) -> impl Iterator<Item = Operand> {
    let first = view.body.operands(local).first();
    let parts = first.and_then(|&it| view.made_by(it, Code::SampledImage));
    parts.unwrap_or(first.map_or(&[], std::slice::from_ref)).iter().copied()
}

/// The way to something in an element of an array that is split.
struct Way {
    array: Global,
    index: Operand,
    rest: Operands,
    non_uniform: bool,
}

fn element(view: View<'_>, source: Operand, lengths: &FxHashMap<Global, u32>) -> Option<Way> {
    let path = path(view, source)?;
    let (Operand::Global(array), (&index, rest)) = (path.root, path.indices.split_first()?) else { return None };
    lengths.contains_key(&array).then(|| Way { array, index, rest: rest.into(), non_uniform: path.non_uniform })
}

struct Splitter<'a> {
    lengths: &'a FxHashMap<Global, u32>,
    made: FxHashMap<(Global, u32), Global>,
    budget: Budget,
}

impl Splitter<'_> {
    fn visit(&mut self, rw: &mut Rewriter<'_>, local: Local) -> Result<Action, Error> {
        let ways = sources(rw.view(), local).filter_map(|it| element(rw.view(), it, self.lengths));
        let (op, mut open) = (rw.body[local].op, SmallVec::<[(Operand, u32); 2]>::new());
        for way in ways.filter(|it| rw.number(it.index).is_none()) {
            if way.non_uniform && op.effects().contains(Effects::CONVERGENT) && op.code() < Code::ImageFetch {
                return Err(Error::unsupported("derivatives of a texture whose index differs between invocations"));
            }
            match open.iter_mut().find(|it| it.0 == way.index) {
                Some(known) => known.1 = known.1.max(self.lengths[&way.array]),
                None => open.push((way.index, self.lengths[&way.array])),
            }
        }
        let value = self.choose(rw, local, &open, &[])?;
        Ok(if rw.body[local].ty == Type::VOID { Action::Remove } else { Action::Alias(value) })
    }

    /// Switches on each `open` index, of which there are at most two, and then makes the access.
    fn choose(
        &mut self,
        rw: &mut Rewriter<'_>,
        local: Local,
        open: &[(Operand, u32)],
        chosen: &[(Operand, u32)],
    ) -> Result<Operand, Error> {
        let Some((&(index, count), rest)) = open.split_first() else { return self.access(rw, local, chosen) };
        let ty = rw.body[local].ty;
        rw.emit(Op::Switch, Type::VOID, &[index, Operand::Literal(0)]);
        for number in (1..count).chain([0]) {
            match number {
                0 => rw.emit(Op::Default, Type::VOID, &[]),
                _ => rw.emit(Op::Case, Type::VOID, &[Operand::Literal(number), Operand::Literal(0)]),
            };
            let value = [self.choose(rw, local, rest, &[chosen, &[(index, number)]].concat())?];
            rw.emit(Op::Exit(Exit::Leave, When::Always), Type::VOID, if ty == Type::VOID { &[] } else { &value });
        }
        let end = rw.emit(Op::End, Type::VOID, &[]);
        Ok(if ty == Type::VOID { end } else { rw.emit(Op::Result, ty, &[]) })
    }

    fn access(&mut self, rw: &mut Rewriter<'_>, local: Local, chosen: &[(Operand, u32)]) -> Result<Operand, Error> {
        let (mut operands, mut parts): (_, Operands) = (rw.operands(local), sources(rw.view(), local).collect());
        for source in &mut parts {
            let Some(way) = element(rw.view(), *source, self.lengths) else { continue };
            self.budget.spend(4 + way.rest.len(), "splitting arrays of resources")?;
            let number = rw.number(way.index).or_else(|| chosen.iter().find(|it| it.0 == way.index).map(|it| it.1));
            let number = number.filter(|&it| it < self.lengths[&way.array]).unwrap_or(0);
            let global = *self.made.entry((way.array, number)).or_insert_with(|| add_element(rw, way.array, number));
            let pointer = way.rest.into_iter().try_fold(global.into(), |pointer, index| rw.step(pointer, index))?;
            *source = if rw.is_handle(rw.type_of(*source)) { rw.load(pointer) } else { pointer };
        }
        operands[0] =
            if parts.len() > 1 { rw.emit(Code::SampledImage, rw.type_of(operands[0]), &parts) } else { parts[0] };
        let value = rw.emit(rw.body[local].op, rw.body[local].ty, &operands);
        value.local().into_iter().for_each(|it| *rw.body.flags_mut(it) -= Flags::NON_UNIFORM);
        Ok(value)
    }
}

fn add_element(module: &mut Module, array: Global, index: u32) -> Global {
    let (data, element) = (module.globals[array], module.part_type(module.contents(array), None).unwrap_or(Type::VOID));
    let name: String = module.string(data.name).chars().take(96).collect();
    let name = if name.is_empty() { data.name } else { module.add_string(&format!("{name}_{index}")) };
    let ty = module.pointer_type(module.global_class(array), element);
    module.add_global(GlobalData { name, ty, ..data })
}
