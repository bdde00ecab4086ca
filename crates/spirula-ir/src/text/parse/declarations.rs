//! Everything outside function bodies.

use spirula_grammar::{Capability, Code, ExecutionModel, FunctionControl, MemoryModel, OperandKind, Version};

use super::attributes::Place;
use super::lexer::{Kind, Token};
use super::operands::Run;
use super::{Parser, Postponed};
use crate::text::{VERSION, has_identity, mnemonic, operand_specs};
use crate::typing::is_extended;
use crate::{ConstantKind, EntryPoint, Error, Function, GlobalData, Member, Op, Operand, Struct, Symbol, Type};

const KEYWORDS: [&str; 12] = [
    "spirv_version",
    "memory_model",
    "capability",
    "extension",
    "entry",
    "type",
    "forward",
    "struct",
    "const",
    "var",
    "fn",
    "string",
];

const PREAMBLE: [Code; 5] = [
    Code::Source,
    Code::SourceContinued,
    Code::SourceExtension,
    Code::ModuleProcessed,
    Code::SamplerImageAddressingModeNV,
];

impl<'a> Parser<'a> {
    pub(super) fn module(&mut self) -> Result<(), Error> {
        self.version_line()?;
        let start = self.token;
        self.strings()?;
        self.token = start;
        loop {
            self.end_of_statement()?;
            self.skip_lines();
            if self.token.kind == Kind::End {
                break;
            }
            let offset = self.token.offset;
            self.declaration().map_err(|error| error.at(offset))?;
        }
        self.is_declaring = false;
        if let Some(label) = self.forward_structs.iter().find(|label| !self.is_declared(**label)) {
            return Err(self.undeclared(*label));
        }
        for (list, index, token) in std::mem::take(&mut self.forward_operands) {
            self.token = token;
            self.module.lists.get_mut(list.0)[index] = self.operand(None)?;
            if !self.is_at_stop() && self.token.text != "," {
                return Err(self.expected("`,`"));
            }
        }
        std::mem::take(&mut self.postponed).into_iter().try_for_each(|postponed| self.resume(postponed))
    }

    fn version_line(&mut self) -> Result<(), Error> {
        self.skip_lines();
        if !self.eat("spir") {
            return Err(self.expected("the version line").with_help(format!("start the text with `spir {VERSION}`")));
        }
        let token = self.token;
        match self.word()? {
            VERSION => Ok(()),
            version => Err(token
                .error(format!("this is version {version} of the text form, and only version {VERSION} can be read"))
                .with_help("a later release of Spirula may read it")),
        }
    }

    /// Reads the strings ahead of all else, because long ones stand at the end.
    fn strings(&mut self) -> Result<(), Error> {
        let start = self.token.offset as usize;
        for (index, _) in self.source[start..].match_indices("string") {
            self.token = Token::at(self.source, start + index);
            let before = self.source[..start + index].trim_end_matches([' ', '\t']);
            if before.ends_with(['\n', '\r']) && self.eat("string") && self.token.is_label('@') {
                let label = self.token;
                let text = self.string_declaration()?;
                let symbol = self.store_string(text);
                self.declare(label, Operand::String(symbol))?;
            }
        }
        Ok(())
    }

    /// The pieces of a string may stand on several lines.
    fn string_declaration(&mut self) -> Result<String, Error> {
        self.label('@')?;
        self.expect("=")?;
        let mut text = String::new();
        loop {
            if self.token.kind != Kind::String {
                return Err(self.expected("a string"));
            }
            text += &self.bump().unquote()?.0;
            let end = self.token;
            self.skip_lines();
            if !matches!(self.token.kind, Kind::String | Kind::Unclosed) {
                self.token = end;
                return Ok(text);
            }
        }
    }

    fn declaration(&mut self) -> Result<(), Error> {
        let keyword = self.token;
        if keyword.text == "entry" || preamble_code(keyword).is_some() {
            self.postponed.push(Postponed::Statement(keyword));
            self.skip_line();
            return Ok(());
        }
        if !KEYWORDS.contains(&keyword.text) {
            return Err(self.expected_among("a declaration", KEYWORDS.into_iter().chain(PREAMBLE.map(mnemonic))));
        }
        match self.bump().text {
            "spirv_version" => self.module.version = self.spirv_version()?,
            "memory_model" => self.module.memory_model = MemoryModel(self.open_enumerant(OperandKind::MemoryModel)?),
            "capability" => {
                let capability = Capability(self.open_enumerant(OperandKind::Capability)?);
                self.module.declared_capabilities.push(capability);
            }
            "extension" => {
                let name = self.string()?;
                self.module.declared_extensions.push(name);
            }
            "type" => {
                let label = self.label('$')?;
                self.expect("=")?;
                let ty = self.ty()?;
                self.declare(label, Operand::Type(ty))?;
            }
            "forward" => {
                let (start, ty) = (self.token, self.ty()?);
                if self.module.pointee(ty).is_none_or(|pointee| self.module.type_depth(pointee) != 0) {
                    return Err(start.error("this is not a pointer to a struct that is declared later"));
                }
            }
            "struct" => self.struct_declaration()?,
            "const" => self.constant_declaration()?,
            "var" => self.global()?,
            "fn" => self.function_declaration()?,
            _ => _ = self.string_declaration()?,
        }
        Ok(())
    }

