//! Functions and constructs. The first exit to a place decides the types that arrive there.

use rustc_hash::FxHashSet;
use spirula_grammar::{Code, ExecutionMode, ExecutionModel};
use spirula_ir::limits::MAX_NESTING;
use spirula_ir::{self as inner, Notes, Op, Operand::Literal, When};

use super::{Builder, Function, Held, MAX_OPERANDS, Operand, Result, Type, Value, checked, misuse, require};

/// A way out of a region. These are exactly the branches that SPIR-V allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    /// From an arm itself to the end of its `if`. Its values become the results of the `if`.
    Yield,
    /// To the end of the nearest switch, with no loop in between. Its values become the results of the switch.
    Leave,
    /// From a case itself to the next case. It passes no values.
    Fallthrough,
    /// To the end of the nearest loop, through any switches. Its values become the results of the loop.
    Break,
    /// To the continuing region of the nearest loop. Its values become the parameters of that region.
    Continue,
    /// From a continuing region itself to the start of its loop, with the next values of the loop's parameters.
    Repeat,
}

/// The open function, or an open construct.
#[derive(Debug, Default)]
pub(super) struct Frame {
    function: Option<Function>,
    /// The marker that started the current region; `None` for a function.
    marker: Option<Op>,
    /// The current region, and the one that holds a loop's parameters.
    region: usize,
    parameter_region: Option<usize>,
    /// Whether the current region has had its exit.
    ended: bool,
    /// Whether the construct that was closed last in the current region has no way out.
    unreachable: bool,
    /// The types that arrive at the end, at a loop's continuing region, and at its start.
    results: Option<Vec<inner::Type>>,
    continued: Option<Vec<inner::Type>>,
    repeated: Option<Vec<inner::Type>>,
    /// The parameters of a continuing region.
    carried: Vec<Value>,
    selector: Option<inner::Type>,
    labels: FxHashSet<u64>,
    has_default: bool,
    falls_through: bool,
}

/// # Functions and control flow
///
/// A region that is closed without an exit takes the obvious one: an arm yields, a case leaves and a loop's body
/// continues, each with no values; a continuing region repeats with its own parameters; and a function returns.
impl Builder {
    /// Declares a function, so that it can be called before its code is written with [`begin`](Self::begin).
    pub fn function(&mut self, name: &str, parameters: &[Type], result: Type) -> Result<Function> {
        require(parameters.len() < MAX_OPERANDS, "a function has too many parameters")?;
        let parameters = parameters.iter().map(|&ty| self.part(ty)).collect::<Result<Vec<_>>>()?;
        let function = inner::Function::new(self.symbol(name)?, &parameters, self.own_type(result)?);
        Ok(Function { owner: self.owner, function: self.module.functions.push(function) })
    }

    /// Declares a function as a shader of this stage. A fragment shader gets the mode `OriginUpperLeft`.
    pub fn entry_point(&mut self, name: &str, stage: ExecutionModel) -> Result<Function> {
        require(stage.entry().is_some() && stage != ExecutionModel::Kernel, "an entry point must be a shader stage")?;
        let handle = self.function(name, &[], Type::VOID)?;
        let (function, name) = (handle.function, self.module.functions[handle.function].name);
        self.module.entry_points.push(inner::EntryPoint { name, stage, function, interface: Vec::new(), offset: 0 });
        if stage == ExecutionModel::Fragment {
            self.mode(handle, ExecutionMode::OriginUpperLeft, &[])?;
        }
        Ok(handle)
    }

