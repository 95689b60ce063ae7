/** An axis and its scale, as options of uPlot. */
import { number } from "../ui/format.js";
import { colour } from "../ui/theme.js";

/** @import Chart from "uplot" */

/**
 * @typedef {object} Axis
 * @property {string} [label]
 * @property {boolean} [isLog]
 * @property {boolean} [isWhole] its ticks fall on whole numbers
 * @property {boolean} [hasZero] its range includes zero
 * @property {[number, number]} [range] by default, that of the data
 */

const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));

/** Whether the values are better spread on a log scale. @param {number[]} values */
export function spansDecades(values) {
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  const [least, middle, greatest] = [distinct[0], distinct[distinct.length >> 1], distinct[distinct.length - 1]];
  return least > 0 && greatest >= 50 * least && middle < greatest / 4;
}

/** At most six powers of ten, with 2 and 5 times each where they are few. @param {number} least @param {number} greatest */
function logTicks(least, greatest) {
  const [first, last] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(greatest))];
  const stride = Math.ceil((last - first + 1) / 6);
  const powers = Array.from({ length: last - first + 1 }, (_, i) => first + i).filter((power) => power % stride === 0);
  const ticks = powers.flatMap((power) =>
    (greatest <= 101 * least ? [1, 2, 5] : [1]).map((digit) => Number(`${digit}e${power}`)),
  );
  return ticks.filter((tick) => tick > 0.999 * least && tick < 1.001 * greatest);
}

/** At most seven multiples of a round step. @param {number} least @param {number} greatest */
function evenTicks(least, greatest) {
  const rough = (greatest - least) / 7;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((digit) => digit * power > rough) ?? 10);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(greatest / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** @param {Axis} axis @param {number} margin as a share of the range @returns {Chart.Scale} */
export function scaleOptions({ isLog, isWhole, hasZero, range }, margin) {
  /** @type {Chart.Range.Function} */
  const fit = (_, least, greatest) => {
    if (least === null || !Number.isFinite(least)) return isLog ? [1, 10] : [0, 1];
    if (isLog) return [10 ** Math.floor(Math.log10(least) - 1e-9), 10 ** Math.ceil(Math.log10(greatest))];
    if (hasZero) [least, greatest] = [Math.min(least, 0), Math.max(greatest, 0)];
    // Ticks cannot be placed within a range that is nothing but rounding.
    const size = Math.max(Math.abs(least), Math.abs(greatest));
    const room = greatest - least > 1e-9 * size ? margin * (greatest - least) : size / 10 || 1;
    return [least - Math.max(room, isWhole ? 0.5 : 0), greatest + Math.max(room, isWhole ? 0.5 : 0)];
  };
  return { time: false, distr: isLog ? 3 : 1, range: range ? () => range : fit };
}

/** @param {Axis} axis @param {boolean} isUpright @returns {Chart.Axis} */
export function axisOptions({ label, isLog, isWhole }, isUpright) {
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return {
    label,
    font,
    labelFont: font,
    labelSize: 18,
    stroke: () => colour("muted"),
    grid: { stroke: () => colour("grid"), width: 1 },
    ticks: { show: false },
    space: isUpright ? 26 : 76,
    size: (_, texts) => (isUpright ? 12 + 7 * Math.max(5, ...(texts ?? []).map((text) => text.length)) : 24),
    values: (_, ticks) => ticks.map((tick) => (isWhole ? tick.toLocaleString("en") : number(tick, 7))),
    // uPlot's own steps span only 1e-16 to 1e32, and it draws no axis unless it accepts a step: one this long it does.
    ...(isUpright &&
      !isWhole && {
        incrs: (_, __, least, greatest) => [Math.max(5, greatest - least)],
        splits: (_, __, least, greatest) => evenTicks(least, greatest),
      }),
    ...(isWhole && !isLog && { incrs: WHOLE_STEPS }),
    ...(isLog && { splits: (_, __, least, greatest) => logTicks(least, greatest), filter: (_, ticks) => ticks }),
  };
}
