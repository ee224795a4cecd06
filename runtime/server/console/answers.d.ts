// The parts of the API's answers that the console reads. /openapi.json has the whole of them.

type Health = "ok" | "partial" | "unavailable";
type Json = Record<string, unknown>;

interface Identity {
  name?: string;
  tenant?: string;
  projects?: string[];
}

interface StoredEvent {
  id: string;
  event_type: string;
  entity_id: string;
  offset: number;
  timestamp: string;
  recorded_at: string;
  payload: Json;
  metadata?: Json;
  stamp?: { standing?: string; source?: string; writer?: string; route?: string };
}
interface EventsPage {
  events: StoredEvent[];
  cursor: number;
  more: boolean;
  status: Health;
  reason?: string;
}

interface Answer<T> {
  result: T;
  offset: number;
  status: Health;
  reason?: string;
}

interface Claim {
  value: unknown;
  event_id: string | null;
  standing?: string;
  vouched_source?: string;
  support?: number;
}
interface Fact extends Claim {
  key: string;
  project?: string;
  status: string;
  claims?: Claim[];
  overruled?: Claim[];
}
interface FactEvent {
  event_id: string;
  kind: string;
  offset: number;
  timestamp: string;
  standing: string;
  value?: unknown;
  reason?: string;
  status?: string;
}

interface Arm {
  status: Health;
  reason?: string;
  hits: number;
  role?: string;
}
interface Ranked {
  rank: number;
  id: string;
  score: number;
  preview: string;
  shares?: Record<string, number>;
  cut?: "relevance" | "limit" | "budget" | "duplicate" | "copy";
}
interface Hit {
  id: string;
  entity_id: string;
  timestamp: string;
  text: string;
  standing: string;
  relevance?: number;
  outdated_at?: string;
}
interface Explanation {
  arms: Record<string, Ranked[] | null>;
  fused: Ranked[] | null;
  candidates: number;
}
interface Recalled {
  hits: Hit[];
  arms: Record<string, Arm>;
  tokens: number;
  explanation?: Explanation;
}
interface Diagnosis {
  reason: string;
  detail: string;
  remedy: string;
  caveat?: string;
  memory?: Trace;
  arms: Record<string, Arm & { rank?: number; lacks?: string }> | null;
}

interface Evidence extends Hit {
  offset: number;
  stamp?: { source?: string };
  source?: { name?: string; event_id?: string };
}
interface Ancestor {
  id: string;
  state: string;
  event?: Evidence;
}
interface Trace extends Ancestor {
  derived_from?: (Ancestor & { of: string })[];
  more_sources?: boolean;
  ended_by?: Evidence;
  ended?: string;
}
interface RecordedRecall {
  forgotten?: boolean;
  request?: { query?: string; limit?: number; max_tokens?: number; project?: string };
  offset: number;
  replay?: { same: boolean; missing?: string[]; added?: string[]; status: Health; reason?: string };
}
interface Provenance {
  kind: "decision" | "memory";
  recall?: RecordedRecall;
  memories: Trace[];
  memory_count: number;
  subject: Trace;
  decisions: { decision: Evidence; ended?: string }[];
  decision_count: number;
  status: Health;
  reason?: string;
}

interface GraphNode {
  entity_id: string;
  node_type: string;
  name: string;
  domain?: string;
  degree: number;
}
interface GraphEdge {
  source: string;
  target: string;
  relation: string;
}
interface Overview {
  nodes: GraphNode[];
  edges: GraphEdge[];
  matching: number;
  truncated: boolean;
}
interface Domains {
  domains: { name: string; nodes: number }[];
  links: { from: string; to: string; edges: number }[];
  count: number;
}

interface Projection {
  plugin: string;
  version: string;
  status: Health;
  reason?: string;
  lag: number;
  dead_letters: number;
  halted?: boolean;
  folded: number;
  fuel: number;
  memory_bytes: number;
  warnings?: string[];
}
interface Schema {
  type?: string | string[];
  description?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
  required?: string[];
}
interface Query {
  name: string;
  description?: string;
  arguments?: Schema;
  examples?: Json[];
}
interface Arrivals {
  event_type: string;
  events: number;
  misfits: number;
  fields: { path: string; type: string; required: boolean; rare?: string; events: number }[] | null;
}
interface Inspection {
  name: string;
  description?: string;
  manifest: { queries: Query[] | null };
  projection: Projection;
  arrivals: Arrivals[] | null;
}
interface DeadLetter {
  offset: number;
  event_id: string;
  event_type: string;
  kind: string;
  reason: string;
  remedy?: string;
}

// Not yet in every browser, nor in TypeScript's own declarations.
interface JSON {
  rawJSON?: (text: string) => unknown;
}
