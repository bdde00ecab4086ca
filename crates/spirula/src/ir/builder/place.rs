//! Places: what the left side of an assignment means.

use spirula_grammar::{Code as C, StorageClass};
use spirula_ir::{self as inner, TypeKind};

use super::{Builder, Operand, Result, Type, Value, misuse, require};

/// A variable or a pointer, with field, index and swizzle steps into it.
///
/// A place is only a description. Its steps are checked, and its address computed, each time that it is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    root: Value,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Field(String),
    Index(Value),
    Swizzle(String),
}

/// The place that a pointer, such as a function's parameter, points to.
impl From<Value> for Place {
    fn from(pointer: Value) -> Self {
        Self { root: pointer, steps: Vec::new() }
    }
}

impl Place {
    /// The address of the variable that it lies in.
    pub fn root(&self) -> Value {
        self.root
    }

    /// The member of a struct with this name.
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        self.then(Step::Field(name.to_owned()))
    }

    /// An element, a column or a component; or a member, if the index is a constant.
    #[must_use]
    pub fn index(&self, index: impl Into<Value>) -> Self {
        self.then(Step::Index(index.into()))
    }

    /// The components of a vector that `lanes` spells with `xyzw` or `rgba`.
    #[must_use]
    pub fn swizzle(&self, lanes: &str) -> Self {
        self.then(Step::Swizzle(lanes.to_owned()))
    }

    fn then(&self, step: Step) -> Self {
        Self { root: self.root, steps: self.steps.iter().cloned().chain([step]).collect() }
    }
}

/// The components that `text` names in a vector of `count`.
pub(super) fn parse_swizzle(text: &str, count: u32) -> Result<Vec<u32>> {
    let spell =
        |letters: &str| text.chars().map(|it| letters.find(it).map(|lane| lane as u32)).collect::<Option<Vec<_>>>();
    let lanes = spell("xyzw").or_else(|| spell("rgba"));
    let lanes = lanes.filter(|it| count > 1 && (1..=4).contains(&it.len()) && it.iter().all(|&lane| lane < count));
    lanes.ok_or_else(|| misuse(format!("`{text}` is not a swizzle of {count} components")))
}

/// A place whose steps have been checked.
struct Path {
    /// The root, then the indices of an access chain.
    chain: Vec<Value>,
    /// What the chain leads to.
    ty: inner::Type,
    /// The two or more components of that to use; none for all of it.
    lanes: Vec<u32>,
}

/// # Places
impl Builder {
    /// A variable of the current region, with no value yet.
    pub fn variable(&mut self, name: &str, ty: Type) -> Result<Place> {
        let class = StorageClass::Function;
        let pointer = self.pointer(class, ty)?;
        let variable = self.op_with(C::Variable, Some(pointer), &[Operand::Literal(class.0)])?;
        self.set_name(variable, name).map(|()| variable.into())
    }

    /// The type of what [`load`](Self::load) gives and [`store`](Self::store) takes.
    pub fn type_of_place(&mut self, place: &Place) -> Result<Type> {
        let path = self.path(place)?;
        let ty = self.loaded_type(&path);
        Ok(self.hand_out(ty))
    }

    /// Reads a place.
    pub fn load(&mut self, place: &Place) -> Result<Value> {
        let path = self.path(place)?;
        let pointer = self.chain(&path.chain)?;
        let value = self.op_with(C::Load, None, &self.memory_operands(&[pointer], &path)?)?;
        if path.lanes.is_empty() { self.copy_as(value, self.plain(path.ty)) } else { self.shuffle(value, &path.lanes) }
    }

    /// Writes a place. A swizzle writes only the components that it names, each on its own.
    pub fn store(&mut self, place: &Place, value: impl Into<Value>) -> Result {
        let (mut path, value) = (self.path(place)?, value.into());
        let (wanted, found) = (self.loaded_type(&path), self.value_type(value)?);
        if wanted != self.plain(found) {
            let (wanted, found) = (self.module.type_name(wanted), self.module.type_name(found));
            return Err(misuse(format!("wrong type: the place holds {wanted}, but the value is of type {found}")));
        }
        let lanes = std::mem::take(&mut path.lanes);
        let is_distinct = (1..lanes.len()).all(|index| !lanes[..index].contains(&lanes[index]));
        require(is_distinct, "a swizzle that is written cannot name a component twice")?;
        if lanes.is_empty() {
            let value = self.copy_as(value, path.ty)?;
            return self.write(&path, value);
        }
        path.ty = self.module.component_type(path.ty);
        for (index, lane) in (0..).zip(lanes) {
            let component = self.extract(value, index)?;
            path.chain.push(lane.into());
            self.write(&path, component)?;
            path.chain.pop();
        }
        Ok(())
    }

    /// The address of a place, for an atomic operation or a call.
    pub fn address(&mut self, place: &Place) -> Result<Value> {
        let path = self.path(place)?;
        require(path.lanes.is_empty(), "a swizzle of several components has no address")?;
        self.chain(&path.chain)
    }

