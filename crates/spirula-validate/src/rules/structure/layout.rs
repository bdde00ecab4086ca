//! The order of a module's sections, and of the parts of its functions and graphs.

use spirula_binary::Section;
use spirula_grammar::{Class, Code, DebugInfo, ExtSet, OpenClDebugInfo100, ShaderDebugInfo100};

use crate::fault::{Check, Place};
use crate::module::{Inst, is_terminator};

/// What the next instruction would be a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Declarations(Section),
    BetweenFunctions,
    /// After an `OpFunction`, and before its first label.
    Parameters,
    Block,
    BetweenBlocks,
    BetweenGraphs,
    Graph(GraphPart),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GraphPart {
    Inputs,
    Body,
    Outputs,
}

pub(super) struct Layout {
    state: State,
    previous: Code,
    has_memory_model: bool,
    has_function_body: bool,
}

const ORDER: &str = "order.section";
const FUNCTION: &str = "order.function";
const GRAPH: &str = "order.graph";

impl Layout {
    pub(super) fn new() -> Self {
        let state = State::Declarations(Section::Capabilities);
        Self { state, previous: Code::Nop, has_memory_model: false, has_function_body: false }
    }

    #[inline]
    pub(super) fn advance(&mut self, inst: Inst<'_>) -> Check {
        let code = inst.code();
        // These, from calls to phis, make up most of a body and can stand nowhere else but for variables.
        let is_ordinary = matches!(code.0, 57..=70 | 77..=247);
        let is_repeat = code == self.previous
            && matches!(code, Code::Name | Code::MemberName | Code::Decorate | Code::MemberDecorate);
        let stays = match self.state {
            State::Block => is_ordinary,
            // Types, constants and variables.
            State::Declarations(Section::Globals) => matches!(code.0, 19..=39 | 41..=46 | 48..=52 | 59),
            _ => is_repeat,
        };
        if !stays {
            self.state = match self.state {
                State::Declarations(section) => self.declaration(section, inst)?,
                State::BetweenGraphs | State::Graph(_) => self.graph(inst)?,
                _ => self.function(inst)?,
            };
        }
        self.previous = code;
        Ok(())
    }

    pub(super) fn finish(&self) -> Check {
        ensure!(self.has_memory_model, Place::MODULE, "order.memory-model", "a module needs an OpMemoryModel");
        match self.state {
            State::Declarations(_) | State::BetweenFunctions | State::BetweenGraphs => Ok(()),
            State::Graph(_) => fail!(Place::MODULE, GRAPH, "the module ends before the last graph's OpGraphEndARM"),
            _ => fail!(Place::MODULE, FUNCTION, "the module ends before the last function's OpFunctionEnd"),
        }
    }

    fn declaration(&mut self, current: Section, inst: Inst<'_>) -> Check<State> {
        let code = inst.code();
        let section = section_of(inst).unwrap_or(Section::Functions);
        ensure!(section >= current, inst, ORDER, "{code} must come before {}", contents(current));
        if code == Code::MemoryModel {
            ensure!(!self.has_memory_model, inst, "order.memory-model", "a module can have only one OpMemoryModel");
            self.has_memory_model = true;
        }
        let is_early = section >= Section::MemoryModel && !self.has_memory_model;
        ensure!(!is_early, inst, "order.memory-model", "an OpMemoryModel must come before {code}");
        match code {
            Code::SamplerImageAddressingModeNV => {
                ensure!(self.previous != code, inst, ORDER, "a module can have only one {code}");
            }
            Code::SourceContinued => {
                let continues = matches!(self.previous, Code::Source | Code::SourceContinued);
                ensure!(continues, inst, ORDER, "{code} must directly follow an OpSource or another {code}");
            }
            _ => {}
        }
        if section < Section::Functions {
            return Ok(State::Declarations(section));
        }
        self.state = State::BetweenFunctions;
        self.function(inst)
    }

    fn function(&mut self, inst: Inst<'_>) -> Check<State> {
        let (code, state) = (inst.code(), self.state);
        let is_inside = state != State::BetweenFunctions;
        match code {
            Code::Function => {
                ensure!(!is_inside, inst, FUNCTION, "an OpFunctionEnd must come before the next OpFunction");
                Ok(State::Parameters)
            }
            Code::FunctionParameter => {
                ensure!(state == State::Parameters, inst, FUNCTION, "parameters must directly follow their OpFunction");
                Ok(state)
            }
            Code::FunctionEnd | Code::Label => {
                ensure!(is_inside, inst, FUNCTION, "{code} must stand in a function");
                ensure!(
                    state != State::Block,
                    inst,
                    FUNCTION,
                    "the block before {code} must end in a branch or a return"
                );
                let is_late = code == Code::FunctionEnd && state == State::Parameters && self.has_function_body;
                ensure!(!is_late, inst, ORDER, "a function without a body must come before all that have one");
                self.has_function_body |= code == Code::Label;
                Ok(if code == Code::Label { State::Block } else { State::BetweenFunctions })
            }
            Code::Line | Code::NoLine => Ok(state),
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR if inst.is_debug_info() => {
                let name = inst.name();
                ensure!(is_local_debug_info(inst), inst, ORDER, "{name} must come before the first function");
                ensure!(is_inside, inst, FUNCTION, "{name} must stand in a function");
                Ok(state)
            }
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR if !is_inside && inst.is_non_semantic() => Ok(state),
            Code::GraphEntryPointARM | Code::GraphARM if !is_inside => {
                self.state = State::BetweenGraphs;
                self.graph(inst)
            }
            Code::GraphEntryPointARM
            | Code::GraphARM
            | Code::GraphInputARM
            | Code::GraphSetOutputARM
            | Code::GraphEndARM => {
                fail!(inst, GRAPH, "{code} must stand in a graph, after the last function")
            }
            _ => {
                if let Some(section) = section_of(inst).filter(|_| !may_also_be_local(code)) {
                    fail!(inst, ORDER, "{code} must stand with {}, before the first function", contents(section));
                }
                ensure!(state == State::Block, inst, FUNCTION, "{code} must stand in a block, after an OpLabel");
                Ok(if is_terminator(code) { State::BetweenBlocks } else { state })
            }
        }
    }