    /// Gives an entry point a mode.
    pub fn mode(&mut self, entry_point: Function, mode: ExecutionMode, parameters: &[Operand<'_>]) -> Result {
        let (function, parameters) = (self.own_function(entry_point)?, self.own_list(parameters)?);
        self.module.functions[function].modes.push((mode, parameters));
        Ok(())
    }

    /// Gives a compute, task or mesh shader the mode `LocalSize`.
    pub fn workgroup_size(&mut self, entry_point: Function, size: [u32; 3]) -> Result {
        require(!size.contains(&0), "a workgroup cannot be empty")?;
        self.mode(entry_point, ExecutionMode::LocalSize, &size.map(Operand::Literal))
    }

    /// Opens a function, and returns its parameters.
    pub fn begin(&mut self, function: Function) -> Result<Vec<Value>> {
        let declared = &self.module.functions[self.own_function(function)?];
        require(self.frames.is_empty(), "another function is still open")?;
        require(!self.is_import(declared), "an imported function has its code in another module")?;
        require(declared.body.order.is_empty(), "the function has its code already")?;
        let parameters = declared.parameters.clone();
        (self.regions, self.open) = (Vec::new(), vec![true]);
        self.frames.push(Frame { function: Some(function), ..Frame::default() });
        self.receive(Op::Param, &parameters)
    }

    /// Opens the arm that runs if `condition` holds.
    pub fn begin_if(&mut self, condition: impl Into<Value>) -> Result {
        let condition = self.condition(condition.into())?;
        self.open_construct(Op::If, &[condition, Literal(0)])
    }

    /// Closes the first arm of an `if` and opens the second, which may be left out.
    pub fn begin_else(&mut self) -> Result {
        require(self.marker() == Some(Op::If), "`begin_else` must follow the first arm of an if")?;
        self.next_region(Op::Else, &[])
    }

    /// Opens a switch on an integer. A case has to follow.
    pub fn begin_switch(&mut self, selector: impl Into<Value>) -> Result {
        let selector = self.own_value(selector.into())?;
        let ty = self.view().type_of(selector);
        require(self.module.is_integer(ty), "wrong type: a selector must be an integer")?;
        self.open_construct(Op::Switch, &[selector, Literal(0)])?;
        (self.top().selector, self.top().ended) = (Some(ty), true);
        Ok(())
    }

    /// Closes any case before, and opens the one for these values. Those of a 64-bit selector are taken as its bits.
    pub fn begin_case(&mut self, labels: &[i64]) -> Result {
        require((1..MAX_OPERANDS / 3).contains(&labels.len()), "a case has no labels, or too many")?;
        let ty = self.selector()?;
        let (mask, mut seen, mut operands) = (self.module.value_mask(ty), FxHashSet::default(), Vec::new());
        for &label in labels {
            let bits =
                if self.module.is_64bit(ty) { Some(label.cast_unsigned()) } else { self.integer_bits(ty, label) };
            let bits =
                bits.ok_or_else(|| misuse(format!("the label {label} does not fit the selector's type")))? & mask;
            if self.top().labels.contains(&bits) || !seen.insert(bits) {
                return Err(misuse(format!("the switch has two cases for the value {label}")));
            }
            operands.extend([Literal(bits as u32), Literal((bits >> 32) as u32)]);
        }
        self.next_region(Op::Case, &operands)?;
        self.top().labels.extend(seen);
        Ok(())
    }

    /// Closes any case before, and opens the one for all other values, which may stand anywhere or be left out.
    pub fn begin_default(&mut self) -> Result {
        self.selector()?;
        require(!self.top().has_default, "the switch has a default already")?;
        self.next_region(Op::Default, &[])?;
        self.top().has_default = true;
        Ok(())
    }

    /// Opens the body of a loop, and returns its parameters, which start as `initial`. Only an exit ends the loop.
    pub fn begin_loop(&mut self, initial: &[Value]) -> Result<Vec<Value>> {
        let mut operands = self.own_values(initial)?;
        let types = self.passed_types(&operands)?;
        operands.insert(0, Literal(0));
        self.open_construct(Op::Loop, &operands)?;
        let parameters = self.receive(Op::Param, &types)?;
        (self.top().repeated, self.top().parameter_region) = (Some(types), Some(self.top().region));
        self.top().region = self.new_region();
        Ok(parameters)
    }

    /// Closes a loop's body and opens the region between iterations, and returns what [`Exit::Continue`] passes.
    ///
    /// If this is left out, the values that the body continues with are the next values of the loop's parameters.
    pub fn begin_continuing(&mut self) -> Result<Vec<Value>> {
        require(self.marker() == Some(Op::Loop), "`begin_continuing` must follow the body of a loop")?;
        self.next_region(Op::Continuing, &[])?;
        let frame = self.top();
        frame.unreachable = frame.continued.is_none();
        let types = frame.continued.clone().unwrap_or_default();
        self.top().carried = self.receive(Op::Param, &types)?;
        Ok(self.top().carried.clone())
    }

    /// Closes the innermost construct and returns its results, or closes the function.
    pub fn end(&mut self) -> Result<Vec<Value>> {
        let function = self.open_function()?.function;
        match self.marker() {
            None => {
                self.close_region()?;
                self.frames.clear();
                self.module.functions[function].body = std::mem::take(&mut self.body);
                return Ok(Vec::new());
            }
            Some(Op::If) => self.begin_else()?,
            Some(Op::Loop) => _ = self.begin_continuing()?,
            Some(Op::Switch | Op::Case) if !self.top().has_default => self.begin_default()?,
            _ => require(!self.top().falls_through, "the last case cannot fall through")?,
        }
        self.close_region()?;
        let frame = self.frames.pop().unwrap_or_default();
        frame.parameter_region.into_iter().for_each(|region| self.open[region] = false);
        self.place(Op::End, inner::Type::VOID, &[]);
        self.top().unreachable |= frame.results.is_none();
        self.receive(Op::Result, &frame.results.unwrap_or_default())
    }

    /// Ends the current region.
    pub fn exit(&mut self, exit: Exit, values: &[Value]) -> Result {
        self.take_exit(exit, None, values)
    }

    /// Leaves the current region if `condition` holds.
    pub fn exit_if(&mut self, condition: Value, exit: Exit, values: &[Value]) -> Result {
        self.take_exit(exit, Some((condition, When::True)), values)
    }

    /// Leaves the current region unless `condition` holds, as the head of a `while` loop does.
    pub fn exit_unless(&mut self, condition: Value, exit: Exit, values: &[Value]) -> Result {
        self.take_exit(exit, Some((condition, When::False)), values)
    }

    /// Returns from the function, with a value unless its result is `void`.
    pub fn ret(&mut self, value: Option<Value>) -> Result {
        self.op(if value.is_some() { Code::ReturnValue } else { Code::Return }, value.as_slice()).map(drop)
    }

    pub(super) fn open_function(&self) -> Result<Function> {
        self.frames.first().and_then(|frame| frame.function).ok_or_else(|| misuse("no function is open: `begin` one"))
    }

    /// Checks that code can be added here.
    pub(super) fn require_room(&self) -> Result {
        self.open_function()?;
        require(self.marker() != Some(Op::Switch), "a switch must start with a case")?;
        let has_ended = self.frames.last().is_some_and(|frame| frame.ended);
        require(!has_ended, "nothing can follow the exit or return that ends a region")
    }

    /// Adds an instruction that has been checked.
    pub(super) fn place(&mut self, op: Op, ty: inner::Type, operands: &[inner::Operand]) -> inner::Local {
        let frame = self.top();
        frame.ended |= op.ends_region();
        let region = frame.region;
        self.regions.push(region);
        self.body.append(op, ty, operands, Notes::NONE)
    }

    fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("callers check that a function is open")
    }

