// The documents that the agent serves (docs/page.md), as far as the page reads them.

declare const Chart: typeof import("chart.js").Chart;

type Counts = Record<string, number>;

type Status = "exited" | "stalled" | "strained" | "hot" | "blind" | "idle" | "calm";

interface Overview {
  taken: string;
  warnings: string[];
  servers: { server: string; status: Status; trouble: number }[];
}

interface Key {
  key: string;
  count: number;
  qps: number;
  share: number;
  reads: number;
  writes: number;
  lookups: number;
  misses: number;
  errors: number;
  redirects: number;
  bytes_in: number;
  bytes_out: number;
  cpu_share?: number;
  largest_reply_bytes: number;
  reply_seconds: number | null;
  slot: number | null;
  state: "normal" | "rising" | "hot";
  advice?: string;
  commands: Counts;
  clients: Counts;
  client_names: Counts;
  databases: Counts;
}

interface PastSpell extends Omit<Spell, "onset" | "clients"> {
  server: string;
  start: string;
  seconds: number;
  clients: { address: string }[];
}

interface Spell {
  kind: string;
  name: string;
  state: "hot" | "cooled" | "usual" | "unwatched";
  family: string | null;
  keys: string[];
  figures: string;
  count: number;
  since_before: boolean;
  reasons: string[];
  onset: string;
  end: string | null;
  peak_qps: number | null;
  peak_bytes_per_second: number | null;
  peak_cpu_share: number;
  stall_seconds: number;
  advice: string;
  clients: Counts;
}

interface Trend {
  key: string;
  fine: number[];
  coarse: number[];
}

interface View {
  taken: string;
  server: string;
  pid: number;
  program: string;
  status: Status;
  headline: string;
  findings: Spell[];
  seconds: number;
  commands: number;
  bytes_in: number;
  bytes_out: number;
  cpu_share: number;
  cpu_parts: Counts;
  command_cpu: Counts;
  client_cpu: Counts;
  coverage: { sample_ratio: number; warnings: string[] };
  warnings: string[];
  keys: Key[];
  patterns: { pattern: string; count: number; share: number; cpu_share?: number }[];
  slots: { slot: number; count: number; share: number }[];
  command_mix: Counts;
  clients: Counts;
  spells: Spell[];
  step_seconds: { fine: number; coarse: number };
  load: Omit<Trend, "key">;
  trends: Trend[];
  cpu_trends: Record<string, Omit<Trend, "key">>;
}

interface Saved {
  overview: Overview;
  views: View[];
}

type PlotRange = "fine" | "coarse";

interface Series {
  label: string;
  trend: Omit<Trend, "key">;
  colour: string;
  width?: number;
}

interface PlotStyle {
  text: (value: number) => string;
  stacked: boolean;
}

interface ShareRow {
  name: string;
  count: number;
  share: number;
  cpu_share?: number;
  flag?: string | false;
}

type Child = Node | string | false | undefined;

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  kind?: "optional" | "prose";
}