    fn resume(&mut self, postponed: Postponed<'a>) -> Result<(), Error> {
        match postponed {
            Postponed::Statement(keyword) => {
                self.token = self.after(keyword);
                match preamble_code(keyword) {
                    Some(code) => {
                        let mut run = Run::declaring();
                        self.operands(operand_specs(code.entry()), &mut run)?;
                        let operands = self.store(run)?;
                        self.module.preamble.push((code, operands));
                    }
                    None => self.entry_point(keyword)?,
                }
            }
            Postponed::Body(brace, function, locals) => {
                (self.token, self.function) = (brace, *locals);
                self.function_body(function)?;
                self.module.functions[function].body = std::mem::take(&mut self.function).body;
            }
        }
        self.end_of_statement()
    }

    fn skip_line(&mut self) {
        while !matches!(self.token.kind, Kind::Newline | Kind::End) {
            self.bump();
        }
    }

    fn spirv_version(&mut self) -> Result<Version, Error> {
        let parts = self.token.text.split_once('.');
        let version = parts.and_then(|(major, minor)| Some(Version::new(major.parse().ok()?, minor.parse().ok()?)));
        let version = version.filter(|version| (Version::new(1, 0)..=Version::LATEST).contains(version));
        let version = version.ok_or_else(|| self.expected(&format!("a version from 1.0 to {}", Version::LATEST)))?;
        self.bump();
        Ok(version)
    }

    pub(super) fn declare(&mut self, label: Token<'a>, operand: Operand) -> Result<(), Error> {
        let labels = if label.is_label('%') { &mut self.function.labels } else { &mut self.labels };
        match labels.insert(label.text, operand) {
            None => Ok(()),
            Some(_) => Err(label
                .error(format!("{} is defined twice", label.shown()))
                .with_help("add `.1`, `.2` and so on to use one name several times")),
        }
    }

    fn entry_point(&mut self, keyword: Token<'a>) -> Result<(), Error> {
        let stage = ExecutionModel(self.enumerant(OperandKind::ExecutionModel)?.value());
        let name = self.string()?;
        self.expect("=")?;
        let label = self.label('@')?;
        let Operand::Function(function) = self.look_up(label)? else {
            return Err(label.error(format!("{} is not a function", label.shown())));
        };
        let mut interface = Vec::new();
        while self.eat(if interface.is_empty() { "uses" } else { "," }) {
            let label = self.label('@')?;
            let Operand::Global(global) = self.look_up(label)? else {
                return Err(label.error(format!("{} is not a global variable", label.shown())));
            };
            interface.push(global);
        }
        self.module.entry_points.push(EntryPoint { name, stage, function, interface, offset: keyword.offset });
        Ok(())
    }

    fn struct_declaration(&mut self) -> Result<(), Error> {
        let label = self.label('$')?;
        let attributes = self.attributes(Place::Struct, Some(label))?;
        self.expect("{")?;
        let mut members = Vec::new();
        while self.eat_after_lines("}").is_none() {
            self.skip_lines();
            members.push(self.member(members.len())?);
            if !self.eat(",") {
                self.end_of_statement()?;
            }
        }
        let ty = match self.labels.get(label.text) {
            Some(&Operand::Type(ty)) if !self.is_declared(label) => ty,
            _ => {
                let ty = self.module.declare_struct();
                self.declare(label, Operand::Type(ty))?;
                ty
            }
        };
        self.module.define_struct(ty, Struct { name: attributes.name, decorations: attributes.decorations, members });
        self.place_type(ty, label).map(drop)
    }

