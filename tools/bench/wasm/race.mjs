// Times one row's contestants in turns, and leaves each one's output beside its input.
import { readFileSync, writeFileSync } from "node:fs";

const SAMPLE_SECONDS = 2e-4;
const TURN_SECONDS = 5e-3;
const RACE_SECONDS = 1.5;
const LEAST_ROUNDS = 6;
const PAGE_BYTES = 4096;

const row = JSON.parse(process.argv[2]);
const input = readFileSync(`${row.stem}.input`);

/** The rivals import what they would report an error with. */
function instantiate(path) {
  const refuse = new Proxy({}, { get: (_, name) => () => { throw new Error(`${path} called ${name}`); } });
  const module = new WebAssembly.Module(readFileSync(path));
  return new WebAssembly.Instance(module, new Proxy({}, { get: () => refuse })).exports;
}

/** All contestants have their buffers at the same places within a page. */
function place(memory, allocate, sizes) {
  const addresses = sizes.map((bytes, i) => {
    const start = Math.ceil(allocate(bytes + 2 * PAGE_BYTES) / PAGE_BYTES) * PAGE_BYTES;
    return start + i * 25 * 64;
  });
  new Uint8Array(memory.buffer).set(input, addresses[0]);
  return addresses;
}

function enterQfft(path) {
  const exports = instantiate(path);
  const allocate = (bytes) => exports.memory.grow(Math.ceil(bytes / 65536)) * 65536;
  const sizes = [input.length, row.outputBytes, exports[`${row.entry}_workspace_size`]()];
  const [source, target, workspace] = place(exports.memory, allocate, sizes);
  if (exports[row.entry](source, target, workspace)) throw new Error(`${path} failed`);
  const run = exports[`${row.entry}_again`] ?? exports[row.entry];
  return { memory: exports.memory, run, source, target, workspace };
}

function enterRival(path) {
  const { memory, malloc, plan, run, _initialize } = instantiate(path);
  _initialize();
  const shape = malloc(4 * row.shape.length);
  new Int32Array(memory.buffer, shape).set(row.shape);
  if (!plan(row.kind, row.isDouble, row.axisMask, row.shape.length, shape)) return undefined;
  const [source, target] = place(memory, malloc, [input.length, row.outputBytes]);
  return { memory, run, source, target, workspace: 0 };
}

function takeTurn(contestant) {
  const { run, source, target, workspace } = contestant;
  for (let spent = 0, samples = 0; spent < TURN_SECONDS || (samples < 2 && spent < 0.03); ++samples) {
    const { repeats } = contestant;
    const start = performance.now();
    for (let i = 0; i < repeats; ++i) run(source, target, workspace);
    const seconds = (performance.now() - start) / 1000;
    spent += seconds;
    contestant.seconds = Math.min(contestant.seconds, seconds / repeats);
    if (seconds < SAMPLE_SECONDS) contestant.repeats *= 2;
  }
}

const contestants = [
  ...Object.entries(row.qfft).map(([name, path]) => ({ name, ...enterQfft(path) })),
  ...Object.entries(row.rivals).map(([name, path]) => ({ name, ...enterRival(path) })),
]
  .filter(({ run }) => run)
  .map((contestant) => ({ ...contestant, repeats: 1, seconds: Infinity }));
const deadline = performance.now() + 1000 * RACE_SECONDS;
for (let round = 0; round < LEAST_ROUNDS || performance.now() < deadline; ++round)
  contestants.forEach(takeTurn);

for (const { name, memory, target } of contestants)
  writeFileSync(`${row.stem}.${name}.output`, new Uint8Array(memory.buffer, target, row.outputBytes));
console.log(JSON.stringify(Object.fromEntries(contestants.map((c) => [c.name, c.seconds]))));
