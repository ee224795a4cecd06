// Makes one operation's request, and makes it again where that is safe.

import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Place } from "./connections.js";
import { errorOf, InvalidError, MemrtError, OutcomeUnknownError, ServerError, UnavailableError } from "./errors.js";

const apiVersion = "1";
const pausesMs = [20, 100, 400, 1000, 2000];
const maxRetryAfterSeconds = 10;

export interface Route {
  method: string;
  path: string;
  /** Whether the request does no harm if it arrives twice. */
  repeatable: boolean;
  takesTenant: boolean;
}

export interface Request {
  path?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  /** Points the operation at this user's space. */
  user_id?: string;
}

interface Encoded {
  target: string;
  headers: OutgoingHttpHeaders;
  body: Uint8Array | undefined;
}

class TimedOut extends Error {}

export class Transport {
  readonly #headers: OutgoingHttpHeaders = { "content-type": "application/json" };
  #closed = false;

  constructor(
    private readonly place: Place,
    private readonly settings: { tenant: string | undefined; timeoutMs: number },
    token: string | undefined,
  ) {
    if (token && /[^ -~]/.test(token))
      throw new InvalidError("the token has a line break, or another character that no token has");
    if (token) this.#headers.authorization = `Bearer ${token}`;
  }

  /** Resolves to the decoded answer, or rejects with a MemrtError. */
  async send(route: Route, request: Request): Promise<unknown> {
    const encoded = this.#encode(route, request);
    let doubt: OutcomeUnknownError | undefined;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#attempt(route.method, encoded);
      } catch (error) {
        if (error instanceof OutcomeUnknownError && route.repeatable) doubt = error;
        else if (!(error instanceof UnavailableError)) throw error;
        const pause = pausesMs[attempt];
        const asked = error.problem?.retry_after_seconds ?? 0;
        // Later attempts that did not begin say nothing of one that did.
        if (pause === undefined || asked > maxRetryAfterSeconds || isLasting(error)) throw doubt ?? error;
        await sleep(asked * 1000 + pause * (0.5 + Math.random()));
      }
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.place.close();
  }

  #encode(route: Route, request: Request): Encoded {
    for (const part of [request, request.query]) requireString(part, "user_id");
    try {
      // The = keeps any name from being cleaned away, or taken for a route.
      const path = route.path.replace(/{(\w+)}/g, (_, name) => `=${encodeURIComponent(request.path?.[name] ?? "")}`);
      const tenant = route.takesTenant && { tenant_id: request.query?.tenant_id ?? this.settings.tenant };
      const parameters = { ...request.query, ...tenant };
      const query = Object.entries(parameters)
        .flatMap(([name, values]) => [values ?? []].flat().map((value) => `${name}=${encodeURIComponent(String(value))}`))
        .join("&");
      const given = request.body;
      const body = given === undefined || given instanceof Uint8Array ? given : Buffer.from(JSON.stringify(given));
      const headers = { ...this.#headers, "content-length": body?.length ?? 0 };
      const user = request.user_id !== undefined && { "memrt-user": encodeURIComponent(request.user_id) };
      return { target: query ? `${path}?${query}` : path, headers: { ...headers, ...user }, body };
    } catch (cause) {
      throw new InvalidError(`the request cannot be sent as JSON in UTF-8: ${(cause as Error).message}`, { cause });
    }
  }

  async #attempt(method: string, { target, headers, body }: Encoded): Promise<unknown> {
    const place = this.place.name;
    if (this.#closed) throw new MemrtError(`the memory of ${place} is closed`);
    const request = this.place.request(method, target, headers);
    const timer = setTimeout(() => request.destroy(new TimedOut("timed out")), this.settings.timeoutMs);
    let connected = false;
    request.once("socket", (socket) => {
      connected = !socket.connecting;
      if (!connected) socket.once("encrypted" in socket ? "secureConnect" : "connect", () => (connected = true));
    });
    const [response, data] = await new Promise<[IncomingMessage, string]>((resolve, reject) => {
      request.on("error", reject).once("response", (response) => {
        const chunks: Buffer[] = [];
        response.on("error", reject).on("data", (chunk) => chunks.push(chunk));
        response.once("end", () => resolve([response, Buffer.concat(chunks).toString()]));
      });
      request.end(body);
    })
      .catch((cause) => {
        if (cause instanceof MemrtError) throw cause;
        throw connected
          ? new OutcomeUnknownError(`${place} gave no whole answer, and the call may have taken effect: ${cause.message}`, {
              cause,
            })
          : new UnavailableError(`cannot reach memrt at ${place}: ${cause.message || cause.code}`, { cause });
      })
      .finally(() => clearTimeout(timer));
    return decode(place, response, data);
  }
}

/** A name that is there but undefined would stand for every user or session, and all objects would be one name. */
export function requireString(holder: object | undefined, field: string): void {
  if (holder && field in holder && typeof Reflect.get(holder, field) !== "string") {
    throw new InvalidError(`${field} must be a string`);
  }
}

function decode(place: string, response: IncomingMessage, data: string): unknown {
  const version = response.headers["memrt-api"];
  const answered = `answered ${response.statusCode} ${response.statusMessage}`;
  if (version === undefined && [502, 503, 504].includes(response.statusCode ?? 0)) {
    throw new OutcomeUnknownError(`a proxy at ${place} ${answered}, and the call may have taken effect`);
  }
  if (version === undefined)
    throw new ServerError(`${place} is not a memrt server: it ${answered}; check the address and its scheme`);
  if (version !== apiVersion) {
    throw new ServerError(`${place} speaks version ${version} of memrt's API, and this package ${apiVersion}; upgrade the older`);
  }
  const mediaType = response.headers["content-type"] ?? "";
  if (mediaType.startsWith("application/problem+json")) throw errorOf(JSON.parse(data));
  if (response.statusCode !== 200) throw new ServerError(`${place} ${answered}`);
  return mediaType.startsWith("application/json") ? JSON.parse(data) : data;
}

/** Whether another attempt would only fail in the same way, or multiply the caller's timeout. */
function isLasting(error: MemrtError): boolean {
  const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? "";
  return error.cause instanceof TimedOut || error.problem?.status === 504 || /CERT|SIGNATURE/.test(code);
}
