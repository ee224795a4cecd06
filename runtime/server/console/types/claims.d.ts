// What the plugin with the role claims answers.

interface FactName {
  key: string;
  project?: string;
}
interface Fact extends FactName {
  status: string;
  value?: unknown;
  claims?: { value: unknown }[];
}
interface FactEvent {
  event_id: string;
  kind: string;
  timestamp: string;
  standing: string;
  value?: unknown;
  reason?: string;
  status?: string;
}
interface FactHistory {
  events: FactEvent[];
  count: number;
}
