//! Removes the noise that producers leave, so that later stages see one form of each thing.
//!
//! Copies and empty access chains go. A shuffle keeps one source. A vector that is built from neighbouring components
//! of another is built from a shuffle. `NonUniform` moves to the access chain that selects the descriptor.

use smallvec::SmallVec;
use spirula_grammar::Code;
use spirula_ir::{ConstantKind, Error, Flags, Local, Module, Op, Operand, Type, View};

use crate::rewrite::{Action, Operands, Rewriter, rewrite_function};

/// One component of a vector, or else a value as it is.
type Lane = (Operand, Option<u32>);

/// The most parts of a matrix or an aggregate that is built from one value, for which that value is listed each time.
const MAX_SPELLED_OUT: u32 = 64;

/// Runs the pass.
pub fn simplify(module: &mut Module) -> Result<(), Error> {
    for function in module.functions.keys() {
        let has_marks = module.functions[function].body.all_flags().contains(Flags::NON_UNIFORM);
        rewrite_function(
            module,
            function,
            #[inline(always)]
            |view, local| has_marks | may_simplify(view, local),
            simplify_one,
        )?;
    }
    Ok(())
}

/// Of an instruction in a function where nothing is `NonUniform`. This takes no branch.
#[inline(always)]
fn may_simplify(View { body, .. }: View<'_>, local: Local) -> bool {
    /// For each opcode, the number of operands from which there is nothing to do. The last stands for all that follow.
    static ENOUGH: [u32; Code::LifetimeStart.0 as usize + 1] = {
        let mut table = [0; _];
        table[Code::AccessChain.0 as usize] = 2;
        table[Code::InBoundsAccessChain.0 as usize] = 2;
        table[Code::CompositeExtract.0 as usize] = 2;
        table[Code::CopyObject.0 as usize] = u32::MAX;
        table[Code::CompositeInsert.0 as usize] = u32::MAX;
        table[Code::VectorShuffle.0 as usize] = u32::MAX;
        table[Code::CompositeConstruct.0 as usize] = u32::MAX;
        table[Code::LifetimeStart.0 as usize] = u32::MAX;
        table
    };
    body[local].operand_count() < ENOUGH[usize::from(body[local].op.code().min(Code::LifetimeStart).0)]
}

fn simplify_one(rewriter: &mut Rewriter<'_>, local: Local) -> Result<Action, Error> {
    let inst = rewriter.body[local];
    if inst.flags.contains(Flags::NON_UNIFORM) {
        spread_non_uniform(rewriter, local);
    }
    Ok(match inst.op.code() {
        Code::CopyObject if inst.flags.contains(Flags::NON_UNIFORM) && rewriter.is_scalar(inst.ty) => Action::Keep,
        Code::CopyObject | Code::ExpectKHR => Action::Alias(rewriter.body.operands(local)[0]),
        Code::AssumeTrueKHR | Code::LifetimeStart | Code::LifetimeStop => Action::Remove,
        Code::AccessChain | Code::InBoundsAccessChain => access_chain(rewriter, local),
        Code::CompositeExtract | Code::CompositeInsert => match *rewriter.body.operands(local) {
            [whole] => Action::Alias(whole),
            [whole, _] if inst.op.code() == Code::CompositeInsert => Action::Alias(whole),
            _ => Action::Keep,
        },
        Code::VectorShuffle => shuffle(rewriter, local),
        Code::CompositeConstructReplicateEXT if rewriter.lanes(inst.ty) == 1 => {
            if let Some(count) = rewriter.part_count(inst.ty).filter(|&count| count <= MAX_SPELLED_OUT) {
                let parts = Operands::from_elem(rewriter.body.operands(local)[0], count as usize);
                rewriter.body.replace(local, Code::CompositeConstruct, &parts);
            }
            Action::Keep
        }
        Code::CompositeConstruct if rewriter.lanes(inst.ty) > 1 => construct(rewriter, local),
        _ => Action::Keep,
    })
}

fn access_chain(rewriter: &mut Rewriter<'_>, local: Local) -> Action {
    let operands = rewriter.body.operands(local);
    let Some(index) = operands.get(1) else {
        let same_type = rewriter.type_of(operands[0]) == rewriter.body[local].ty;
        return if same_type { Action::Alias(operands[0]) } else { Action::Keep };
    };
    if let Some(index) = index.local() {
        let flags = rewriter.body[index].flags & Flags::NON_UNIFORM;
        *rewriter.body.flags_mut(local) |= flags;
    }
    Action::Keep
}

