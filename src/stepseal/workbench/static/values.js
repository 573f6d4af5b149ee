// A kit's description and its knobs' values, as plain data.

import { clamp } from "./dom.js";

export const isNumeric = (knob) => "least" in knob;
export const optionsOf = (knob) => knob.options ?? [false, true];
export const tidy = (value) => Number(value.toPrecision(12));

// A knob's range under the choices in `values`. Where several rows apply, all must hold.
export function rangeOf(knob, values) {
  const rows = Object.entries(knob.within).flatMap(([key, table]) =>
    Object.hasOwn(table, values[key]) ? [table[values[key]]] : [],
  );
  if (!rows.length) return [knob.least, knob.most];
  return [Math.max(...rows.map((row) => row[0])), Math.min(...rows.map((row) => row[1]))];
}

export function baseValues(kit, base) {
  return {
    ...Object.fromEntries(kit.knobs.map((knob) => [knob.key, knob.default])),
    ...kit.bases[base],
  };
}

// A value for every knob, as near to `given` as the kit allows, and the keys that had to change.
export function fitted(kit, base, given) {
  const wanted = Object.fromEntries(flattened(given, kit.knobs, ""));
  const values = baseValues(kit, base);
  for (const knob of kit.knobs) {
    const value = wanted[knob.key];
    if (isNumeric(knob) ? Number.isFinite(value) : optionsOf(knob).includes(value))
      values[knob.key] = value;
  }
  for (const knob of kit.knobs.filter(isNumeric)) {
    const value = values[knob.key];
    values[knob.key] = clamp(
      knob.kind === "num" ? value : Math.round(value),
      ...rangeOf(knob, values),
    );
  }
  return { values, misfits: Object.keys(wanted).filter((key) => wanted[key] !== values[key]) };
}

// Lets {"size": [1, 2]} stand for {"size.0": 1, "size.1": 2}.
function flattened(values, knobs, prefix) {
  return Object.entries(values ?? {}).flatMap(([name, value]) => {
    const inner = `${prefix}${name}.`;
    const nested = typeof value === "object" && knobs.some((knob) => knob.key.startsWith(inner));
    return nested ? flattened(value, knobs, inner) : [[prefix + name, value]];
  });
}

export function changesFromBase({ kit, base, values }) {
  const start = baseValues(kit, base);
  return Object.fromEntries(Object.entries(values).filter(([key, value]) => value !== start[key]));
}

// Where a number's variants will fall.
export function drawnRange(knob, { values, ranges, percent }) {
  const [least, most] = rangeOf(knob, values);
  const given = ranges[knob.key];
  const reach = given === "locked" ? 0 : ((most - least) * percent) / 100;
  const ends = Array.isArray(given) ? given : [values[knob.key] - reach, values[knob.key] + reach];
  return ends.map((end) => clamp(end, least, most));
}
