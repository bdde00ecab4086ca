//! The helpers for determinants and inverses, run on numbers.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Module, Op, Operand};
use spirula_passes::legalize::{Fallbacks, apply_fallbacks};

/// Its upper left corners have the determinants -7, 43 and 1921.
const COLUMNS: [[f64; 4]; 4] = [[2., 3., -1., 4.], [5., 4., 2., -3.], [1., -6., 3., 2.], [-2., 1., 7., 5.]];

/// What the helper for `op` makes of a square matrix. Each value is its components, column by column.
fn run(op: &str, size: usize, matrix: &[f64]) -> Vec<f64> {
    let ty = format!("mat<f32,{size},{size}>");
    let result = if op == "Determinant" { "f32" } else { &ty };
    let text = format!(
        "spir 1\nspirv_version 1.3\nentry GLCompute \"main\" = @main\nfn @main() {{\n mode LocalSize(1, 1, 1)\n Return\n}}
        fn @f(%m: {ty}) -> {result} {{\n %1: {result} = std.{op} %m\n ReturnValue %1\n}}\n"
    );
    let mut module = spirula_ir::parse(&text).unwrap();
    apply_fallbacks(&mut module, Fallbacks { first_generation: true, ..Fallbacks::default() }).unwrap();
    assert!(spirula_ir::verify(&module).is_empty());
    interpret(&module, matrix)
}

fn interpret(module: &Module, argument: &[f64]) -> Vec<f64> {
    let body = &module.functions.values().last().unwrap().body;
    let mut values = vec![Vec::new(); body.local_count()];
    for &local in &body.order {
        let (operands, lanes) = (body.operands(local), module.lanes(body[local].ty) as usize);
        let value = |index: usize| match operands[index] {
            Operand::Local(local) => values[local.index()].clone(),
            constant => vec![f32::from_bits(module.scalar_bits(constant).unwrap() as u32).into()],
        };
        let pairs = |apply: fn(f64, f64) -> f64| {
            value(0).into_iter().zip(value(1).into_iter().cycle()).map(|(a, b)| apply(a, b)).collect::<Vec<_>>()
        };
        let numbers: Vec<_> = operands.iter().filter_map(|it| Some(it.literal()? as usize)).collect();
        values[local.index()] = match (body[local].op, &numbers[..]) {
            (Op::Param, _) => argument.to_vec(),
            (Op::Core(C::CompositeExtract), &[part]) => value(0)[part * lanes..][..lanes].to_vec(),
            (Op::Core(C::CompositeExtract), &[column, row]) => vec![argument[column * argument.len().isqrt() + row]],
            (Op::Core(C::VectorShuffle), _) => numbers.iter().map(|&lane| value(0)[lane]).collect(),
            (Op::Core(C::CompositeConstruct), _) => (0..operands.len()).flat_map(value).collect(),
            (Op::Core(C::FNegate), _) => vec![-value(0)[0]],
            (Op::Core(C::FAdd), _) => pairs(|a, b| a + b),
            (Op::Core(C::FSub), _) => pairs(|a, b| a - b),
            (Op::Core(C::FDiv), _) => pairs(|a, b| a / b),
            (Op::Core(C::FMul | C::VectorTimesScalar | C::MatrixTimesScalar), _) => pairs(|a, b| a * b),
            (Op::Core(C::Dot), _) => vec![pairs(|a, b| a * b).iter().sum()],
            (Op::Core(C::ReturnValue), _) => return value(0),
            (op, _) => {
                assert_eq!(op, G::Cross.into());
                let (a, b) = (value(0), value(1));
                [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).to_vec()
            }
        };
    }
    panic!("the helper does not return")
}

#[test]
fn each_size_has_its_determinant_and_inverse() {
    for (size, determinant) in [(2, -7.0), (3, 43.0), (4, 1921.0)] {
        let matrix: Vec<_> = COLUMNS[..size].iter().flat_map(|it| &it[..size]).copied().collect();
        assert_eq!(run("Determinant", size, &matrix), [determinant]);
        let inverse = run("MatrixInverse", size, &matrix);
        for (column, row) in (0..size * size).map(|it| (it / size, it % size)) {
            let product: f64 = (0..size).map(|it| inverse[it * size + row] * matrix[column * size + it]).sum();
            assert!((product - f64::from(column == row)).abs() < 1e-9, "size {size}, column {column}, row {row}");
        }
    }
}
