/** A uPlot chart as an element. It lives while it is in the page, and follows its width and the theme. */
import { number } from "../ui/format.js";
import { axisOptions, scaleOptions } from "./axes.js";
import { seriesOptions } from "./marks.js";

/** @import Chart from "uplot" */
/** @import { Axis } from "./axes.js" */
/** @import { Series } from "./marks.js" */
/** @typedef {{title: string, x: Axis, y?: Axis, height?: number, hooks?: Chart.Hooks.Arrays, selects?: boolean}} Layout */

/** The colour of the series with this index, among several of equal standing. @param {number} index */
export const seriesColour = (index) => `series-${(index % 7) + 1}`;

export class Plot extends HTMLElement {
  /** @type {Chart | undefined} */
  #chart;
  /** @type {ArrayLike<number>} */
  #xs = [];
  /** @type {Series[]} */
  #series = [];
  #layout;
  #sizes = new ResizeObserver(() => this.#fit());
  #repaint = () => this.#chart?.redraw(false);

  /** @param {Layout} layout */
  constructor(layout) {
    super();
    this.#layout = layout;
    Object.assign(this, { role: "group", ariaLabel: layout.title });
    this.style.minHeight = `${(layout.height ?? 280) + 28}px`;
  }

  /** Later calls may change the values of the series, and nothing else. @param {ArrayLike<number>} xs @param {Series[]} series */
  show(xs, series) {
    this.#xs = xs;
    this.#series = series;
    this.#chart?.setData(this.#data());
    return this;
  }

  connectedCallback() {
    this.#sizes.observe(this);
    addEventListener("themechange", this.#repaint);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    removeEventListener("themechange", this.#repaint);
    this.#chart?.destroy();
    this.#chart = undefined;
  }

  /** The lower edges of the bands follow all the series. */
  #data() {
    const edges = this.#series.flatMap(({ lower }) => (lower ? [lower] : []));
    return /** @type {Chart.AlignedData} */ ([this.#xs, ...this.#series.map(({ values }) => values), ...edges]);
  }

  /** @returns {Omit<Chart.Options, "width" | "height">} */
  #options() {
    const { x, y = {}, hooks, selects = false } = this.#layout;
    const series = this.#series;
    const bands = series.filter(({ lower }) => lower);
    const hasZero = series.some(({ mark }) => mark === "stems");
    const swatch = (/** @type {Chart} */ _, /** @type {number} */ index) => `var(--${series[index - 1]?.colour})`;
    return {
      hooks,
      padding: [10, 20, 0, 0],
      scales: { x: scaleOptions(x, 0.015), y: scaleOptions({ ...y, hasZero }, 0.07) },
      axes: [axisOptions(x, false), axisOptions(y, true)],
      cursor: { y: false, points: { show: false }, drag: { x: selects, setScale: false } },
      legend: { markers: { width: 0, fill: swatch } },
      series: [
        { label: "at", class: "place", value: (_, value) => (value === null ? "" : number(value, 7)) },
        ...series.map((one) => seriesOptions(one, 1 + series.length + bands.indexOf(one))),
        ...bands.map(() => ({ class: "unlisted", paths: () => null, points: { show: false } })),
      ],
    };
  }

  /** Drawing changes this element's height, which an observer may not do within its own call. */
  #fit() {
    requestAnimationFrame(() => {
      const size = { width: this.clientWidth, height: this.#layout.height ?? 280 };
      if (size.width === 0 || size.width === this.#chart?.width) return;
      if (this.#chart) this.#chart.setSize(size);
      else this.#chart = new uPlot({ ...this.#options(), ...size }, this.#data(), this);
    });
  }
}

customElements.define("vb-plot", Plot);
