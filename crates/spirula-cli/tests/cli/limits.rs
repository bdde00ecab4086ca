//! The manual's tables of limits say what the code has.

use spirula::grammar::limits::{cli, dxil, evaluate, ir, link, reflect, text, validate};

fn count(value: usize) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", count(value / 1000), value % 1000) }
}

fn size(bytes: usize) -> String {
    if bytes < 1 << 30 { format!("{} MiB", bytes >> 20) } else { format!("{} GiB", bytes.div_ceil(1 << 30)) }
}

fn linear(limit: fn(usize) -> usize, base: fn(usize) -> String, unit: &str) -> String {
    format!("{}, plus {} {unit}", base(limit(0)), limit(1) - limit(0))
}

#[test]
fn the_manual_has_each_limit() {
    let expected = [
        size(cli::MAX_INPUT_BYTES as usize),
        count(cli::MAX_VARIANTS),
        count(cli::MAX_LINES),
        count(cli::MAX_WAYPOINTS),
        size(text::MAX_BYTES),
        linear(text::output, size, "bytes a word"),
        linear(evaluate::parts, count, "a word"),
        count(validate::MAX_TYPE_DEPTH as usize),
        linear(validate::decorations, count, "a word"),
        linear(|words| validate::steps(words) as usize, count, "a word"),
        size(4 * reflect::MAX_WORDS),
        linear(reflect::steps, count, "a word"),
        size(4 * link::MAX_WORDS),
        linear(link::steps, count, "a word"),
        size(4 * ir::MAX_WORDS),
        count(ir::MAX_ID_BOUND as usize),
        count(ir::MAX_NESTING),
        count(ir::MAX_TYPE_DEPTH.into()),
        count(ir::MAX_POINTER_CHAIN),
        count(ir::MAX_OPERANDS),
        count(ir::MAX_ARGUMENTS),
        size(ir::MAX_TEXT_BYTES),
        count(ir::MAX_TEXT_NESTING),
        linear(|count| ir::BASE_TEXT + ir::TEXT_PER_INSTRUCTION * count, size, "bytes an instruction"),
        linear(|words| ir::BASE_GROWTH + ir::GROWTH_PER_WORD * words, count, "a word"),
        linear(dxil::scalars, count, "an instruction"),
    ];
    let rows = include_str!("../../../../docs/limits.md").lines().filter(|line| line.starts_with('|'));
    let is_figure = |cell: &&str| cell.starts_with(|first: char| first.is_ascii_digit());
    let listed: Vec<_> = rows.filter_map(|row| row.split('|').map(str::trim).find(is_figure)).collect();
    assert_eq!(listed, expected);
}