    fn marker(&self) -> Option<Op> {
        self.frames.last()?.marker
    }

    fn selector(&self) -> Result<inner::Type> {
        self.frames.last().and_then(|frame| frame.selector).ok_or_else(|| misuse("a case must stand in a switch"))
    }

    fn condition(&mut self, value: Value) -> Result<inner::Operand> {
        require(self.value_type(value)? == inner::Type::BOOL, "wrong type: a condition must be a bool")?;
        self.own_value(value)
    }

    fn passed_types(&self, values: &[inner::Operand]) -> Result<Vec<inner::Type>> {
        let types: Vec<_> = values.iter().map(|&value| self.view().type_of(value)).collect();
        let can_pass = |&ty: &inner::Type| ty != inner::Type::VOID && !self.module.is_handle(ty);
        require(types.iter().all(can_pass), "void, images and samplers cannot cross an exit").map(|()| types)
    }

    fn receive(&mut self, op: Op, types: &[inner::Type]) -> Result<Vec<Value>> {
        let function = self.open_function()?;
        Ok(types.iter().map(|&ty| Value(Held::Local(function, self.place(op, ty, &[])))).collect())
    }

    fn new_region(&mut self) -> usize {
        self.open.push(true);
        self.open.len() - 1
    }

    fn open_construct(&mut self, marker: Op, operands: &[inner::Operand]) -> Result {
        self.require_room()?;
        require(self.frames.len() <= MAX_NESTING, "control flow nests too deep")?;
        self.place(marker, inner::Type::VOID, operands);
        let region = self.new_region();
        self.frames.push(Frame { marker: Some(marker), region, ..Frame::default() });
        Ok(())
    }

