import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Memory } from "memrt";
import { daemons, eventually, scratch, serve } from "./setup.js";

const ana = { user_id: "ana" };
const count = async (m: Memory) => (await m.call("list-events", ana)).count;
const pid = async (m: Memory) => (await m.call("health")).pid as number;

/** Runs code in a process of its own, with the memory as m. */
function worker(directory: string, code: string) {
  const program = `import { Memory } from "memrt"; const m = new Memory(process.argv[1]); ${code}`;
  return spawn(process.execPath, ["--input-type=module", "-e", program, directory], { stdio: ["pipe", "pipe", "inherit"] });
}

test("one daemon serves all, and is gone after the last close", async () => {
  for (const directory of [scratch(), join(scratch(), "long".repeat(40))]) {
    const [first, second] = [new Memory(directory), new Memory(directory)];
    await Promise.all([first, second, first, second].map((m) => m.add("hello", ana)));
    const daemon = await pid(first);
    await first.close();
    await assert.rejects(first.users(), /closed/);
    assert.deepEqual([await count(second), daemons(directory)], [4, [daemon]]);
    await second.close();
    await eventually(() => daemons(directory).length === 0);
  }
});

test("programs that never close still exit, and leave nothing", async () => {
  const directory = scratch();
  const workers = [1, 2, 3].map(() => once(worker(directory, "await m.add('hello', { user_id: 'ana' })"), "close"));
  assert.deepEqual(await Promise.all(workers), Array(3).fill([0, null]));
  await eventually(() => daemons(directory).length === 0);
  await using m = new Memory(directory);
  assert.equal(await count(m), 3);
});

test("it outlives a starter that is killed", async () => {
  const directory = scratch();
  const starter = worker(directory, "await m.users(); console.log('ready'); process.stdin.resume()");
  await once(starter.stdout, "data");
  const m = new Memory(directory);
  const daemon = await pid(m);
  starter.kill("SIGKILL");
  await once(starter, "close");
  assert.equal(await pid(m), daemon);
  await m.close();
  await eventually(() => daemons(directory).length === 0);
});

test("a daemon that dies is replaced, and serve can take over", async () => {
  const directory = scratch();
  const m = new Memory(directory);
  process.kill(await pid(m), "SIGKILL");
  await m.add("after a kill", ana);
  const server = await serve(directory);
  assert.equal(await pid(m), server.pid);
  await server.stop();
  await m.add("after serve", ana);
  assert.equal(await count(m), 2);
  await m.close();
  assert.deepEqual(daemons(directory), []);
});

test("a failure to start names its cause", async () => {
  const file = scratch();
  writeFileSync(file, "");
  await assert.rejects(new Memory(file).users(), { name: "DaemonError", message: /not a directory/ });
  await assert.rejects(new Memory({ path: scratch(), binary: scratch() }).users(), {
    name: "DaemonError",
    message: /install memrt/,
  });
});
