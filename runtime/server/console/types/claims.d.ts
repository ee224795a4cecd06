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
