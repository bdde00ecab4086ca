//! The values of built-in inputs.

use spirula_bindings::SuppliedBuiltIn;
use spirula_directx::shader::system_values::SUPPLIED;
use spirula_grammar::BuiltIn as B;
use spirula_ir::{Error, Type};

use super::Lowering;
use super::buffers::Constants;
use super::interface::Link;
use super::memory::Resources;
use super::waves::lanes_below;
use crate::code::{Binary, Dx, Ty, Val};
use crate::{Stage, refusal, resources};

impl<'b> Lowering<'b> {
    pub(super) fn built_in(&mut self, link: &Link, built_in: B, lane: u32) -> Result<Val<'b>, Error> {
        let (b, has_base) = (self.b, !self.task.options.zero_base);
        let word = |dx, arguments: &[Val<'b>]| b.call(dx, Ty::I32, Ty::I32, arguments);
        Ok(match (built_in, self.task.stage) {
            (B::VertexIndex, Stage::Vertex) if has_base => {
                self.load_input(link, 0, None) + self.supplied(B::BaseVertex, 0)
            }
            (B::InstanceIndex, Stage::Vertex) if has_base => {
                self.load_input(link, 0, None) + self.supplied(B::BaseInstance, 0)
            }
            (B::BaseVertex | B::BaseInstance, _) if !has_base => b.word(0),
            (B::BaseVertex | B::BaseInstance | B::DrawIndex, _) => self.supplied(built_in, 0),
            (B::NumWorkgroups, _) => self.supplied(built_in, lane.min(2)),
            (B::FragCoord, Stage::Pixel) if lane == 3 => b.float(Ty::F32, 1.0) / self.load_input(link, 3, None),
            (B::SampleId, Stage::Pixel) => word(Dx::SampleIndex, &[]),
            (B::SampleMask, Stage::Pixel) => word(Dx::Coverage, &[]),
            // Direct3D measures it from the pixel's center.
            (B::SamplePosition, Stage::Pixel) => {
                let ty = b.types().structure("dx.types.SamplePos", &[Ty::F32; 2]);
                b.call(Dx::SamplePosition, Ty::VOID, ty, &[word(Dx::SampleIndex, &[])]).extract(lane as usize) + 0.5
            }
            _ if link.element.is_some() => self.load_input(link, lane, None),
            (B::HelperInvocation, _) => self.is_helper()?,
            (B::ViewIndex, Stage::Vertex | Stage::Pixel) => {
                self.require(61, "SV_ViewID").map(|()| word(Dx::ViewId, &[]))?
            }
            (B::GlobalInvocationId, Stage::Compute) => word(Dx::ThreadId, &[b.word(lane.min(2))]),
            (B::LocalInvocationId, Stage::Compute) => word(Dx::ThreadIdInGroup, &[b.word(lane.min(2))]),
            (B::WorkgroupId, Stage::Compute) => word(Dx::GroupId, &[b.word(lane.min(2))]),
            (B::LocalInvocationIndex, Stage::Compute) => self.thread_index(),
            (B::SubgroupLocalInvocationId, _) => self.lane_index(),
            (B::SubgroupSize, _) => self.lane_count(),
            (B::SubgroupId | B::NumSubgroups, Stage::Compute) => {
                self.warn("Direct3D does not number waves, so they are taken to fill in the order of SV_GroupIndex");
                let threads = self.task.modes.threads.iter().product::<u32>();
                let before =
                    if built_in == B::SubgroupId { self.thread_index() } else { self.lane_count() + (threads - 1) };
                before.binary(Binary::DivideUnsigned, self.lane_count())
            }
            _ => {
                let (own, count) = (self.lane_index(), self.lane_count());
                let [from, to] = match built_in {
                    B::SubgroupEqMask => [own, own + 1],
                    B::SubgroupGeMask => [own, count],
                    B::SubgroupGtMask => [own + 1, count],
                    B::SubgroupLeMask => [b.word(0), own + 1],
                    B::SubgroupLtMask => [b.word(0), own],
                    _ => return Err(refusal(format_args!("the built-in {built_in}"))),
                };
                if self.module.bits(link.part.ty) != Some(32) {
                    return Err(refusal(format_args!("{built_in} of other than 32-bit words")));
                }
                lanes_below(to, lane) & !lanes_below(from, lane)
            }
        })
    }

    pub(super) fn thread_index(&self) -> Val<'b> {
        self.b.call(Dx::ThreadIndex, Ty::I32, Ty::I32, &[])
    }

    pub(super) fn is_helper(&mut self) -> Result<Val<'b>, Error> {
        self.require(66, "asking for helper lanes")?;
        Ok(self.b.call(Dx::IsHelperLane, Ty::I1, Ty::I1, &[]))
    }

    /// A word of the constant buffer that the application fills.
    fn supplied(&mut self, built_in: B, lane: u32) -> Val<'b> {
        let declaration = self.task.assignment.declarations.len();
        if self.supplied.is_empty() {
            self.resources.push(resources::supplied(&self.resources));
        }
        let supplied = SUPPLIED.iter().find(|it| it.built_in == built_in).unwrap_or(&SUPPLIED[0]);
        if self.supplied.iter().all(|it| it.built_in != built_in) {
            self.supplied.push(SuppliedBuiltIn::new(supplied.name.to_owned(), built_in, false));
        }
        let handle =
            self.handle(Resources { declaration, ty: Type::U32, index: self.b.word(0), is_non_uniform: false });
        self.constant_word(Constants::new(handle, Type::U32, 4 * (supplied.word + lane)), Ty::I32)
    }
}
