import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { load as loadFilter } from "./filter.mjs";
import { load } from "./functions.mjs";

const wave = (length, step) => Float32Array.from({ length }, (_, i) => Math.sin(step * i * i));

function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach((x, i) => assert.ok(Math.abs(x - expected[i]) < 1e-5, `${x} at ${i}`));
}

const f = await load();
assert.deepEqual(Object.keys(f), ["any_length", "main", "nibbles", "positive", "scalars"]);

const rows = Float32Array.of(1, 2, 3, 4, 1, 1, 1, 1);
const bins = f.main(rows);
// The memory grows, and earlier results stay.
assert.deepEqual(f.main(new Float32Array(4e6)).shape, [1e6, 3]);
assert.deepEqual(bins.shape, [2, 3]);
assertClose(bins.data, [10, 0, -2, 2, -2, 0, 4, 0, 0, 0, 0, 0]);
assert.deepEqual(f.main({ data: rows.subarray(4), shape: [1, 4] }).data, bins.data.slice(6));
assert.deepEqual(f.main(new Float32Array()).shape, [0, 3]);

// Tables are reused only while they are those of the length.
for (const n of [7, 7, 12, 7, 0, 7, 67, 67]) {
  if (!n) f.main(rows);
  const data = new Float64Array(2 * (n || 7));
  data[2] = 1;
  const angle = (i) => (-4 * Math.PI * (i >> 1)) / data.length;
  const expected = data.map((_, i) => (i % 2 ? Math.sin : Math.cos)(angle(i)));
  assertClose(f.any_length({ data, shape: [1, n || 7] }).data, expected);
}

const [bytes, ...scalars] = f.scalars(2, -3, true, 1);
assert.deepEqual(bytes, { data: Int8Array.of(-3, -3), shape: [2] });
assert.deepEqual(scalars, [2n, true, Math.fround(Math.E)]);
assert.deepEqual(f.nibbles(Float32Array.of(0.5, -1, 9)), { data: Uint8Array.of(0xe1, 7), shape: [3] });
assert.equal(f.positive(Int32Array.of(5)), 5);

for (const [action, message] of [
  [() => f.main(), /main takes 1 arguments, but got 0/],
  [() => f.main([1, 2, 3, 4]), /argument 0 of main is tensor<\?x4xf32>, which needs a Float32Array/],
  [() => f.main(new Float64Array(4)), /needs a Float32Array/],
  [() => f.main(new Float32Array(5)), /5 numbers do not fill it/],
  [() => f.main({ data: rows, shape: [4, 2] }), /the shape is \[4,2\]/],
  [() => f.main({ data: rows, shape: [3, 4] }), /8 numbers do not fill \[3,4\]/],
  [() => f.any_length(new Float64Array(4)), /needs { data, shape }/],
  [() => f.scalars(-1, 0, true, 0), /break a constraint of scalars/],
  [() => f.scalars(2 ** 32, 0, true, 0), /2 GiB/],
  [() => f.scalars(1.5, 0, true, 0), /cannot hold 1.5/],
  [() => f.scalars(1, 128, true, 0), /cannot hold 128/],
  [() => f.scalars(1, 0, true, "1"), /needs a number/],
  [() => f.positive(Int32Array.of(0)), /cf.assert of positive failed/],
])
  assert.throws(action, message);
await assert.rejects(load(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)), /not from qfft-compile/);

const { app_filter: filter, ...others } = await loadFilter(readFileSync(new URL("filter.wasm", import.meta.url)));
assert.deepEqual(others, {});
const hann = Float32Array.from({ length: 512 }, (_, i) => Math.sin((Math.PI * i) / 512) ** 2);
const feeds = [1, 0.5].map((gain) => ({ gain, stream: filter.open(), signal: wave(5000, gain) }));
assert.equal(feeds[0].stream.latency, 511);
assert.deepEqual(feeds[0].stream.flush(), { data: new Float32Array(), shape: [0] });
// Two streams take turns, for two signals each.
for (const chunk of [160, 1999]) {
  const outputs = [[], []];
  for (let start = 0; start < 5000; start += chunk)
    feeds.forEach(({ gain, stream, signal }, i) => {
      const gains = new Float32Array(257).fill(gain);
      outputs[i].push(...stream.push(signal.subarray(start, start + chunk), gains, hann).data);
    });
  feeds.forEach(({ gain, stream, signal }, i) =>
    assertClose([...outputs[i], ...stream.flush().data], signal.map((x) => gain * x)),
  );
}
feeds[0].stream.push(wave(10, 1), new Float32Array(257), hann);
assert.throws(() => feeds[0].stream.flush(), /app_filter takes no signal of 10 steps/);
