// The API's own types, which `make clients` writes from the OpenAPI document.

type Api = import("../../../../clients/typescript/src/generated/openapi.ts").components["schemas"];

type Health = "ok" | "partial" | "unavailable";
type Json = Record<string, unknown>;

type StoredEvent = Api["Event"] & {
  id: string;
  offset: number;
  timestamp: string;
  recorded_at: string;
  payload: Json;
  metadata?: Json;
};
type EventsPage = Pick<Api["EventsReply"], "cursor" | "more" | "status" | "reason"> & { events: StoredEvent[] };

interface Answer<T> {
  result: T;
  offset: number;
  status: Health;
  reason?: string;
}

// Not yet in TypeScript's own declarations.
interface JSON {
  rawJSON: (text: string) => unknown;
}