    /// The number of elements in the runtime array at the end of a storage buffer.
    pub fn length(&mut self, array: &Place) -> Result<Value> {
        let path = self.path(array)?;
        let (&member, block) = path.chain.split_last().filter(|it| !it.1.is_empty()).ok_or_else(no_runtime_array)?;
        let member = self.own_value(member)?;
        let member = self.module.number(member).ok_or_else(no_runtime_array)?;
        let block = self.chain(block)?;
        self.op_with(C::ArrayLength, None, &[block.into(), Operand::Literal(member)])
    }

    fn write(&mut self, path: &Path, value: Value) -> Result {
        let pointer = self.chain(&path.chain)?;
        self.op_with(C::Store, None, &self.memory_operands(&[pointer, value], path)?).map(drop)
    }

    /// An access through a device address has to state its alignment. That of its widest scalar always holds.
    fn memory_operands(&self, values: &[Value], path: &Path) -> Result<Vec<Operand<'static>>> {
        let mut operands: Vec<_> = values.iter().map(|&value| value.into()).collect();
        if self.module.storage_class(self.value_type(path.chain[0])?) == Some(StorageClass::PhysicalStorageBuffer) {
            let extent = inner::Layouter::new(inner::Packing::Scalar).extent(&self.module, path.ty, false);
            let align = extent.ok_or_else(|| misuse("this type cannot lie behind a device address"))?.align;
            operands.extend([spirula_grammar::MemoryAccess::Aligned.0, align as u32].map(Operand::Literal));
        }
        Ok(operands)
    }

    fn chain(&mut self, chain: &[Value]) -> Result<Value> {
        if let &[root] = chain { Ok(root) } else { self.op(C::AccessChain, chain) }
    }

    /// Converts between a type and one that was laid out from it.
    fn copy_as(&mut self, value: Value, ty: inner::Type) -> Result<Value> {
        if self.value_type(value)? == ty {
            return Ok(value);
        }
        self.op_with(C::CopyLogical, Some(self.hand_out(ty)), &[value.into()])
    }

    fn loaded_type(&mut self, path: &Path) -> inner::Type {
        match path.lanes.len() as u32 {
            0 => self.plain(path.ty),
            count => self.module.vector_type(self.module.component_type(path.ty), count),
        }
    }

    fn path(&mut self, place: &Place) -> Result<Path> {
        let ty = self.module.pointee(self.value_type(place.root)?);
        let ty = ty.ok_or_else(|| misuse("wrong type: a place must start at a typed pointer"))?;
        let mut path = Path { chain: vec![place.root], ty, lanes: Vec::new() };
        for step in &place.steps {
            let index = match step {
                Step::Index(index) => *index,
                Step::Field(name) => {
                    let position =
                        self.module.members(path.ty).iter().position(|it| self.module.string(it.name) == name);
                    let missing = || misuse(format!("{} has no field `{name}`", self.module.type_name(path.ty)));
                    (position.ok_or_else(missing)? as u32).into()
                }
                Step::Swizzle(text) => {
                    let count =
                        if path.lanes.is_empty() { self.module.lanes(path.ty) } else { path.lanes.len() as u32 };
                    let lanes = parse_swizzle(text, count)?;
                    if lanes.len() > 1 {
                        path.lanes =
                            lanes.iter().map(|&lane| *path.lanes.get(lane as usize).unwrap_or(&lane)).collect();
                        continue;
                    }
                    lanes[0].into()
                }
            };
            self.descend(&mut path, index)?;
        }
        Ok(path)
    }

    fn descend(&mut self, path: &mut Path, mut index: Value) -> Result {
        let operand = self.own_value(index)?;
        require(self.module.is_integer(self.view().type_of(operand)), "wrong type: an index must be an integer")?;
        let mut number = self.module.number(operand);
        if !path.lanes.is_empty() {
            let lane = number.and_then(|number| std::mem::take(&mut path.lanes).get(number as usize).copied());
            (number, index) =
                (lane, lane.ok_or_else(|| misuse("an index into a swizzle must be a constant within it"))?.into());
        }
        let in_range = number.zip(self.module.part_count(path.ty)).is_none_or(|(number, count)| number < count);
        let part = self.module.part_type(path.ty, number).filter(|_| in_range);
        let part = part
            .ok_or_else(|| misuse(format!("the index does not select a part of {}", self.module.type_name(path.ty))))?;
        // SPIR-V selects a member by a 32-bit constant.
        let is_struct = matches!(self.module.kind(path.ty), TypeKind::Struct(_));
        path.chain.push(number.filter(|_| is_struct).map_or(index, Value::from));
        path.ty = part;
        Ok(())
    }
}

fn no_runtime_array() -> crate::Error {
    misuse("only a runtime array at the end of a buffer has a length to ask for")
}
