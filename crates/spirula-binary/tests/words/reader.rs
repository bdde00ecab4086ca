//! The reader takes every encoding of a module, and names what is wrong with anything else.

use spirula_binary::{Binary, ErrorKind, Foreign, IdMap, LiteralString, MAGIC};
use spirula_grammar::{Code, OperandKind};

fn module(instructions: &[(Code, &[u32])]) -> Vec<u32> {
    let mut words = vec![MAGIC, 0x0001_0300, 0, 10, 0];
    for (code, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(code.0));
        words.extend(*operands);
    }
    words
}

fn refusal(bytes: &[u8]) -> ErrorKind {
    Binary::from_bytes(bytes).unwrap_err().kind().clone()
}

fn operand_kinds(code: Code, operands: &[u32]) -> Result<Vec<OperandKind>, ErrorKind> {
    let words = module(&[(code, operands)]);
    let binary = Binary::from_words(&words).unwrap();
    let mut kinds = Vec::new();
    let walked = binary.instructions().next().unwrap().for_each_operand(&(), |operand| kinds.push(operand.kind));
    walked.map(|()| kinds).map_err(|error| error.kind().clone())
}

#[test]
fn either_byte_order_at_any_alignment_reads_the_same() {
    let words = module(&[(Code::Capability, &[1]), (Code::TypeInt, &[4, 32, 1])]);
    for encode in [u32::to_le_bytes, u32::to_be_bytes] {
        for padding in 0..4 {
            let bytes: Vec<u8> =
                std::iter::repeat_n(0, padding).chain(words.iter().flat_map(|&word| encode(word))).collect();
            let binary = Binary::from_bytes(&bytes[padding..]).unwrap();
            assert_eq!(binary.words(), words);
            let seen: Vec<_> = binary.instructions().map(|it| (it.offset(), it.code(), it.result_id())).collect();
            assert_eq!(seen, [(5, Code::Capability, None), (7, Code::TypeInt, Some(4))]);
        }
    }
}

#[test]
fn native_words_are_borrowed() {
    let words = module(&[]);
    assert!(std::ptr::eq(Binary::from_words(&words).unwrap().words(), words.as_slice()));
}

#[test]
fn broken_framing_is_named() {
    let bytes: Vec<u8> = module(&[(Code::TypeInt, &[4, 32, 1])]).iter().flat_map(|word| word.to_le_bytes()).collect();
    assert_eq!(refusal(&[]), ErrorKind::Empty);
    assert_eq!(refusal(&bytes[..3]), ErrorKind::TruncatedHeader(3));
    assert_eq!(refusal(&bytes[..16]), ErrorKind::TruncatedHeader(16));
    assert_eq!(refusal(&bytes[..23]), ErrorKind::PartialWord(23));
    assert_eq!(refusal(&bytes[..28]), ErrorKind::TruncatedInstruction { code: Code::TypeInt, needed: 4, left: 2 });
    assert_eq!(refusal(&[&bytes[..], &[0; 4]].concat()), ErrorKind::ZeroWordCount(Code::Nop));
    assert_eq!(refusal(&[1; 24]), ErrorKind::WrongMagic(0x0101_0101));
}

#[test]
fn other_formats_are_named() {
    assert_eq!(refusal(b"// sky\n#version 450\nvoid main() {}"), ErrorKind::Foreign(Foreign::Glsl));
    assert_eq!(refusal(b"DXBC\0\0\0\0"), ErrorKind::Foreign(Foreign::DirectXContainer));
    assert_eq!(refusal(b"float4 main() : SV_Target;"), ErrorKind::Foreign(Foreign::Text));
}

#[test]
fn mask_parameters_follow_from_the_lowest_bit() {
    use OperandKind::*;
    let aligned_and_visible = [1, 2, 3, 0x12, 16, 9];
    let expected = [IdResultType, IdResult, IdRef, MemoryAccess, LiteralInteger, IdScope];
    assert_eq!(operand_kinds(Code::Load, &aligned_and_visible).unwrap(), expected);
}

#[test]
fn malformed_operands_are_named() {
    assert_eq!(operand_kinds(Code::Load, &[1, 2]), Err(ErrorKind::MissingOperand(Code::Load, OperandKind::IdRef)));
    assert_eq!(operand_kinds(Code::TypeBool, &[1, 2]), Err(ErrorKind::ExtraWords(Code::TypeBool, 1)));
    assert_eq!(operand_kinds(Code::Name, &[1, 0x6161_6161]), Err(ErrorKind::UnterminatedString(Code::Name)));
    assert_eq!(operand_kinds(Code(0xfff0), &[]), Err(ErrorKind::UnknownOpcode(Code(0xfff0))));
    let nested = ErrorKind::UnknownEnumerant(OperandKind::LiteralSpecConstantOpInteger, 52);
    assert_eq!(operand_kinds(Code::SpecConstantOp, &[1, 2, 52, 52, 52]), Err(nested));
}

#[test]
fn strings_end_at_their_first_nul() {
    let words = [u32::from_le_bytes(*b"main"), u32::from_le_bytes(*b"2\0\x01x"), 7];
    let (string, rest) = LiteralString::split(&words).unwrap();
    assert_eq!((&*string.to_str_lossy(), rest), ("main2", &[7][..]));
}

#[test]
fn an_id_map_holds_ids_far_beyond_the_module() {
    let mut words = module(&[]);
    words[3] = u32::MAX;
    let mut map = IdMap::<u64>::new(&Binary::from_words(&words).unwrap());
    *map.get_mut(4_000_000_000) = 7;
    assert_eq!((*map.get(4_000_000_000), *map.get(4_000_000_001), *map.get(3)), (7, 0, 0));
}
