//! Gives a global a type of the same shape as its own, in which only some leaves differ.

use rustc_hash::FxHashMap;
use spirula_ir::{Global, Member, Module, Struct, Symbol, Type, TypeKind};

use super::samplers::with_innermost;

/// The twin of each struct that has been asked for. One in which nothing changes is its own.
#[derive(Default)]
pub(super) struct Twins(pub(super) FxHashMap<Type, Type>);

impl Twins {
    /// Gives the global the twin of its contents, and returns what they were if that changes them.
    ///
    /// `change` gives what member `index` of a struct becomes, where that has no structs itself.
    pub(super) fn retype(
        &mut self,
        module: &mut Module,
        global: Global,
        change: &impl Fn(&mut Module, (Type, u32), Member) -> Option<Member>,
    ) -> Option<Type> {
        let contents = module.contents(global);
        let twin = self.of(module, contents, change);
        (twin != contents).then(|| {
            module.set_contents(global, twin);
            contents
        })
    }

    /// Recursion is bounded by the depth of types.
    fn of(
        &mut self,
        module: &mut Module,
        ty: Type,
        change: &impl Fn(&mut Module, (Type, u32), Member) -> Option<Member>,
    ) -> Type {
        let inner = module.innermost_element(ty);
        let TypeKind::Struct(id) = module.kind(inner) else { return ty };
        if !self.0.contains_key(&inner) {
            let mut members = module.structs[id].members.clone();
            for (index, member) in (0..).zip(&mut members) {
                *member = change(module, (inner, index), *member)
                    .unwrap_or_else(|| Member { ty: self.of(module, member.ty, change), ..*member });
            }
            let Struct { name, decorations, members: ref original } = module.structs[id];
            let twin =
                if members == *original { inner } else { module.add_struct(Struct { name, decorations, members }) };
            // A block is hardly ever a value, so its twin takes its name.
            if twin != inner && module.is_block(inner) {
                module.structs[id].name = Symbol::EMPTY;
            }
            self.0.insert(inner, twin);
        }
        with_innermost(module, ty, self.0[&inner])
    }
}
