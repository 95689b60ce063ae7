// What the API sends, as far as the dashboard reads it. /openapi.json has the whole.

type Json = null | boolean | number | string | Json[] | JsonObject;
interface JsonObject {
  [key: string]: Json | undefined;
}

/** An array of the API, flattened by rows. An undefined value is NaN. */
interface Tensor {
  shape: number[];
  re: Float64Array;
  im?: Float64Array;
}

interface Job<Result = unknown> {
  id: string;
  kind: "reconstruct" | "study" | "tune";
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled" | "deleted";
  model: string;
  name: string | null;
  created_at: string;
  started_at: string | null;
  finished_at: string | null;
  progress: Progress | null;
  error: { detail: string } | null;
  result: Result | null;
}

type TraceKey = "log_evidence" | "noise_precision" | "change" | "support_size";
type Trace = Record<TraceKey, (number | null)[]>;
type Iteration = Record<TraceKey, number | null> & { column: number; iteration: number };
type Progress = Iteration | { done: number; total: number };

interface Reconstruction {
  x?: Tensor;
  std?: Tensor;
  coefficients?: Tensor;
  support_probability?: Tensor;
  fitted?: Tensor;
  noise_std?: Tensor;
  diagnostics: {
    converged: boolean;
    stop_reason: string;
    iterations: number;
    solve_seconds: number;
    residual_norm: number | null;
    warnings: string[];
    columns?: unknown[];
    trace?: Trace;
  };
  metrics?: Record<"nmse_db" | "relative_error" | "p_d" | "p_fa", number | null>;
  choice?: JsonObject | JsonObject[];
  hyperparameters?: JsonObject;
  options?: JsonObject;
  signal?: JsonObject;
}

/** The arrays of a job's input that its result is shown against. */
interface Given {
  y?: Tensor;
  x_true?: Tensor;
}

type Statistic = Record<"median" | "mean" | "std" | "q25" | "q75", number | null>;
type SettingKey = "rows" | "nonzeros" | "noise_std" | "columns" | "matrix" | "amplitudes";
type StatisticKey = "nmse_db" | "relative_error" | "p_d" | "p_fa" | "detection" | "estimated_noise_std" | "iterations";
type ProblemSetting = Record<SettingKey, number | string | null>;
type Point = ProblemSetting & Record<StatisticKey, Statistic> & { success_rate: number | null; trials: number };

interface Experiment {
  warnings: string[];
  timing: { total_seconds: number };
}

type StudyPoint = Point & { label: string };
interface Study extends Experiment {
  trials: number;
  target_db: number;
  target_rate: number;
  points: StudyPoint[];
  fewest_rows: (ProblemSetting & { label: string; success_rate: number | null })[];
}

type TunePoint = Point & { rank: number; score: number | null; hyperparameters: Record<string, number> };
interface Tune extends Experiment {
  method: "grid" | "sobol";
  score: "nmse_db" | "detection" | "held_out";
  searched: string[];
  points: TunePoint[];
  best: TunePoint[];
}

interface Setting {
  name: string;
  meaning: string;
  type: string;
  choices?: string[];
  minimum?: number | null;
  maximum?: number | null;
  default?: Json;
  default_rule?: string | null;
}

type SettingGroup = "hyperparameters" | "options" | "signal";
type Model = Record<SettingGroup, Setting[]> & { name: string; summary: string };

interface ModelList {
  default: string;
  models: Model[];
  presets: { name: string; summary: string; job: JsonObject }[];
}

interface Upload {
  id: string;
  shape: number[];
  dtype: string;
  sparse: boolean;
}

/** A part of the OpenAPI document: a schema, a parameter or a response. */
interface Described {
  $ref?: string;
  name?: string;
  in?: string;
  description?: string;
  type?: string | string[];
  enum?: Json[];
  examples?: string[];
  "x-operators"?: string[];
  default?: string;
  required?: string[] | boolean;
  schema?: Described;
  items?: Described;
  anyOf?: Described[];
  oneOf?: Described[];
  properties?: Record<string, Described>;
  content?: Record<string, { schema?: Described; example?: Json }>;
}

interface Operation {
  operationId: string;
  summary: string;
  description?: string;
  parameters?: Described[];
  requestBody?: Described;
  responses: Record<string, Described>;
}

interface OpenApi {
  info: { version: string };
  paths: Record<string, Record<string, Operation> & { parameters?: Described[] }>;
  components: Record<string, Record<string, Described>>;
}

/** What a page is called with. `signal` aborts when the reader leaves it. */
interface Visit {
  main: HTMLElement;
  id: string;
  query: URLSearchParams;
  signal: AbortSignal;
}

type Child = Node | string | null | undefined | false | Child[];

declare var trustedTypes:
  | { createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string } }
  | undefined;
