// Draws a recording's spectrogram, and filters the recording through a stream.
import { load as loadFilter } from "./filter.js";
import { load as loadSpectrogram } from "./spectrogram.js";

const RATE = 16000;
const FFT_SIZE = 512;
const CHUNK = 128; // What an audio worklet gets.
const MOST_COLUMNS = 4096;
const RANGE_DB = 80;

const element = (id) => document.getElementById(id);
const [{ spectrogram }, { filter }] = await Promise.all([loadSpectrogram(), loadFilter()]);
const hann = Float32Array.from({ length: FFT_SIZE }, (_, i) => Math.sin((Math.PI * i) / FFT_SIZE) ** 2);
let recording, speakers, playing;

function keepBand(samples, low, high) {
  const gains = Float32Array.from({ length: FFT_SIZE / 2 + 1 }, (_, bin) => {
    const frequency = (bin * RATE) / FFT_SIZE;
    return frequency >= low && frequency <= high;
  });
  const stream = filter.open();
  const filtered = new Float32Array(samples.length);
  let done = 0;
  for (let start = 0; start < samples.length; start += CHUNK) {
    const { data } = stream.push(samples.subarray(start, start + CHUNK), gains, hann);
    filtered.set(data, done);
    done += data.length;
  }
  filtered.set(stream.flush().data, done);
  return filtered;
}

function analyze(samples) {
  return spectrogram(Int16Array.from(samples, (x) => Math.min(Math.max(x * 32768, -32768), 32767)));
}

function draw(canvas, { data, shape: [frames, bins] }, peak) {
  canvas.width = Math.min(frames, MOST_COLUMNS);
  canvas.height = bins;
  const image = new ImageData(canvas.width, bins);
  for (let column = 0; column < canvas.width; ++column)
    for (let bin = 0; bin < bins; ++bin) {
      const power = data[Math.floor((column * frames) / canvas.width) * bins + bin];
      const level = 3 * (1 + (10 * Math.log10(power / peak)) / RANGE_DB);
      const colour = [255 * level, 255 * (level - 1), 255 * (level - 2), 255];
      image.data.set(colour, 4 * ((bins - 1 - bin) * canvas.width + column));
    }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function play(samples) {
  speakers ??= new AudioContext();
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
  buffer.copyToChannel(samples, 0);
  playing?.stop();
  playing = new AudioBufferSourceNode(speakers, { buffer });
  playing.connect(speakers.destination);
  playing.start();
}

function show() {
  const start = performance.now();
  const filtered = keepBand(recording, element("low").valueAsNumber, element("high").valueAsNumber);
  const milliseconds = performance.now() - start;
  const before = analyze(recording);
  const peak = before.data.reduce((most, power) => Math.max(most, power));
  draw(element("before"), before, peak);
  draw(element("after"), analyze(filtered), peak);
  for (const [id, samples] of [["play-before", recording], ["play-after", filtered]])
    Object.assign(element(id), { disabled: false, onclick: () => play(samples) });
  const energy = (samples) => samples.reduce((sum, x) => sum + x * x, 0);
  const kept = (100 * energy(filtered)) / energy(recording) || 0;
  return `Filtered ${(recording.length / RATE).toFixed(1)} s in ${milliseconds.toFixed(0)} ms, and kept ${kept.toFixed(2)}% of the energy.`;
}

async function open(file) {
  const audio = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await file.arrayBuffer());
  recording = audio.getChannelData(0);
  return show();
}

async function report(action) {
  try {
    element("status").textContent = await action();
  } catch (error) {
    element("status").textContent = `Error: ${error.message}`;
  }
}

element("file").onchange = ({ target: { files: [file] } }) => file && report(() => open(file));
element("low").onchange = element("high").onchange = () => recording && report(show);
report(async () => {
  const response = await fetch("speech.wav");
  return response.ok ? open(response) : "Choose a recording.";
});
