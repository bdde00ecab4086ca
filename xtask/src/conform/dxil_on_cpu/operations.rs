//! DXIL's operations on numbers and raw buffers, in LLVM's text.
//!
//! In a body, `%a` to `%j` are the operands after the opcode, `$T` is the overload's type, and `$R` the result's.

pub(super) const BARRIER: u32 = 80;
pub(super) const SLOTS_PER_CLASS: u32 = 64;

/// A handle points to a slot, which holds a buffer's address and size. `@at` gives the address of some bytes there, or
/// that of zeros if they lie outside or are not wanted.
pub(super) const PRELUDE: &str = "
@slots = global [192 x { ptr, i32 }] zeroinitializer
@ids = global [10 x i32] zeroinitializer
@nowhere = global i64 0
declare i64 @write(i32, ptr, i64)

define void @bind(i32 %index, ptr %start, i32 %size) {
  %slot = getelementptr { ptr, i32 }, ptr @slots, i32 %index
  %half = insertvalue { ptr, i32 } zeroinitializer, ptr %start, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %size, 1
  store { ptr, i32 } %whole, ptr %slot
  ret void
}

define ptr @at(ptr %slot, i32 %offset, i32 %count, i1 %wanted) {
  %buffer = load { ptr, i32 }, ptr %slot
  %start = extractvalue { ptr, i32 } %buffer, 0
  %size = extractvalue { ptr, i32 } %buffer, 1
  %end = call i32 @llvm.uadd.sat.i32(i32 %offset, i32 %count)
  %fits = icmp ule i32 %end, %size
  %takes = and i1 %fits, %wanted
  %inside = getelementptr i8, ptr %start, i32 %offset
  store i64 0, ptr @nowhere
  %address = select i1 %takes, ptr %inside, ptr @nowhere
  ret ptr %address
}
";

const SLOT: &str = "%slot = extractvalue %dx.types.Handle %a, 0\n";

/// The function for one opcode of `dx.op.NAME`, given its declaration's result and its parameters after the first.
pub(super) fn define(name: &str, opcode: u32, result: &str, parameters: &str) -> Option<String> {
    let overload = name.rsplit('.').next().unwrap_or_default();
    let bits = overload[1..].parse::<u32>().unwrap_or(32);
    let ty = match overload {
        "f16" => "half",
        "f32" => "float",
        "f64" => "double",
        integer => integer,
    };
    let body = body(opcode, bits)?.replace("$T", ty).replace("$R", result);
    let parameters: String =
        parameters.split(',').skip(1).zip('a'..).map(|(ty, name)| format!(",{ty} %{name}")).collect();
    let end = if result.trim() == "void" { "ret void".to_owned() } else { format!("ret {result} %r") };
    Some(format!("define {result}@{name}.{opcode}(i32 %opcode{parameters}) {{\n{body}\n{end}\n}}\n"))
}