    fn next_region(&mut self, marker: Op, operands: &[inner::Operand]) -> Result {
        self.close_region()?;
        let region = self.new_region();
        let frame = self.top();
        (frame.marker, frame.region) = (Some(marker), region);
        (frame.ended, frame.unreachable, frame.falls_through) = (false, false, false);
        self.place(marker, inner::Type::VOID, operands);
        Ok(())
    }

    fn close_region(&mut self) -> Result {
        let frame = self.top();
        let (region, carried) = (frame.region, frame.carried.clone());
        match frame.marker {
            _ if frame.ended => {}
            _ if frame.unreachable => _ = self.place(Code::Unreachable.into(), inner::Type::VOID, &[]),
            None => self.ret(None)?,
            Some(Op::If | Op::Else) => self.exit(Exit::Yield, &[])?,
            Some(Op::Loop) => self.exit(Exit::Continue, &[])?,
            Some(Op::Continuing) => self.exit(Exit::Repeat, &carried)?,
            Some(_) => self.exit(Exit::Leave, &[])?,
        }
        self.open[region] = false;
        Ok(())
    }

    /// The exit in the IR's terms, and the index of the frame that it belongs to.
    fn target(&self, exit: Exit, is_conditional: bool) -> Result<(inner::Exit, usize)> {
        use inner::Exit as E;
        let (top, is_loop) = (self.frames.len() - 1, |frame: &Frame| frame.repeated.is_some());
        let here = |markers: &[Op]| Some(top).filter(|_| self.marker().is_some_and(|it| markers.contains(&it)));
        let nearest_loop = || self.frames.iter().rposition(is_loop);
        let nearest_either = || self.frames.iter().rposition(|frame| is_loop(frame) || frame.selector.is_some());
        let (exit, frame, rule) = match exit {
            Exit::Yield => (E::Yield, here(&[Op::If, Op::Else]), "only an arm of an if itself can yield"),
            Exit::Fallthrough => {
                (E::Fallthrough, here(&[Op::Case, Op::Default]), "only a case itself can fall through")
            }
            Exit::Repeat => (
                E::Repeat,
                here(&[Op::Continuing]).filter(|_| !is_conditional),
                "only a continuing region itself can repeat, and with no condition",
            ),
            Exit::Leave => (
                E::Leave,
                nearest_either().filter(|&index| !is_loop(&self.frames[index])),
                "there is no switch to leave, or a loop is in between",
            ),
            Exit::Break => (E::Break, nearest_loop(), "there is no loop to break out of"),
            Exit::Continue => (
                E::Continue,
                nearest_loop().filter(|&index| self.frames[index].marker == Some(Op::Loop)),
                "only the body of a loop can continue",
            ),
        };
        frame.map(|frame| (exit, frame)).ok_or_else(|| misuse(rule))
    }

    fn take_exit(&mut self, exit: Exit, condition: Option<(Value, When)>, values: &[Value]) -> Result {
        self.require_room()?;
        let (way, index) = self.target(exit, condition.is_some())?;
        let when = condition.map_or(When::Always, |(_, when)| when);
        let condition = condition.map(|(condition, _)| self.condition(condition)).transpose()?;
        let mut operands = self.own_values(values)?;
        let types = self.passed_types(&operands)?;
        let (frame, mut nothing) = (&mut self.frames[index], Some(Vec::new()));
        let received = match exit {
            Exit::Yield | Exit::Leave | Exit::Break => &mut frame.results,
            Exit::Continue => &mut frame.continued,
            Exit::Repeat => &mut frame.repeated,
            Exit::Fallthrough => &mut nothing,
        };
        let view = inner::View { module: &self.module, body: &self.body };
        checked(view.check_arguments(&operands, received.get_or_insert(types).iter().copied()))?;
        frame.falls_through |= exit == Exit::Fallthrough;
        operands.splice(0..0, condition);
        self.place(Op::Exit(way, when), inner::Type::VOID, &operands);
        Ok(())
    }
}
