//! The assembly outside functions. Types, constants and capabilities are declared at their first use.

use std::collections::{BTreeMap, BTreeSet};

use super::types::{Aggregate, Class, F32, Id, Scalar, Type, U32, Value, spaced};

#[derive(Default)]
pub(super) struct Module {
    last_id: u32,
    capabilities: BTreeSet<&'static str>,
    names: Vec<String>,
    annotations: Vec<String>,
    declarations: Vec<String>,
    declared: BTreeSet<Type>,
    interned: BTreeMap<String, Id>,
    aggregates: Vec<Aggregate>,
    interface: Vec<Id>,
    pub functions: Vec<String>,
}

impl Module {
    /// A new id, greater than all before it.
    pub(super) fn id(&mut self) -> Id {
        self.last_id += 1;
        Id(self.last_id)
    }

    pub(super) fn name(&mut self, id: Id, name: &str) {
        self.names.push(format!("OpName {id} \"{name}\""));
    }

    pub(super) fn decorate(&mut self, id: Id, decoration: &str) {
        self.annotations.push(format!("OpDecorate {id} {decoration}"));
    }

    /// Without this decoration a driver may assume that two variables or parameters are different memory.
    pub(super) fn alias(&mut self, id: Id) {
        let annotation = format!("OpDecorate {id} Aliased");
        if !self.annotations.contains(&annotation) {
            self.annotations.push(annotation);
        }
    }

    /// The id of a declaration that is made only once.
    pub(super) fn intern(&mut self, declaration: String) -> Id {
        if let Some(&id) = self.interned.get(&declaration) {
            return id;
        }
        let id = self.id();
        self.declarations.push(format!("{id} = Op{declaration}"));
        self.interned.insert(declaration, id);
        id
    }

    pub(super) fn declare(&mut self, ty: Type) -> Type {
        if !self.declared.insert(ty) {
            return ty;
        }
        let members: Vec<Type> = self.members(ty).into_iter().map(|member| self.declare(member)).collect();
        let declaration = match ty {
            Type::Lanes(Scalar::Bool, 1) => "Bool".to_owned(),
            Type::Lanes(Scalar::Int { bits, signed }, 1) => format!("Int {bits} {}", u8::from(signed)),
            Type::Lanes(Scalar::Float { bits }, 1) => format!("Float {bits}"),
            Type::Lanes(_, lanes) => format!("Vector {} {lanes}", members[0]),
            Type::Matrix { columns, .. } => format!("Matrix {} {columns}", members[0]),
            Type::Aggregate(_) if self.is_struct(ty) => format!("Struct{}", spaced(members)),
            Type::Aggregate(_) => format!("Array {} {}", members[0], self.index(members.len())),
        };
        self.declarations.push(format!("{ty} = OpType{declaration}"));
        self.capabilities.extend(match ty.scalar() {
            Some(Scalar::Int { bits: 8, .. }) => Some("Int8"),
            Some(Scalar::Int { bits: 16, .. }) => Some("Int16"),
            Some(Scalar::Int { bits: 64, .. }) => Some("Int64"),
            Some(Scalar::Float { bits: 16 }) => Some("Float16"),
            Some(Scalar::Float { bits: 64 }) => Some("Float64"),
            _ => None,
        });
        if let Type::Aggregate(index) = ty {
            self.annotations.extend(self.aggregates[index].decorations.iter().map(|(member, text)| match member {
                Some(member) => format!("OpMemberDecorate {ty} {member} {text}"),
                None => format!("OpDecorate {ty} {text}"),
            }));
        }
        ty
    }

    pub(super) fn require(&mut self, capability: &'static str) {
        self.capabilities.insert(capability);
    }

    pub(super) fn pointer(&mut self, class: Class, ty: Type) -> Id {
        self.declare(ty);
        self.intern(format!("TypePointer {class:?} {ty}"))
    }

    pub(super) fn aggregate(&mut self, aggregate: Aggregate) -> Type {
        Type::Aggregate(self.aggregates.iter().position(|known| *known == aggregate).unwrap_or_else(|| {
            self.aggregates.push(aggregate);
            self.aggregates.len() - 1
        }))
    }

