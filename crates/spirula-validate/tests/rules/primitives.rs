use crate::support::shader;

#[test]
fn geometry_shaders_emit_to_constant_streams() {
    let case = shader("spv1.3", "Geometry").capability("GeometryStreams").mode("InputPoints").mode("OutputPoints");
    case.body("OpEmitVertex  OpEndStreamPrimitive %int_1").valid();
    case.body("OpEmitStreamVertex %float_1").refused("primitive.stream");
    case.body("%a = OpUndef %int  OpEmitStreamVertex %a").refused("primitive.stream");
    shader("spv1.3", "Vertex").capability("Geometry").body("OpEndPrimitive").refused("primitive.stage");
}
