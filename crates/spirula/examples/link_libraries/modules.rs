//! A compute shader and its two libraries, of which one uses the other.

use spirula::Error;
use spirula::grammar::{BuiltIn, ExecutionModel, StorageClass};
use spirula::ir::{Builder, Module, Place, Type};

/// Each module declares these itself, and the linker makes them one.
struct Shared {
    pair: Type,
    data: Place,
    calls: Place,
}

fn shared(b: &mut Builder) -> Result<Shared, Error> {
    let words = b.runtime_array(Type::U32)?;
    let data = b.structure("Data", &[("words", words)])?;
    Ok(Shared {
        pair: b.structure("Pair", &[("x", Type::U32), ("y", Type::U32)])?,
        data: b.storage_buffer("data", 0, 0, data)?.field("words"),
        calls: b.global("calls", StorageClass::Private, Type::U32)?,
    })
}

/// Exports `square`, which counts its calls in `calls`, and `widen`, which needs 64-bit floats.
pub(crate) fn arithmetic() -> Result<Module, Error> {
    let mut b = Builder::new();
    let Shared { calls, .. } = shared(&mut b)?;
    b.export_global("calls", &calls)?;

    let square = b.export("square", &[Type::U32], Type::U32)?;
    let x = b.begin(square)?[0];
    let count = b.load(&calls)?;
    let count = b.add(count, 1_u32)?;
    b.store(&calls, count)?;
    let product = b.mul(x, x)?;
    b.ret(Some(product))?;
    b.end()?;

    let double = b.float(64)?;
    let widen = b.export("widen", &[Type::F32], double)?;
    let x = b.begin(widen)?[0];
    let wide = b.convert(x, double)?;
    b.ret(Some(wide))?;
    b.end()?;
    b.finish()
}

/// Exports `norm`, `own_word`, which reads a buffer at a built-in, and `unfinished`, whose import nothing supplies.
pub(crate) fn geometry() -> Result<Module, Error> {
    let mut b = Builder::new();
    let Shared { pair, data, .. } = shared(&mut b)?;
    let (square, absent) = (b.import("square", &[Type::U32], Type::U32)?, b.import("absent", &[], Type::VOID)?);

    let norm = b.export("norm", &[pair], Type::U32)?;
    let point = b.begin(norm)?[0];
    let (x, y) = (b.extract(point, 0)?, b.extract(point, 1)?);
    let (xx, yy) = (b.call(square, &[x])?, b.call(square, &[y])?);
    let sum = b.add(xx, yy)?;
    b.ret(Some(sum))?;
    b.end()?;

    let own_word = b.export("own_word", &[], Type::U32)?;
    b.begin(own_word)?;
    let index = b.built_in(BuiltIn::LocalInvocationIndex)?;
    let index = b.load(&index)?;
    let word = b.load(&data.index(index))?;
    b.ret(Some(word))?;
    b.end()?;

    let unfinished = b.export("unfinished", &[], Type::VOID)?;
    b.begin(unfinished)?;
    b.call(absent, &[])?;
    b.end()?;
    b.finish()
}

/// Replaces each of four words `w` with `1000 * calls + measure(w, 3)`. No library has the name `measure`.
pub(crate) fn shader() -> Result<Module, Error> {
    let mut b = Builder::new();
    let Shared { pair, data, calls } = shared(&mut b)?;
    b.import_global("calls", &calls)?;
    let (measure, own_word) = (b.import("measure", &[pair], Type::U32)?, b.import("own_word", &[], Type::U32)?);

    let main = b.entry_point("main", ExecutionModel::GLCompute)?;
    b.workgroup_size(main, [4, 1, 1])?;
    b.begin(main)?;
    b.store(&calls, 0_u32)?;
    let word = b.call(own_word, &[])?;
    let point = b.construct(pair, &[word, 3_u32.into()])?;
    let size = b.call(measure, &[point])?;
    let count = b.load(&calls)?;
    let thousands = b.mul(count, 1000_u32)?;
    let result = b.add(thousands, size)?;
    let index = b.built_in(BuiltIn::LocalInvocationIndex)?;
    let index = b.load(&index)?;
    b.store(&data.index(index), result)?;
    b.end()?;
    b.finish()
}
