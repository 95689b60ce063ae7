/** The part of a form that takes a problem: A, y and perhaps the truth, from files that are dropped or chosen. */
import { start } from "../api/client.js";
import { attempt } from "../ui/actions.js";
import { div, drawing, h } from "../ui/dom.js";
import { field, select } from "../ui/parts.js";
import { FileSlot, isArchive } from "./file_slot.js";

/** @type {Record<string, RegExp>} */
const USUAL_NAMES = {
  x_true: /(^|[\W_])(x0|x_?true|truth)[\W_]/i,
  y: /(^|[\W_])(y|b|measurements?)[\W_]/i,
  A: /(^|[\W_])(a|phi|matrix)[\W_]/i,
};

/** @type {Record<string, string>} */
const OPERATOR_HINTS = {
  rows: "Optional: the outputs that were measured, from 0",
  signs: "Optional: what each entry of x is multiplied by",
  permutation: "Optional: the order in which x is read",
  kernel: "What x is convolved with",
};

/** An array in JSON starts with a list, or with a key of a complex or a sparse one. @param {File} file */
async function isWholeJob(file) {
  return /^\s*\{\s*"(?!(re|im|shape|row|col|value)")/.test(await file.slice(0, 4096).text());
}

/** Files go by their names, and the rest by size: A is the largest, and y the smallest. @param {File[]} files @param {FileSlot[]} slots */
function deal(files, slots) {
  const isNamed = (/** @type {File} */ file, /** @type {FileSlot} */ { name }) =>
    (USUAL_NAMES[name] ?? new RegExp(name, "i")).test(file.name);
  const named = files.map((file) => slots.findLast((slot) => isNamed(file, slot)));
  const isBundle = files.length === 1 && !named[0] && isArchive(files[0]);
  if (isBundle && slots.every(({ file }) => !file || isArchive(file))) {
    for (const slot of slots) slot.take(files[0], slot.name, slot.name !== "A" && slot.name !== "y");
    return;
  }
  const rest = files.filter((file, i) => named.indexOf(named[i]) < i || !named[i]).sort((a, b) => a.size - b.size);
  const unnamed = slots.filter((slot) => slot.name in USUAL_NAMES && !named.includes(slot));
  const free = unnamed.filter(({ file }) => !file);
  const open = files.length > 1 && rest.length > free.length ? unnamed : free;
  for (const slot of slots) {
    const file = open.includes(slot) ? (slot.name === "A" ? rest.pop() : rest.shift()) : files[named.indexOf(slot)];
    if (file) slot.take(file);
  }
  if (rest.length > 0)
    throw new Error(`There is no free place for ${rest[0].name}. Choose it at the array that it holds.`);
}

/** A name or a size can mislead, but a list beside a matrix is y. @param {FileSlot} A @param {FileSlot} y */
async function swapIfReversed(A, y) {
  const [first, second] = [A.file, y.file];
  const isReversed = (await A.axes()) === 1 && (await y.axes()) === 2;
  if (!isReversed || A.file !== first || y.file !== second) return;
  A.take(second);
  y.take(first);
}

/** The whole page takes drops, as one that missed would make the browser leave. @param {(files: File[]) => void} onFiles @param {AbortSignal} signal */
function dropZone(onFiles, signal) {
  const picker = h("input", { type: "file", multiple: true, className: "unseen", name: "files" });
  const zone = h(
    "label",
    { className: "drop" },
    picker,
    drawing("M12 16V4m-5 5 5-5 5 5M4 15v4a1 1 0 0 0 1 1h14a1 1 0 0 0 1-1v-4"),
    h("b", {}, "Drop files here, or choose them"),
    h(
      "small",
      {},
      "A and y as .npy, .npz, .mat, .mtx, .csv or .png; one .mat or .npz with both; or a whole job in JSON",
    ),
  );
  picker.onchange = () => {
    onFiles([...(picker.files ?? [])]);
    picker.value = "";
  };
  /** @param {DragEvent} event */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop" && !event.defaultPrevented) onFiles([...event.dataTransfer.files]);
    event.preventDefault();
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    addEventListener(type, onDrag, { signal });
  return zone;
}

/** @param {OpenApi} api @param {AbortSignal} signal @param {() => void} [onFiles] */
export function problemFields(api, signal, onFiles) {
  const { operator, ...members } = api.components.schemas.Operator.properties ?? {};
  const choicesOf = (/** @type {Described} */ schema) => schema.enum?.map(String) ?? [];
  const kind = select(
    { "": "a matrix", ...Object.fromEntries(choicesOf(operator).map((name) => [name, `the ${name} operator`])) },
    { name: "operator" },
  );
  const A = new FileSlot("A", "The M × N matrix");
  const y = new FileSlot("y", "M measurements, or M × L");
  const truth = new FileSlot("x_true", "Optional: the truth, to score against");
  const lists = Object.entries(OPERATOR_HINTS).map(([name, hint]) => new FileSlot(name, hint));
  const menus = Object.entries(members).flatMap(([name, schema]) =>
    schema.enum ? [select(choicesOf(schema), { name })] : [],
  );
  const menuFields = menus.map((menu) => field(menu.name, menu));

  const isTaken = (/** @type {{name: string}} */ { name }) => members[name]["x-operators"]?.includes(kind.value);
  const operatorSlots = () => lists.filter(isTaken);
  const slots = () => [...(kind.value ? operatorSlots() : [A]), y, truth];
  function showKind() {
    for (const slot of [A, ...lists]) slot.element.hidden = !slots().includes(slot);
    for (const [i, menu] of menus.entries()) menuFields[i].hidden = !isTaken(menu);
  }
  kind.onchange = showKind;
  showKind();

  /** @param {File[]} files */
  async function accept(files) {
    if (files.length === 1 && (await isWholeJob(files[0]))) return start(files[0]);
    onFiles?.();
    zone.scrollIntoView({ block: "nearest" });
    deal(files, slots());
    if (files.length > 1 && !kind.value) await swapIfReversed(A, y);
  }
  const zone = dropZone((files) => attempt(zone, () => accept(files)), signal);

  async function readOperator() {
    const arrays = await Promise.all(operatorSlots().map(async (slot) => [slot.name, await slot.value()]));
    const chosen = menus.filter(isTaken).map(({ name, value }) => [name, value]);
    return { operator: kind.value, ...Object.fromEntries([...arrays, ...chosen]) };
  }

  const slotElements = [A, ...lists, y, truth].map(({ element }) => element);
  return {
    element: div("stack", zone, div("filters", field("A is", kind), menuFields), div("fields", slotElements)),
    read: async () => ({
      A: await (kind.value ? readOperator() : A.value()),
      y: await y.value(),
      x_true: await truth.value(),
    }),
  };
}
