// The API's own types, which `make clients` writes from the OpenAPI document.

type Api = import("../../../../clients/typescript/src/generated/openapi.ts").components["schemas"];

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

// Not yet in every browser, nor in TypeScript's own declarations.
interface JSON {
  rawJSON?: (text: string) => unknown;
}
