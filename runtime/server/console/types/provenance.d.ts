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
