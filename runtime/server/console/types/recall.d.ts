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
