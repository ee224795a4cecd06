// Starts or joins the private daemon of a data directory. docs/internals/clients.md has the protocol.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, symlink } from "node:fs/promises";
import { createConnection, type Socket } from "node:net";
import { basename, dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { DaemonError, MemrtError } from "./errors.js";

/** The room in a socket's address on macOS, which has least. */
const maxSocketPathBytes = 103;
/** Each attempt but the last loses a race with a daemon that is starting or stopping. */
const maxAttempts = 20;

/** Connects to a socket. A long path is reached through a private symlink. */
async function connect(path: string): Promise<Socket> {
  if (Buffer.byteLength(path) <= maxSocketPathBytes) {
    const socket = createConnection(path);
    await once(socket, "connect");
    return socket;
  }
  const short = await mkdtemp("/tmp/memrt-"); // $TMPDIR may be long itself.
  try {
    await symlink(dirname(path), join(short, "run"));
    return await connect(join(short, "run", basename(path)));
  } finally {
    await rm(short, { recursive: true });
  }
}

function nobodyListens(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "ECONNREFUSED", "ECONNRESET"].includes((error as NodeJS.ErrnoException).code ?? "");
}

/** One connection to the lease socket. The daemon runs while any is open. */
class Lease {
  #heard = "";
  readonly #closed: Promise<void>;
  /** The daemon's first line, or "" if it left without one. */
  readonly answer: Promise<string>;

  constructor(
    private readonly socket: Socket,
    private readonly started?: { process: ChildProcess; failure: Promise<string | undefined> },
  ) {
    socket.setEncoding("utf8").on("error", () => {}); // A close follows.
    this.#closed = new Promise((done) => socket.once("close", () => done()));
    this.answer = new Promise((done) => {
      socket.once("close", () => done(""));
      socket.on("data", (more: string) => {
        this.#heard += more;
        if (this.#heard.includes("\n")) done(this.#heard.slice(0, this.#heard.indexOf("\n")));
      });
    });
  }

  /** Returns nothing if the daemon was stopping, or found another. */
  static async take(directory: string, binary: string): Promise<Lease | undefined> {
    const lease = await connect(join(directory, "run", "lease")).then(
      (socket) => new Lease(socket),
      (cause) => {
        if (nobodyListens(cause)) return Lease.#start(directory, binary);
        throw new DaemonError(`cannot use the daemon of ${directory}: ${cause.message}`, { cause });
      },
    );
    const answer = await lease.answer;
    if (answer === "ready") {
      // A lease does not keep the program alive.
      lease.socket.unref();
      lease.started?.process.unref();
      lease.started?.process.stderr?.destroy();
      return lease;
    }
    lease.abandon();
    const failure = answer ? answer.replace("failed ", "") : await lease.started?.failure;
    if (failure) throw new DaemonError(failure);
    return undefined;
  }

  static async #start(directory: string, binary: string): Promise<Lease> {
    // It is detached, since Ctrl-C at this process must not stop it for the others.
    const process = spawn(binary, ["private-daemon", `--data=${directory}`, "--lease-fd=3"], {
      stdio: ["ignore", "ignore", "pipe", "pipe"],
      detached: true,
    });
    await once(process, "spawn").catch((cause) => {
      throw new DaemonError(`cannot run ${binary}: ${cause.message}; install memrt, or give binary or url`, { cause });
    });
    const said = text(process.stderr as Socket).catch(() => "");
    const failure = once(process, "exit").then(async ([status, signal]) =>
      status === 0 ? undefined : (await said).trim() || `the daemon of ${directory} ended with ${status ?? signal}`,
    );
    return new Lease(process.stdio[3] as Socket, { process, failure });
  }

  /** If this was the last lease, resolves once the daemon has gone. */
  async end(): Promise<void> {
    this.socket.ref().end();
    await this.#closed;
    if (this.#heard.endsWith("stopping\n")) {
      this.started?.process.ref();
      await this.started?.failure;
    }
  }

  abandon(): void {
    this.socket.destroy();
  }
}

/** This process's hold on the daemon of a directory. It begins with the first connection. */
export class Daemon {
  readonly directory: string;
  #lease: Promise<Lease> | undefined;
  #closed = false;

  constructor(
    directory: string,
    private readonly binary: string,
  ) {
    this.directory = resolve(directory);
  }

  /** Connects to whichever process serves the directory, and sees to it that one does. */
  async connect(): Promise<Socket> {
    const held = this.#hold();
    const lease = await held;
    try {
      return await connect(join(this.directory, "run", "socket"));
    } catch (error) {
      if (nobodyListens(error) && this.#lease === held) {
        this.#lease = undefined;
        await this.#hold().finally(() => lease.abandon());
      }
      throw error;
    }
  }

  #hold(): Promise<Lease> {
    if (this.#closed) throw new MemrtError(`the memory of ${this.directory} is closed`);
    this.#lease ??= this.#newLease().catch((error) => {
      this.#lease = undefined;
      throw error;
    });
    return this.#lease;
  }

  async #newLease(): Promise<Lease> {
    for (let attempt = 0; attempt < maxAttempts; attempt++) {
      const lease = await Lease.take(this.directory, this.binary);
      if (lease) return lease;
    }
    throw new DaemonError(`the daemon of ${this.directory} keeps stopping; see run/daemon.log there`);
  }

  async close(): Promise<void> {
    const held = this.#lease;
    this.#lease = undefined;
    this.#closed = true;
    const lease = await held?.catch(() => undefined); // The call that began it was told.
    await lease?.end();
  }
}
