// Restores a figure that components/packing.py has packed. The report includes this file too.
(function () {
  const paribus = (window.paribus = window.paribus || {});
  const TYPES = { i2: Int16Array, i4: Int32Array, f4: Float32Array, f8: Float64Array };

  // Several times as quick as Array.from.
  function listed(length, valueAt) {
    const values = [];
    for (let at = 0; at < length; at++) values.push(valueAt(at));
    return values;
  }

  function decoded(sent) {
    if (Array.isArray(sent)) return sent;
    const text = atob(sent.bdata);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const numbers = new TYPES[sent.dtype](bytes.buffer);
    let sum = 0;
    const restored = (step) => (step === sent.missing ? NaN : (sum += step) / sent.scale);
    return listed(numbers.length, (at) => (sent.scale ? restored(numbers[at]) : numbers[at]));
  }

  function repeated(values, { each = 1, times = 1 }) {
    return listed(values.length * each * times, (at) => values[Math.floor(at / each) % values.length]);
  }

  // Plotly writes to what it is given, so all of it is a copy.
  paribus.unpack = (figure) => {
    const arrays = figure.arrays.map(decoded);
    const { data, layout } = structuredClone({ data: figure.data, layout: figure.layout });
    for (const trace of data) {
      for (const [key, value] of Object.entries(trace)) {
        if (typeof value?.array === "number") trace[key] = repeated(arrays[value.array], value);
      }
    }
    return { data, layout };
  };
})();
