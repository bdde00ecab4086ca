//! Moves the position from Vulkan's clip space to that of another API.

use spirula_grammar::{BuiltIn, Code, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Error, Global, Module, Operand, Type};

use crate::rewrite::{Action, Rewriter, only, rewrite, rewrite_function};

/// How another clip space differs from Vulkan's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClipSpace {
    /// Y points the other way.
    pub flip_y: bool,
    /// Depth runs from -1 to 1, not from 0 to 1.
    pub symmetric_depth: bool,
}

/// Changes the position as it leaves the one entry point, if that is a stage which can feed the rasterizer.
pub fn adjust_position(module: &mut Module, space: ClipSpace) -> Result<(), Error> {
    let [entry] = &module.entry_points[..] else { return Ok(()) };
    if space == ClipSpace::default() {
        return Ok(());
    }
    let Some(position) = entry.interface.iter().find_map(|&global| position_in(module, global)) else { return Ok(()) };
    let visit = |rw: &mut Rewriter<'_>, _| adjust(rw, position, space).map(|()| Action::Keep);
    match entry.stage {
        Stage::Vertex | Stage::TessellationEvaluation => {
            rewrite_function(module, entry.function, only([Code::Return]), visit)
        }
        // Emitting a vertex leaves the outputs undefined, so none is adjusted twice.
        Stage::Geometry => rewrite(module, only([Code::EmitVertex, Code::EmitStreamVertex]), visit),
        Stage::MeshEXT => Err(Error::unsupported("changing the clip space of a mesh shader").at(entry.offset)),
        _ => Ok(()),
    }
}

/// The output that is the position, or that has it as this member.
fn position_in(module: &Module, global: Global) -> Option<(Global, Option<u32>)> {
    let is_position = |decorations| module.built_in(decorations) == Some(BuiltIn::Position);
    let member = module
        .members(module.innermost_element(module.contents(global)))
        .iter()
        .position(|it| is_position(it.decorations));
    (module.global_class(global) == StorageClass::Output
        && (member.is_some() || is_position(module.globals[global].decorations)))
    .then_some((global, member.map(|member| member as u32)))
}

fn adjust(rw: &mut Rewriter<'_>, (global, member): (Global, Option<u32>), space: ClipSpace) -> Result<(), Error> {
    let lane = |rw: &mut Rewriter<'_>, lane| {
        let mut pointer = Operand::from(global);
        for index in member.into_iter().chain([lane]) {
            let index = rw.index(index);
            pointer = rw.step(pointer, index)?;
        }
        if rw.pointee(rw.type_of(pointer)) != Some(Type::F32) {
            return Err(Error::invalid("wrong type: the position is not a vector of 32-bit floats"));
        }
        Ok((pointer, rw.load(pointer)))
    };
    if space.flip_y {
        let (pointer, y) = lane(rw, 1)?;
        let flipped = rw.emit(Code::FNegate, Type::F32, &[y]);
        rw.emit(Code::Store, Type::VOID, &[pointer, flipped]);
    }
    if space.symmetric_depth {
        let ((pointer, z), (_, w)) = (lane(rw, 2)?, lane(rw, 3)?);
        let two = rw.splat(Type::F32, 2f32.to_bits().into()).into();
        let doubled = rw.emit(Code::FMul, Type::F32, &[two, z]);
        let moved = rw.emit(Code::FSub, Type::F32, &[doubled, w]);
        rw.emit(Code::Store, Type::VOID, &[pointer, moved]);
    }
    Ok(())
}
