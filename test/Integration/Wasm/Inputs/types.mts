import { load as loadFilter } from "./filter.mjs";
import { load, type Tensor } from "./functions.mjs";

const f = await load();
const x = new Float32Array(4);
const bins: Tensor<Float32Array> = f.main({ data: x, shape: [1, 4] });
const all: [Tensor<Int8Array>, bigint, boolean, number] = f.scalars(1, 2, true, 4);
const stream = (await loadFilter("filter.wasm")).app_filter.open();
const pieces: Float32Array[] = [stream.push(x, x, x).data, stream.flush().data];

// @ts-expect-error
f.main(new Float64Array(4));
// @ts-expect-error
f.absent();
// @ts-expect-error
stream.push(x);