    fn graph(&mut self, inst: Inst<'_>) -> Check<State> {
        let code = inst.code();
        let part = match code {
            Code::ExtInst if inst.is_non_semantic() => return Ok(self.state),
            Code::GraphInputARM => GraphPart::Inputs,
            Code::ExtInst | Code::CompositeExtract => GraphPart::Body,
            Code::GraphSetOutputARM | Code::GraphEndARM => GraphPart::Outputs,
            Code::GraphEntryPointARM | Code::GraphARM => {
                ensure!(self.state == State::BetweenGraphs, inst, GRAPH, "an OpGraphEndARM must come before {code}");
                return Ok(if code == Code::GraphARM { State::Graph(GraphPart::Inputs) } else { self.state });
            }
            _ => fail!(inst, GRAPH, "{code} cannot stand in or after a graph"),
        };
        let State::Graph(current) = self.state else { fail!(inst, GRAPH, "{code} must stand in a graph here") };
        ensure!(
            part >= current,
            inst,
            GRAPH,
            "a graph's inputs must come first and its outputs last, so {code} is too late"
        );
        if code == Code::GraphEndARM {
            ensure!(current == GraphPart::Outputs, inst, GRAPH, "a graph must end with an OpGraphSetOutputARM");
            return Ok(State::BetweenGraphs);
        }
        Ok(State::Graph(part))
    }
}

/// The section before the functions that can hold it, if there is one.
#[inline]
fn section_of(inst: Inst<'_>) -> Option<Section> {
    let code = inst.code();
    let section = Section::of(code).filter(|&section| section != Section::Functions)?;
    let is_global = match code {
        _ if section != Section::Globals => true,
        Code::ExtInst | Code::ExtInstWithForwardRefsKHR if inst.is_debug_info() => !is_local_debug_info(inst),
        Code::ExtInst | Code::ExtInstWithForwardRefsKHR => inst.is_non_semantic(),
        Code::GraphConstantARM | Code::AsmTargetINTEL | Code::AsmINTEL => true,
        Code::AliasDomainDeclINTEL | Code::AliasScopeDeclINTEL | Code::AliasScopeListDeclINTEL => {
            return Some(Section::Annotations);
        }
        _ => {
            let class = code.entry().and_then(|entry| entry.class());
            matches!(class, Some(Class::TypeDeclaration | Class::ConstantCreation))
                || may_also_be_local(code)
                || inst.is_constant()
                || inst.module.definition(inst.id()).is_type()
        }
    };
    is_global.then_some(section)
}

fn may_also_be_local(code: Code) -> bool {
    matches!(
        code,
        Code::Variable | Code::UntypedVariableKHR | Code::Undef | Code::PoisonKHR | Code::Line | Code::NoLine
    ) || matches!(code, Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
}

/// Whether it describes a place in a body, rather than a type, a scope or a variable.
fn is_local_debug_info(inst: Inst<'_>) -> bool {
    use {DebugInfo as D, OpenClDebugInfo100 as C, ShaderDebugInfo100 as S};
    let number = inst.arg(1);
    match inst.import().and_then(|import| import.set) {
        Some(ExtSet::DebugInfo) => {
            matches!(D(number), D::DebugScope | D::DebugNoScope | D::DebugDeclare | D::DebugValue)
        }
        Some(ExtSet::OpenClDebugInfo100) => {
            matches!(C(number), C::DebugScope | C::DebugNoScope | C::DebugDeclare | C::DebugValue)
        }
        _ => {
            matches!(S(number), S::DebugScope | S::DebugNoScope | S::DebugDeclare | S::DebugValue)
                || matches!(S(number), S::DebugLine | S::DebugNoLine | S::DebugFunctionDefinition)
        }
    }
}

fn contents(section: Section) -> &'static str {
    match section {
        Section::Capabilities => "the capabilities",
        Section::Extensions => "the extensions",
        Section::Imports => "the imports",
        Section::MemoryModel => "the memory model",
        Section::EntryPoints => "the entry points",
        Section::ExecutionModes => "the execution modes",
        Section::Sources => "the sources and strings",
        Section::Names => "the names",
        Section::Processes => "each OpModuleProcessed",
        Section::Annotations => "the decorations",
        _ => "the types, constants and global variables",
    }
}
