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