/// Marks the pointers and handles that a non-uniform value comes from. Each is marked once.
fn spread_non_uniform(rewriter: &mut Rewriter<'_>, local: Local) {
    let mut pending = SmallVec::<[Local; 4]>::from_slice(&[local]);
    while let Some(user) = pending.pop() {
        for index in 0..rewriter.body.operands(user).len().min(2) {
            let Some(source) = rewriter.body.operands(user)[index].local() else { continue };
            let inst = rewriter.body[source];
            let selects =
                inst.op.is_access_chain() || rewriter.is_handle(inst.ty) || inst.op.code() == Code::ImageTexelPointer;
            if selects && !inst.flags.contains(Flags::NON_UNIFORM) {
                *rewriter.body.flags_mut(source) |= Flags::NON_UNIFORM;
                pending.push(source);
            }
        }
    }
}

fn shuffle(rewriter: &mut Rewriter<'_>, local: Local) -> Action {
    let operands = rewriter.body.operands(local);
    let (first, second, split) = (operands[0], operands[1], rewriter.lanes(rewriter.type_of(operands[0])));
    let is_swizzle = operands[2..].iter().all(|lane| lane.literal().is_some_and(|it| it < split));
    if is_swizzle && operands.len() - 2 != split as usize {
        let ty = rewriter.type_of(first);
        rewriter.body.operands_mut(local)[1] = rewriter.module.intern_constant(ty, ConstantKind::Undefined).into();
        return Action::Keep;
    }
    let mut lanes = SmallVec::<[Lane; 4]>::new();
    for lane in operands[2..].iter().filter_map(|lane| lane.literal()) {
        lanes.push(match lane {
            u32::MAX => lanes.last().copied().unwrap_or((first, Some(0))),
            _ if lane < split => (first, Some(lane)),
            _ => (second, Some(lane - split)),
        });
    }
    assemble(rewriter, local, &lanes)
}

fn construct(rewriter: &mut Rewriter<'_>, local: Local) -> Action {
    let operands = rewriter.body.operands(local);
    if let [first, rest @ ..] = operands
        && rewriter.is_scalar(rewriter.type_of(*first))
        && rest.iter().all(|other| other == first)
    {
        let first = *first;
        rewriter.body.replace(local, Code::CompositeConstructReplicateEXT, &[first]);
        return Action::Keep;
    }
    let (view, mut lanes) = (rewriter.view(), SmallVec::<[Lane; 4]>::new());
    for &part in operands {
        lanes.push(match view.made_by(part, Code::CompositeExtract) {
            Some(&[vector, Operand::Literal(lane)]) if view.module.lanes(view.type_of(vector)) > 1 => {
                (vector, Some(lane))
            }
            _ => (part, None),
        });
    }
    if lanes.windows(2).any(|pair| same_source(&pair[0], &pair[1])) {
        assemble(rewriter, local, &lanes)
    } else {
        Action::Keep
    }
}

fn same_source(a: &Lane, b: &Lane) -> bool {
    a.0 == b.0 && a.1.is_some() && b.1.is_some()
}

/// Makes `local` the vector of these lanes, with one shuffle for each run that has one source.
fn assemble(rewriter: &mut Rewriter<'_>, local: Local, lanes: &[Lane]) -> Action {
    let component = rewriter.component_type(rewriter.body[local].ty);
    let mut parts = Operands::new();
    for run in lanes.chunk_by(same_source) {
        let (source, source_type) = (run[0].0, rewriter.type_of(run[0].0));
        let is_whole = run.iter().map(|lane| lane.1).eq((0..rewriter.lanes(source_type)).map(Some));
        parts.push(match *run {
            [(value, None)] => value,
            [(vector, Some(lane))] => rewriter.extract(vector, lane),
            _ if is_whole => source,
            _ => {
                let operands = swizzle(rewriter, source, source_type, run);
                if run.len() == lanes.len() {
                    rewriter.body.replace(local, Code::VectorShuffle, &operands);
                    return Action::Keep;
                }
                let ty = rewriter.vector_type(component, run.len() as u32);
                rewriter.emit(Code::VectorShuffle, ty, &operands)
            }
        });
    }
    if let [whole] = parts[..] {
        return Action::Alias(whole);
    }
    rewriter.body.replace(local, Op::Core(Code::CompositeConstruct), &parts);
    Action::Keep
}

fn swizzle(module: &mut Module, source: Operand, ty: Type, lanes: &[Lane]) -> Operands {
    let unused = module.intern_constant(ty, ConstantKind::Undefined);
    let mut operands = Operands::from_slice(&[source, unused.into()]);
    lanes.iter().for_each(|lane| operands.push(Operand::Literal(lane.1.unwrap_or(0))));
    operands
}
