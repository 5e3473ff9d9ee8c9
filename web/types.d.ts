// Types for tsc, which checks the JSDoc in assets/js/.

// What h() in dom.js takes as content.
type Child = Node | string | false | null | undefined | Child[];

// The rest is what the JSON API answers. docs/dashboard.md and docs/findings.md explain the fields.

interface Decision {
  state: string;
  link: string;
  duplicate_of: string;
}

interface Row extends Decision {
  id: string;
  kind: string;
  title: string;
  compiler: string;
  stage: string;
  hits: number;
  first_seen: number;
  last_seen: number;
  reduced: boolean;
  interpreted: boolean;
  suspect: boolean;
  lines: number;
  operations: string[];
  pass: string;
  cases: number;
}

// A row of the list.
interface Summary extends Row {
  language: string;
  language_title: string;
  target: string;
  failing_targets: string[];
  versions: { version: string; fails: boolean }[];
}

interface Note {
  when: number;
  text: string;
}

interface Changes {
  revision: number;
  whole: boolean;
  rows: Summary[];
}

interface Setup {
  target: string;
  version: string;
  device: string;
  driver: string;
  level: string;
  options: string;
}

interface SetupResult extends Setup {
  verdict: string;
  tested: boolean;
  hits: number;
  when: number;
}

interface Case extends Setup {
  case_id: string;
  why: string;
  behaviour: string;
  title: string;
  pass: string;
  lines: number;
  kernel: string;
}

interface Bucket extends Summary, Setup {
  pass_change: string;
  case_list: Case[];
  key: string;
  features: string[];
  reduce_compiles: number;
  reduce_seconds: number;
  first_bad: string;
  first_fixed: string;
  recipe: string;
  block: number[];
  grid: number[];
  expected: string;
  actual: string;
  names: string[];
  fault_lines: number[];
  punning: string;
  well_defined: string[];
  time_limit: number;
  log: string;
  kernel: string;
  ir: string;
  ptx: string;
  results: SetupResult[];
  // An exported dashboard may lack these two.
  notes?: Note[];
  history?: (Decision & { when: number })[];
  files: Record<"kernel" | "ir" | "finding" | "report" | "reproducer", string>;
  reproduce: string;
  run_command: string;
  similar: (Row & { why: string })[];
}

interface Mark extends Partial<Decision> {
  note?: string;
  note_id?: string;
  remove_note?: Note;
  was?: Partial<Decision>;
}

type Condition = "running" | "none" | "stopped" | "degraded" | "stalled" | "failed" | "dead";

interface TargetHealth {
  name: string;
  runs: number;
  restarts: number;
  unsupported: number;
  rate: number;
  last_activity: number;
  set_aside: string;
  stalled: boolean;
  activity: string;
  levels_left_out: string;
  only_compiles: boolean;
  unsupported_reasons: { reason: string; runs: number }[];
  // Only of the campaigns that are alive, and of the one whose condition is shown.
  features?: string[];
  operations?: string[];
  missing_features?: string[];
  missing_operations?: string[];
}

interface Campaign {
  condition: Condition;
  alive: boolean;
  host: string;
  pid: number;
  command: string;
  jobs: number;
  started: number;
  heartbeat: number;
  ended: number;
  end_reason: string;
  kernels: number;
  runs: number;
  outlook: string;
  targets: TargetHealth[];
  avoided: { compiler: string; feature: string; bucket: string }[];
}

interface Health {
  now: number;
  condition: Condition;
  campaign: Campaign | null;
  campaigns: Campaign[];
  rate: number;
  kernels: number;
  runs: number;
  bugs: number;
  pending: number;
  series: { start: number; end: number; rate: number; bugs: number }[];
  // An exported dashboard lacks these.
  database?: string;
  exists?: boolean;
  writes?: "open" | "token" | "closed";
  revision?: number;
}
