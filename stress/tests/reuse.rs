//! A thread keeps its buffers from one module to the next, and nothing else.

use spirula::{Options, Target};
use spirula_stress::damage;

const SOURCES: [&str; 3] = [
    include_str!("../../examples/blur.spvasm"),
    include_str!("../../xtask/conform/cases/switch_leaves_loop.spvasm"),
    include_str!("../../crates/spirula-ir/tests/text/tour.spir"),
];

#[test]
fn a_result_does_not_depend_on_what_the_thread_did_before() {
    let modules = SOURCES.map(|text| spirula::read(text.as_bytes()).unwrap().words().to_vec());
    let (mut random, mut translated) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..400 {
        // A damaged module may be refused at any step, and leave the buffers as they were then.
        let whole = random.choice(&modules).unwrap();
        let words = if random.bool() { damage(whole, &mut random) } else { whole.clone() };
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let options = Options::new(*random.choice(Target::ALL).unwrap());
        let convert = || spirula::convert(&bytes, &options).map_err(|error| error.to_string());
        let first = std::thread::scope(|scope| scope.spawn(convert).join().unwrap());
        assert_eq!(convert(), first);
        translated += usize::from(first.is_ok());
    }
    assert!((100..350).contains(&translated), "{translated}");
}