    fn member(&mut self, index: usize) -> Result<Member, Error> {
        let name = match self.token.kind {
            Kind::Word if crate::text::is_plain_name(self.token.text) => {
                let name = self.bump().text;
                self.module.add_string(name)
            }
            Kind::String | Kind::Label => self.string()?,
            _ if self.token.text.parse() == Ok(index) => {
                self.bump();
                Symbol::EMPTY
            }
            _ => return Err(self.expected(&format!("a member's name, or its index {index}"))),
        };
        self.expect(":")?;
        let ty = self.storable_type()?;
        let attributes = self.attributes(Place::Member, None)?;
        Ok(Member {
            name,
            ty,
            offset: attributes.offset,
            matrix: attributes.matrix,
            decorations: attributes.decorations,
        })
    }

    /// `@name: type`
    fn typed_label(&mut self) -> Result<(Token<'a>, Type), Error> {
        let label = self.label('@')?;
        self.expect(":")?;
        Ok((label, self.ty()?))
    }

    fn constant_declaration(&mut self) -> Result<(), Error> {
        let (label, ty) = self.typed_label()?;
        self.expect("=")?;
        let start = self.token;
        let kind = self.declared_value(ty)?;
        self.module.check_constant(ty, kind).map_err(|error| error.at(start.offset))?;
        let attributes = self.attributes(Place::Constant, Some(label))?;
        let constant = if attributes.is_distinct || has_identity(kind, attributes.decorations) {
            self.module.add_constant(ty, kind)
        } else {
            self.module.intern_constant(ty, kind)
        };
        let data = &mut self.module.constants[constant];
        data.name = if data.name == Symbol::EMPTY { attributes.name } else { data.name };
        (data.decorations, data.offset) = (attributes.decorations, label.offset);
        self.declare(label, constant.into())
    }

    fn declared_value(&mut self, ty: Type) -> Result<ConstantKind, Error> {
        let is_specialized = self.eat("spec");
        if !self.token.text.starts_with(|first: char| first.is_ascii_uppercase()) {
            return if is_specialized { self.scalar(ty).map(ConstantKind::Specializable) } else { self.value(ty) };
        }
        let code = self.op()?.code();
        let mut run = if is_extended(code) { Run::declaring() } else { Run::default() };
        self.operation(Op::Core(code), &mut run)?;
        Ok(if is_specialized {
            ConstantKind::Operation(code, self.module.intern_list(&run.operands))
        } else {
            ConstantKind::Instruction(code, self.store(run)?)
        })
    }

    fn global(&mut self) -> Result<(), Error> {
        let (label, ty) = self.typed_label()?;
        let initializer = if self.eat("=") { Some(self.operand(self.module.pointee(ty))?) } else { None };
        let attributes = self.attributes(Place::Global, Some(label))?;
        let (name, decorations, untyped_contents) = (attributes.name, attributes.decorations, attributes.contents);
        let data = GlobalData { name, ty, untyped_contents, initializer, decorations, offset: label.offset };
        self.module.check_global(&data).map_err(|error| error.at(label.offset))?;
        let global = self.module.add_global(data);
        self.declare(label, global.into())
    }

    fn function_declaration(&mut self) -> Result<(), Error> {
        let label = self.label('@')?;
        self.expect("(")?;
        let mut parameters = Vec::new();
        self.list(")", |parser| {
            let (label, local) = parser.receiver(Op::Param, None)?;
            parameters.push(parser.function.body[local].ty);
            parser.place(&[(label, local)])
        })?;
        let result = if self.eat("->") { self.ty()? } else { Type::VOID };
        let attributes = self.attributes(Place::Function, Some(label))?;
        let mut function = Function::new(attributes.name, &parameters, result);
        function.control = FunctionControl(attributes.control[0].literal().unwrap_or(0));
        (function.decorations, function.offset) = (attributes.decorations, label.offset);
        let function = self.module.functions.push(function);
        self.declare(label, Operand::Function(function))?;
        let locals = std::mem::take(&mut self.function);
        match self.eat_after_lines("{") {
            Some(brace) => {
                self.postponed.push(Postponed::Body(brace, function, Box::new(locals)));
                self.skip_body(brace)
            }
            None => {
                self.module.functions[function].body = locals.body;
                Ok(())
            }
        }
    }

    fn skip_body(&mut self, brace: Token<'a>) -> Result<(), Error> {
        let mut depth = 1usize;
        while depth > 0 {
            let token = self.bump();
            match (token.kind, token.text) {
                (Kind::Unclosed, _) => return Err(token.error("this string has no closing quote")),
                (Kind::End, _) => return Err(brace.error("this brace is never closed")),
                (_, "{") => depth += 1,
                (_, "}") => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }
}

fn preamble_code(keyword: Token<'_>) -> Option<Code> {
    PREAMBLE.into_iter().find(|&code| mnemonic(code) == keyword.text)
}
