// Calls the exports of a .wasm file for wasm.py: one JSON request on each line, and one reply.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const MARGIN = 256;
const FILL = 0xa5;

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
// With no second argument, this fails if the module imports anything.
const { exports } = new WebAssembly.Instance(module);
const base = exports.memory.buffer.byteLength;

function call({ name, values }) {
  if (!(name in exports)) return { absent: true };
  let end = base;
  const buffers = [];
  const words = values.map((value) => {
    if (typeof value === "string") return BigInt(value);
    const bytes = Buffer.from(value.bytes, "base64");
    const address = Math.ceil((end + MARGIN) / 64) * 64 + value.offset;
    buffers.push({ address, bytes });
    end = address + bytes.length;
    return address;
  });
  const missing = end + MARGIN - exports.memory.buffer.byteLength;
  exports.memory.grow(Math.max(0, Math.ceil(missing / 65536)));
  const memory = Buffer.from(exports.memory.buffer).fill(FILL, base);
  for (const { address, bytes } of buffers) memory.set(bytes, address);

  const result = String(exports[name](...words) ?? 0);
  const contents = buffers.map(({ address, bytes }) => {
    const text = memory.toString("base64", address, address + bytes.length);
    memory.fill(FILL, address, address + bytes.length);
    return text;
  });
  if (!memory.subarray(base).equals(Buffer.alloc(memory.length - base, FILL)))
    throw new Error("wrote outside its buffers, or grew the memory");
  return { result, contents };
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify(call(JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
