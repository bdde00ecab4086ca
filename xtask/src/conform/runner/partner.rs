//! The stage that runs beside the one under test, in GLSL.
//!
//! Each has one buffer with a row for every vertex, and four words in a row for every value.

use spirula::grammar::BuiltIn;

use super::data::{Content, Field, Number};
use super::descriptors::PARTNER_SET;
use super::varyings::{Varying, Varyings};
use crate::conform::worker::job::Stage;

const HEADER: &str = "#version 450\n";

/// Two triangles that cover the target. They face opposite ways, and `w` varies so that perspective shows.
const CORNERS: &str = "vec4[](vec4(-1, -1, 0.25, 1), vec4(2, -2, 1, 2), vec4(-4, 4, 3, 4), \
    vec4(0.5, 0.5, 0.125, 0.5), vec4(1, -1, 0.75, 1), vec4(-2, 2, 1, 2))";

pub(super) struct Partner {
    pub(super) stage: Stage,
    pub(super) source: String,
    pub(super) content: Content,
    /// What a row holds, in order.
    pub(super) legend: Vec<String>,
}

/// A scalar or a vector in each row.
struct Value {
    name: String,
    number: Number,
    count: usize,
}

impl Value {
    fn of(varying: &Varying) -> Self {
        let name = format!("location{}_{}", varying.location, varying.component);
        Self { name, number: varying.number, count: varying.count as usize }
    }

    fn type_name(&self) -> String {
        let (scalar, vector) = match self.number {
            Number::Signed(_) => ("int", "ivec"),
            Number::Unsigned(_) => ("uint", "uvec"),
            Number::Float(_) | Number::Normalized(_) => ("float", "vec"),
        };
        if self.count == 1 { scalar.to_owned() } else { format!("{vector}{}", self.count) }
    }
}

/// A vertex shader that gives a fragment shader its inputs.
pub(super) fn feeder(inputs: &Varyings) -> Partner {
    let values: Vec<_> = inputs.located.iter().map(Value::of).collect();
    let mut source = format!("{HEADER}{}", buffer("readonly", &values));
    let mut body = format!("gl_Position = {CORNERS}[gl_VertexIndex];\n");
    for (index, (varying, value)) in inputs.located.iter().zip(&values).enumerate() {
        source += &declaration(varying, "out", "");
        body += &format!("{} = rows[gl_VertexIndex].v{index};\n", value.name);
    }
    for (built_in, name) in DISTANCES {
        for index in 0..inputs.built_in(built_in).unwrap_or(0) {
            body += &format!("{name}[{index}] = gl_VertexIndex + {index}.5;\n");
        }
    }
    finish(Stage::Vertex, source, &body, values, 6)
}

const DISTANCES: [(BuiltIn, &str); 2] =
    [(BuiltIn::ClipDistance, "gl_ClipDistance"), (BuiltIn::CullDistance, "gl_CullDistance")];

/// A geometry shader that stores a vertex shader's outputs, before anything is clipped or interpolated.
pub(super) fn recorder(outputs: &Varyings, vertices: usize) -> Partner {
    let mut source = format!("{HEADER}layout(points) in;\nlayout(points, max_vertices = 1) out;\n");
    let (mut values, mut expressions) = (Vec::new(), Vec::new());
    for varying in &outputs.located {
        source += &declaration(varying, "in", "[]");
        expressions.push(format!("{}[0]", Value::of(varying).name));
        values.push(Value::of(varying));
    }
    let mut built_in = |name: String, count| {
        expressions.push(format!("gl_in[0].{name}"));
        values.push(Value { name, number: Number::Float(4), count });
    };
    for (which, name, count) in [(BuiltIn::Position, "gl_Position", 4), (BuiltIn::PointSize, "gl_PointSize", 1)] {
        outputs.built_in(which).inspect(|_| built_in(name.to_owned(), count));
    }
    for (which, name) in DISTANCES {
        (0..outputs.built_in(which).unwrap_or(0)).for_each(|index| built_in(format!("{name}[{index}]"), 1));
    }
    let store = |(index, expression)| format!("rows[gl_PrimitiveIDIn].v{index} = {expression};\n");
    let body: String = expressions.iter().enumerate().map(store).collect();
    source += &buffer("writeonly", &values);
    finish(Stage::Geometry, source, &body, values, vertices)
}

fn declaration(varying: &Varying, direction: &str, suffix: &str) -> String {
    let (Varying { location, component, .. }, value) = (varying, Value::of(varying));
    let (ty, name) = (value.type_name(), &value.name);
    format!("layout(location = {location}, component = {component}) {direction} {ty} {name}{suffix};\n")
}

fn buffer(access: &str, values: &[Value]) -> String {
    if values.is_empty() {
        return String::new();
    }
    let member = |(index, value): (usize, &Value)| {
        let padding: String = (value.count..4).map(|word| format!(" uint pad{index}_{word};")).collect();
        format!("{} v{index};{padding}\n", value.type_name())
    };
    let members: String = values.iter().enumerate().map(member).collect();
    format!(
        "struct Row {{\n{members}}};\n\
        layout(std430, set = {PARTNER_SET}, binding = 0) {access} buffer Rows {{ Row rows[]; }};\n"
    )
}

fn finish(stage: Stage, declarations: String, body: &str, values: Vec<Value>, vertices: usize) -> Partner {
    let numbers = values.iter().flat_map(|value| [value.number; 4]).cycle().take(4 * values.len() * vertices);
    let fields: Vec<_> = numbers.enumerate().map(|(word, number)| Field { offset: 4 * word, number }).collect();
    Partner {
        stage,
        source: format!("{declarations}void main() {{\n{body}}}\n"),
        content: Content { size: (4 * fields.len()).max(16), fields, ..Content::default() },
        legend: values.into_iter().map(|value| value.name).collect(),
    }
}
