import { randomUUID } from "node:crypto";
import type { Answer, Arguments, Operation, Schemas } from "./api.js";
import { directory, type Place, server } from "./connections.js";
import { InvalidError } from "./errors.js";
import { routes } from "./generated/routes.js";
import { checked, type Results } from "./results.js";
import { type Request, requireString, Transport } from "./transport.js";

/** Where a memory is: in a directory, or on a server. */
export type Options = (
  | {
      path: string;
      /** The memrt program. By default it is found on the PATH. */
      binary?: string;
    }
  | {
      url: string;
      /** `$MEMRT_TOKEN` by default. */
      token?: string | undefined;
      /** In PEM, the only authorities that vouch for an https server. */
      ca?: string;
    }
) & {
  tenant?: string;
  /** How long to wait for an answer: two minutes by default. */
  timeoutMs?: number;
};

/** A memory that a search found. */
export type Hit = Schemas["MemoryHit"];
/** One thing that is remembered of a user: a message, a fact or a note. */
export type UserMemory = Schemas["UserMemory"];

type User = { user_id: string };
type Session = User & { session_id?: string };

const pageSize = 1000;

/** The types let one object with a session serve every call, and the server refuses a field that it does not take. */
function only(user: User): User {
  return { user_id: user?.user_id };
}

function placeOf(options: Options): Place {
  const { path, binary, url, ca } = options as Partial<Record<"path" | "binary" | "url" | "ca", string>>;
  if (path?.includes("://")) throw new InvalidError("a string is a directory: give a server as { url }");
  if (path && url === undefined) return directory(path, binary ?? "memrt");
  if (url && path === undefined) return server(url, ca);
  throw new InvalidError('give a directory, as in new Memory("./data"), or else { url, token }');
}

/**
 * The memories of an application's users.
 *
 * `new Memory("./data")` starts or joins that directory's private daemon at its first call, and the daemon stops when
 * the last program has left it. `new Memory({ url, token })` uses a server.
 */
export class Memory {
  readonly #transport: Transport;

  constructor(where: string | Options) {
    const options = typeof where === "object" ? where : { path: where };
    const token = "url" in options ? (options.token ?? process.env.MEMRT_TOKEN) : undefined;
    this.#transport = new Transport(placeOf(options), { tenant: options.tenant, timeoutMs: options.timeoutMs ?? 120_000 }, token);
  }

  /**
   * Remembers a string that the user said, or messages as a model's API takes or returns them.
   *
   * With a `session_id`, a conversation may be sent again as it grows, and only its new turns are stored.
   * The client's own retries store nothing twice. Give an `idempotency_key` to make yours as safe.
   */
  async add(
    messages: string | readonly object[],
    options: Omit<Schemas["AddMemoriesRequest"], "messages">,
  ): Promise<Schemas["AddedMemories"]> {
    const body = { ...options, messages, idempotency_key: options?.idempotency_key || randomUUID() };
    return (await this.#transport.send({ ...routes["add-memories"], repeatable: true }, { body })) as Answer<"add-memories">;
  }

  /** Returns the user's memories that bear on a question, best first. An unrelated question gets none. */
  async search(query: string, options: Omit<Schemas["SearchMemoriesRequest"], "query">): Promise<Results<Hit>> {
    const found = await this.call("search-memories", { body: { ...options, query } });
    return checked(found.hits, found);
  }

  /** Returns all of the user's memories, oldest first. */
  async getAll(options: Session & { as_of?: string }): Promise<Results<UserMemory>> {
    let page = await this.call("list-user-memories", { query: { ...options, limit: pageSize } });
    const pages = [page];
    while (page.cursor) {
      page = await this.call("list-user-memories", { query: { ...options, limit: pageSize, cursor: page.cursor } });
      pages.push(page);
    }
    const memories = pages.flatMap((each) => each.memories);
    return checked(memories, pages.find((each) => each.status !== "ok") ?? page);
  }

  /** Returns the latest version of a memory, or rejects with NotFoundError. */
  get(id: string, user: User): Promise<UserMemory> {
    return this.call("get-memory", { path: { id }, query: only(user) });
  }

  /** Gives a memory new text. The old one leaves searches, and stays in the history. */
  update(id: string, text: string, user: User): Promise<UserMemory> {
    return this.call("correct-memory", { path: { id }, body: { ...only(user), text } });
  }

  /** Traces a memory through its versions to its sources. */
  async history(id: string, user: User): Promise<{ versions: Results<UserMemory>; sources: UserMemory[] }> {
    const past = await this.call("memory-history", { path: { id }, query: only(user) });
    return { versions: checked(past.versions, past), sources: past.sources };
  }

  /** Erases a memory for good, with all its versions and whatever was derived from them. */
  delete(id: string, user: User): Promise<Schemas["Forgotten"]> {
    return this.call("delete-memory", { path: { id }, query: only(user) });
  }

  /** Erases a user for good, or with `session_id` one of their conversations. A `session_id` that is undefined is refused. */
  async deleteAll(options: Session): Promise<Schemas["Forgotten"]> {
    requireString(options, "session_id");
    return this.call("delete-memories", { query: options });
  }

  /** Returns the ids of the users who have memories. */
  async users(): Promise<string[]> {
    const ids: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.call("list-users", { query: { limit: pageSize, cursor } });
      ids.push(...page.users.map((user) => user.user_id));
      cursor = page.cursor;
    } while (cursor);
    return ids.sort();
  }

  /** Makes any operation of the HTTP API, by its id. */
  async call<Id extends Operation>(id: Id, ...[request]: Arguments<Id>): Promise<Answer<Id>> {
    if (!Object.hasOwn(routes, id)) throw new InvalidError(`there is no operation ${id}`);
    return (await this.#transport.send(routes[id], (request ?? {}) as Request)) as Answer<Id>;
  }

  /** Leaves the daemon. If no other program uses it, it has stopped when this resolves. */
  close(): Promise<void> {
    return this.#transport.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
