use crate::support::kernel;

#[test]
fn packets_are_reserved_read_and_committed() {
    let case = kernel("spv1.2")
        .capability("Pipes GenericPointer")
        .declare("%pipe_type = OpTypePipe ReadOnly  %ticket_type = OpTypeReserveId")
        .declare("%pointer = OpTypePointer Generic %uint  %packet = OpConstantNull %pointer")
        .body("%pipe = OpUndef %pipe_type")
        .body("%ticket = OpGroupReserveReadPipePackets %ticket_type %uint_2 %pipe %uint_1 %uint_4 %uint_4");
    case.body("%a = OpReservedReadPipe %uint %pipe %ticket %uint_0 %packet %uint_4 %uint_4")
        .body("OpCommitReadPipe %pipe %ticket %uint_4 %uint_4")
        .valid();
    case.body("%a = OpWritePipe %uint %pipe %packet %uint_4 %uint_4").refused("pipe.access");
    case.body("%a = OpReadPipe %bool %pipe %packet %uint_4 %uint_4").refused("pipe.result-type");
    case.body("%a = OpReadPipe %uint %pipe %uint_0 %uint_4 %uint_4").refused("pipe.operand-type");
    case.body("OpCommitReadPipe %pipe %ticket %uint_4 %float_1").refused("pipe.operand-type");
}