    /// An array or struct with no layout.
    pub(super) fn plain_aggregate(&mut self, is_array: bool, members: Vec<Type>) -> Type {
        self.aggregate(Aggregate { is_array, members, decorations: Vec::new() })
    }

    /// The type that matches `ty` logically and has no layout.
    pub(super) fn without_layout(&mut self, ty: Type) -> Type {
        if !ty.is_aggregate() {
            return ty;
        }
        let members = self.members(ty).into_iter().map(|member| self.without_layout(member)).collect();
        self.plain_aggregate(!self.is_struct(ty), members)
    }

    /// What each index into `ty` gives. A scalar has nothing.
    pub(super) fn members(&self, ty: Type) -> Vec<Type> {
        match ty {
            Type::Lanes(_, 1) => Vec::new(),
            Type::Lanes(_, lanes) => vec![ty.with_lanes(1); lanes],
            Type::Matrix { columns, rows } => vec![F32.with_lanes(rows); columns],
            Type::Aggregate(index) => self.aggregates[index].members.clone(),
        }
    }

    pub(super) fn is_struct(&self, ty: Type) -> bool {
        matches!(ty, Type::Aggregate(index) if !self.aggregates[index].is_array)
    }

    pub(super) fn has_floats(&self, ty: Type) -> bool {
        matches!(ty.scalar(), Some(Scalar::Float { .. })) || self.members(ty).iter().any(|&ty| self.has_floats(ty))
    }

    /// A scalar constant, or a vector with the same in each lane.
    pub(super) fn splat(&mut self, ty: Type, literal: &str) -> Value {
        self.declare(ty);
        if ty.lanes() > 1 {
            let lane = self.splat(ty.with_lanes(1), literal);
            return self.composite(ty, &vec![lane; ty.lanes()]);
        }
        let declaration = match ty.scalar() {
            Some(Scalar::Bool) => format!("Constant{literal} {ty}"),
            _ => format!("Constant {ty} {literal}"),
        };
        Value { id: self.intern(declaration), ty, raw: false }
    }

    pub(super) fn int(&mut self, ty: Type, pattern: u64) -> Value {
        self.splat(ty, &ty.literal(pattern))
    }

    pub(super) fn index(&mut self, index: usize) -> Value {
        self.int(U32, index as u64)
    }

    pub(super) fn composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.declare(ty);
        Value { id: self.intern(format!("ConstantComposite {ty}{}", spaced(parts))), ty, raw: false }
    }

    pub(super) fn null(&mut self, ty: Type) -> Value {
        self.declare(ty);
        Value { id: self.intern(format!("ConstantNull {ty}")), ty, raw: false }
    }

    pub(super) fn global(&mut self, id: Id, class: Class, ty: Type, initializer: Option<Value>) {
        let pointer = self.pointer(class, ty);
        self.declarations.push(format!("{id} = OpVariable {pointer} {class:?}{}", spaced(initializer)));
        self.interface.push(id);
    }

    pub(super) fn buffer(&mut self, id: Id, class: Class, ty: Type, binding: usize) {
        self.global(id, class, ty, None);
        self.decorate(id, "DescriptorSet 0");
        self.decorate(id, &format!("Binding {binding}"));
    }

    pub(super) fn finish(self, entry: Id) -> String {
        let capabilities = ["Shader"].iter().chain(&self.capabilities).map(|name| format!("OpCapability {name}"));
        let preamble = [
            "%glsl = OpExtInstImport \"GLSL.std.450\"".to_owned(),
            "OpMemoryModel Logical GLSL450".to_owned(),
            format!("OpEntryPoint GLCompute {entry} \"main\"{}", spaced(&self.interface)),
            format!("OpExecutionMode {entry} LocalSize 1 1 1"),
        ];
        let sections = [self.names, self.annotations, self.declarations, self.functions];
        capabilities.chain(preamble).chain(sections.into_iter().flatten()).map(|line| line + "\n").collect()
    }
}
