//! The metadata that tells a driver of the shader's stage, resources and signatures.

use smallvec::SmallVec;
use spirula_directx::{Class, Field};

use crate::bitcode::{Meta, Metadata};
use crate::code::{Definition, Op, Ty};
use crate::resources::Declared;
use crate::signature::{Element, components};
use crate::{Facts, Stage};

/// The version of the validator whose rules and container parts the output follows.
const VALIDATOR: [u32; 2] = [1, 8];

const FLAGS_TAG: u32 = 0;
const THREADS_TAG: u32 = 4;
const USED_COLUMNS_TAG: u32 = 3;
const WIDE_ATOMICS_TAG: u32 = 3;

pub(crate) fn describe(meta: &mut Metadata, facts: &Facts<'_>) {
    let minor = u32::from(facts.model % 10);
    let producer = [meta.text(concat!("spirula ", env!("CARGO_PKG_VERSION")))];
    let profile = [meta.text(facts.stage.prefix()), meta.word(6), meta.word(minor)];
    let lists = [Class::Srv, Class::Uav, Class::CBuffer, Class::Sampler].map(|class| {
        let records: Vec<_> =
            facts.resources.iter().filter(|it| it.class() == class).map(|it| resource(meta, it)).collect();
        meta.list(&records)
    });
    let resources = meta.list(&lists);
    let [inputs, outputs] = [&facts.signatures.inputs, &facts.signatures.outputs].map(|elements| {
        let records: SmallVec<[_; 16]> = elements.iter().zip(0..).map(|(it, id)| element(meta, it, id)).collect();
        meta.list(&records)
    });
    let signatures = meta.list(&[inputs, outputs, Meta::NULL]);
    let entry = [meta.main(), meta.text("main"), signatures, resources, properties(meta, facts)];
    let named = [
        ("llvm.ident", meta.node(&producer)),
        ("dx.version", meta.words(&[1, minor])),
        ("dx.valver", meta.words(&VALIDATOR)),
        ("dx.shaderModel", meta.node(&profile)),
        ("dx.resources", resources),
        ("dx.viewIdState", dependence(meta, facts)),
        ("dx.entryPoints", meta.node(&entry)),
    ];
    named.into_iter().for_each(|(name, node)| meta.name(name, node));
}

fn properties(meta: &mut Metadata, facts: &Facts<'_>) -> Meta {
    let mut pairs = SmallVec::<[_; 4]>::new();
    if !facts.flags.is_empty() {
        pairs.extend([meta.word(FLAGS_TAG), meta.number(Ty::I64, facts.flags.bits())]);
    }
    if facts.stage == Stage::Compute {
        pairs.extend([meta.word(THREADS_TAG), meta.words(&facts.threads)]);
    }
    meta.list(&pairs)
}

fn resource(meta: &mut Metadata, declared: &Declared) -> Meta {
    let field = |field| match field {
        Field::Number(number) => meta.word(number),
        Field::Flag(flag) => meta.number(Ty::I1, flag),
        Field::Symbol => {
            let ty = declared.symbol_type(&mut meta.code.types);
            meta.constant(Op::Undefined, ty, &[])
        }
        Field::Tags(tags) => {
            let tags = tags.into_iter().chain(declared.has_wide_atomics.then_some((WIDE_ATOMICS_TAG, 1)));
            meta.words(&tags.flat_map(<[u32; 2]>::from).collect::<SmallVec<[_; 4]>>())
        }
        Field::Text(text) => meta.text(text),
        _ => Meta::NULL,
    };
    let fields: SmallVec<[_; 12]> = declared.binding.record(declared.id).fields.into_iter().map(field).collect();
    meta.node(&fields)
}

fn element(meta: &mut Metadata, element: &Element, id: u32) -> Meta {
    let (row, column) = element.place.map_or((u32::MAX, u32::MAX), |it| (it.row, it.column));
    let fields = [
        meta.word(id),
        meta.text(element.name.clone()),
        meta.number(Ty::I8, element.scalar as u32),
        meta.number(Ty::I8, element.meaning as u32),
        meta.words(&[element.index]),
        meta.number(Ty::I8, element.interpolation.map_or(0, |it| it as u32)),
        meta.word(1),
        meta.number(Ty::I8, element.columns),
        meta.word(row),
        meta.number(Ty::I8, column),
        if element.used == 0 { Meta::NULL } else { meta.words(&[USED_COLUMNS_TAG, element.used]) },
    ];
    meta.node(&fields)
}

fn dependence(meta: &mut Metadata, facts: &Facts<'_>) -> Meta {
    let counts = [&facts.signatures.inputs, &facts.signatures.outputs].map(|it| components(it));
    if counts == [0, 0] {
        return Meta::NULL;
    }
    let words = counts.into_iter().chain(facts.dependence.table(counts[0], counts[1]));
    let parts: Vec<_> = words.map(|word| meta.code.add(Op::Constant(word.into()), Ty::I32, &[])).collect();
    let ty = meta.code.types.intern(Definition::Array(parts.len() as u32, Ty::I32));
    let table = meta.constant(Op::Aggregate, ty, &parts);
    meta.node(&[table])
}
