//! Which inputs the code reads, and which outputs may depend on each of them and on the view.
//!
//! The runtime needs that to size the signatures of a pipeline with several views. It may be told too much, but never
//! too little. So one walk is enough: all that reaches a branch, memory or a loop's next round joins one pool, on which
//! every phi and every read of what can be written depends.

use std::ops::BitOrAssign;

use crate::code::{Code, Dx, Effect, Op, Ty};
use crate::signature::Signatures;

#[derive(Clone, Copy, Default)]
struct Sources {
    /// A bit for each component of the input signature.
    inputs: u128,
    has_view: bool,
    has_pool: bool,
}

impl BitOrAssign for Sources {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.inputs |= other.inputs;
        self.has_view |= other.has_view;
        self.has_pool |= other.has_pool;
    }
}

/// Each mask has a bit for each component of the output signature.
#[derive(Default)]
pub(crate) struct Dependence {
    /// `None` if the code does not read the view.
    pub(crate) on_view: Option<u128>,
    on_inputs: Vec<u128>,
}

impl Dependence {
    /// Also notes in each element which of its columns are read or written.
    pub(crate) fn of(code: &Code, signatures: &mut Signatures) -> Self {
        let (mut sources, mut pool) = (vec![Sources::default(); code.nodes.len()], Sources::default());
        let (mut stores, mut reads_view) = (Vec::with_capacity(4 * signatures.outputs.len()), false);
        for &id in &code.order {
            let (node, operands, mut own) = (code.node(id), code.operands(id), Sources::default());
            operands.iter().for_each(|it| own |= sources[it.index()]);
            let number = |index: usize| code.bits(operands[index]).unwrap_or(0) as u32;
            match node.op {
                Op::Call(Dx::LoadInput | Dx::AtOffset | Dx::AtSample | Dx::AtCentroid | Dx::AtVertex, _) => {
                    let element = &mut signatures.inputs[number(1) as usize];
                    element.used |= 1 << number(3);
                    own.inputs |= element.component(number(3)).map_or(0, |it| 1 << it);
                }
                Op::Call(Dx::StoreOutput, _) => {
                    let element = &mut signatures.outputs[number(1) as usize];
                    element.used |= 1 << number(3);
                    stores.extend(element.component(number(3)).map(|it| (it, own)));
                }
                Op::Call(Dx::ViewId, _) => (own.has_view, reads_view) = (true, true),
                Op::Call(dx, _) if dx.effect() == Effect::Nothing || dx.is_repeatable() => {}
                Op::Call(dx, _) if dx.effect() == Effect::Reads => own.has_pool = true,
                Op::Phi | Op::Load => own.has_pool = true,
                op if node.ty == Ty::VOID || matches!(op, Op::Call(..)) => {
                    pool |= own;
                    own.has_pool = true;
                }
                _ => {}
            }
            sources[id.index()] = own;
        }
        for &phi in code.order.iter().filter(|&&id| code.node(id).op == Op::Phi) {
            code.operands(phi).iter().filter(|it| it.index() > phi.index()).for_each(|it| pool |= sources[it.index()]);
        }
        let inputs = 4 * crate::signature::rows(&signatures.inputs) as usize;
        let mut result = Self { on_view: reads_view.then_some(0), on_inputs: vec![0; inputs] };
        for (output, mut own) in stores {
            if own.has_pool {
                own |= pool;
            }
            result.on_view = result.on_view.map(|mask| mask | u128::from(own.has_view) << output);
            while own.inputs != 0 {
                result.on_inputs[own.inputs.trailing_zeros() as usize] |= 1 << output;
                own.inputs &= own.inputs - 1;
            }
        }
        result
    }

    /// The mask for the view, if any, and then those of the first `inputs` components, each as wide as `outputs`.
    pub(crate) fn table(&self, inputs: u32, outputs: u32) -> Vec<u32> {
        let masks = self.on_view.iter().chain(&self.on_inputs[..inputs as usize]);
        masks.flat_map(|mask| (0..outputs.div_ceil(32)).map(move |word| (mask >> (32 * word)) as u32)).collect()
    }
}
