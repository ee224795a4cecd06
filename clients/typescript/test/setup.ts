// Real daemons on scratch directories. The tests import the built package, and need memrt on the PATH.

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

for (const name of Object.keys(process.env)) if (name.startsWith("MEMRT_")) delete process.env[name];
Object.assign(process.env, { MEMRT_CONFIG: "/dev/null", MEMRT_EMBEDDER: "none" });

const root = mkdtempSync(join(tmpdir(), "memrt-test-"));
process.on("exit", () => rmSync(root, { recursive: true }));

export const scratch = (): string => join(root, randomUUID());

/** Returns the processes that were started for a directory. */
export function daemons(directory: string): number[] {
  const lines = execFileSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => line.includes(`private-daemon --data=${directory} `)).map((line) => Number.parseInt(line, 10));
}

export async function eventually(condition: () => boolean): Promise<void> {
  for (const deadline = Date.now() + 60_000; !condition(); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`never true: ${condition}`);
  }
}

/** Runs `memrt serve` on a free port. */
export async function serve(directory: string, ...flags: string[]) {
  const daemon = spawn("memrt", ["serve", "--data", directory, "--listen", "127.0.0.1:0", "--json", ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(daemon, "exit");
  for await (const line of createInterface(daemon.stdout)) {
    const url = line.match(/"(http.*)"/)?.[1];
    if (url) return { url, pid: daemon.pid, stop: () => daemon.kill() && exited };
  }
  throw new Error("memrt serve did not start");
}

export function newToken(directory: string, rights: string): string {
  const command = ["token", "create", randomUUID(), "--rights", rights, "--data", directory, "--json"];
  return JSON.parse(execFileSync("memrt", command, { encoding: "utf8", stdio: "pipe" })).secret;
}
