// Answers each line of input, which is WGSL as a JSON string, with a line: Tint's errors as a JSON string.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const { create } = await import(pathToFileURL(process.argv[1]));
// The device dies with this object.
globalThis.gpu = create(['backend=null']);
const adapter = await globalThis.gpu.requestAdapter();
const requiredFeatures = ['shader-f16', 'subgroups', 'clip-distances', 'dual-source-blending', 'primitive-index'];
const device = await adapter.requestDevice({ requiredFeatures });
for await (const line of createInterface({ input: process.stdin })) {
  device.pushErrorScope('validation');
  const { messages } = await device.createShaderModule({ code: JSON.parse(line) }).getCompilationInfo();
  const failure = await device.popErrorScope();
  const errors = messages.filter((it) => it.type === 'error').map((it) => `line ${it.lineNum}: ${it.message}`);
  console.log(JSON.stringify(errors.join('\n') || (failure?.message ?? '')));
}
process.exit(0);
