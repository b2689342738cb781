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
  peak_qps: number;
  peak_bytes_per_second: number;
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
  coverage: { sample_ratio: number };
  warnings: string[];
  keys: Key[];
  patterns: { pattern: string; count: number; share: number }[];
  slots: { slot: number; count: number; share: number }[];
  command_mix: Counts;
  clients: Counts;
  spells: Spell[];
  step_seconds: { fine: number; coarse: number };
  load: Omit<Trend, "key">;
  trends: Trend[];
}

interface Saved {
  overview: Overview;
  views: View[];
}

type Child = Node | string | false | undefined;

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  kind?: "optional" | "prose";
}