/// It leaves its result in `%r`.
fn body(opcode: u32, bits: u32) -> Option<String> {
    let unary = |name: &str| format!("%r = call $T @llvm.{name}($T %a)");
    let binary = |name: &str| format!("%r = call $T @llvm.{name}($T %a, $T %b)");
    let class = |mask: u32| format!("%r = call i1 @llvm.is.fpclass($T %a, i32 {mask})");
    let word = match bits {
        32 => "%n = bitcast $T %count to i32",
        64 => "%n = trunc $T %count to i32",
        _ => "%n = zext $T %count to i32",
    };
    let first_bit = |name: &str, of: &str| {
        format!(
            "%count = call $T @llvm.{name}($T {of}, i1 false)\n{word}\n\
             %none = icmp eq $T {of}, 0\n%r = select i1 %none, i32 -1, i32 %n"
        )
    };
    let id = |start: u32| {
        format!("%i = add i32 %a, {start}\n%p = getelementptr i32, ptr @ids, i32 %i\n%r = load i32, ptr %p")
    };
    Some(match opcode {
        6 => unary("fabs"),
        7 => "%low = call $T @llvm.maxnum($T %a, $T 0.0)\n%r = call $T @llvm.minnum($T %low, $T 1.0)".to_owned(),
        8 => class(0x3),
        9 => class(0x204),
        22 => "%whole = call $T @llvm.floor($T %a)\n%r = fsub $T %a, %whole".to_owned(),
        24 => unary("sqrt"),
        26 => unary("roundeven"),
        27 => unary("floor"),
        28 => unary("ceil"),
        29 => unary("trunc"),
        30 => unary("bitreverse"),
        31 => format!("%count = call $T @llvm.ctpop($T %a)\n{word}\n%r = add i32 %n, 0"),
        32 => first_bit("cttz", "%a"),
        // These two count from the highest bit.
        33 => first_bit("ctlz", "%a"),
        34 => format!("%sign = ashr $T %a, {}\n%x = xor $T %a, %sign\n{}", bits - 1, first_bit("ctlz", "%x")),
        35..=40 => binary(["maxnum", "minnum", "smax", "smin", "umax", "umin"][opcode as usize - 35]),
        46 => "%product = fmul $T %a, %b\n%r = fadd $T %product, %c".to_owned(),
        47 => "%r = call $T @llvm.fma($T %a, $T %b, $T %c)".to_owned(),
        48 | 49 => "%product = mul $T %a, %b\n%r = add $T %product, %c".to_owned(),
        54..=56 => dot(opcode as u8 - 52),
        57 => format!(
            "%class = zext i8 %a to i32\n%first = mul i32 %class, {SLOTS_PER_CLASS}\n%index = add i32 %first, %b\n\
             %slot = getelementptr {{ ptr, i32 }}, ptr @slots, i32 %index\n%r = insertvalue $R undef, ptr %slot, 0"
        ),
        59 => format!("%start = mul i32 %b, 16\n{}", load("%start", 128 / bits, bits / 8)),
        68 | 139 => load("%b", 4, bits / 8),
        69 | 140 => store(bits / 8),
        78 => atomic(),
        79 => format!(
            "{SLOT}%p = call ptr @at(ptr %slot, i32 %b, i32 {}, i1 true)\n%r = load $T, ptr %p\n\
             %same = icmp eq $T %r, %e\n%new = select i1 %same, $T %f, $T %r\nstore $T %new, ptr %p",
            bits / 8
        ),
        BARRIER => String::new(),
        93..=95 => id(3 * (opcode - 93)),
        96 => format!("%a = add i32 0, 0\n{}", id(9)),
        101 => "%half = insertelement <2 x i32> undef, i32 %a, i32 0\n%both = insertelement <2 x i32> %half, i32 %b, i32 1\n\
                %r = bitcast <2 x i32> %both to double".to_owned(),
        102 => "%p = alloca double\nstore double %a, ptr %p\n%r = load $R, ptr %p".to_owned(),
        _ => return None,
    })
}

fn dot(lanes: u8) -> String {
    let term = |lane: u8| {
        let [left, right] = [lane, lanes + lane].map(|index| char::from(b'a' + index));
        format!("%term{lane} = fmul $T %{left}, %{right}\n%sum{} = fadd $T %sum{lane}, %term{lane}\n", lane + 1)
    };
    format!("%sum0 = fneg $T 0.0\n{}%r = bitcast $T %sum{lanes} to $T", (0..lanes).map(term).collect::<String>())
}

/// Leaves a lane's address in `%p{lane}`.
fn address(start: &str, lane: u32, size: u32, wanted: &str) -> String {
    format!(
        "%offset{lane} = add i32 {start}, {}\n%p{lane} = call ptr @at(ptr %slot, i32 %offset{lane}, i32 {size}, i1 {wanted})\n",
        lane * size
    )
}

fn load(start: &str, lanes: u32, size: u32) -> String {
    let lane = |lane: u32| {
        let from = if lane == 0 { "zeroinitializer".to_owned() } else { format!("%r{lane}") };
        let to = if lane + 1 == lanes { "%r".to_owned() } else { format!("%r{}", lane + 1) };
        address(start, lane, size, "true")
            + &format!("%v{lane} = load $T, ptr %p{lane}, align 1\n{to} = insertvalue $R {from}, $T %v{lane}, {lane}\n")
    };
    SLOT.to_owned() + &(0..lanes).map(lane).collect::<String>()
}

fn store(size: u32) -> String {
    let lane = |(lane, value): (u32, char)| {
        format!("%bit{lane} = lshr i8 %h, {lane}\n%on{lane} = trunc i8 %bit{lane} to i1\n")
            + &address("%b", lane, size, &format!("%on{lane}"))
            + &format!("store $T %{value}, ptr %p{lane}, align 1\n")
    };
    SLOT.to_owned() + &(0..).zip('d'..='g').map(lane).collect::<String>()
}

/// `%b` chooses the operation.
fn atomic() -> String {
    let case = |(index, name): (u32, &str)| {
        format!(
            "%is{index} = icmp eq i32 %b, {index}\n%p{index} = select i1 %is{index}, ptr %p, ptr %spare\n\
             atomicrmw {name} ptr %p{index}, $T %f monotonic\n"
        )
    };
    let cases: String =
        (0..).zip(["add", "and", "or", "xor", "min", "max", "umin", "umax", "xchg"]).map(case).collect();
    format!(
        "{SLOT}%spare = alloca $T\n%p = call ptr @at(ptr %slot, i32 %c, i32 4, i1 true)\n%r = load $T, ptr %p\n{cases}"
    )
}
