import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { after, type TestContext, test } from "node:test";
import { inspect } from "node:util";
import * as memrt from "memrt";
import { Memory } from "memrt";
import { newToken, scratch, serve } from "./setup.js";

const directory = scratch();
const { url, stop } = await serve(directory);
const token = newToken(directory, "read,write");
const m = new Memory({ url, token });
after(stop);

const newUser = () => ({ user_id: `ana ${randomUUID()}/é%` });

async function listen(t: TestContext, handler: http.RequestListener): Promise<string> {
  const server = http.createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Passes requests on to the server, and hangs up in place of the first answers. */
function losing(t: TestContext, answers: number): Promise<string> {
  return listen(t, (request, response) => {
    const onward = http.request(url + request.url, { method: request.method, headers: request.headers }, (answer) => {
      answers--;
      if (answers >= 0) request.socket.destroy();
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers));
    });
    request.pipe(onward);
  });
}

test("a memory is added, found, corrected, traced and erased", async () => {
  const user = newUser();
  const message = { role: "user", content: "I live in Lisbon ☀", timestamp: new Date(0) };
  const [id = ""] = (await m.add([message], { ...user, metadata: { topic: "home" } })).ids;
  await m.add("My sister lives in Lisbon too", user);

  const hits = await m.search("Lisbon", { ...user, filters: { topic: "home" } });
  assert.deepEqual([hits.length, hits[0]?.text, hits[0]?.timestamp], [1, message.content, "1970-01-01T00:00:00Z"]);
  assert.equal((await m.search("Lisbon", newUser())).length, 0);
  assert.ok((await m.users()).includes(user.user_id));

  await m.update(id, "I live in Porto", user);
  assert.equal((await m.get(id, user)).text, "I live in Porto");
  const states = (await m.history(id, user)).versions.map((version) => version.state);
  assert.deepEqual(states, ["superseded", "current"]);
  assert.equal((await m.delete(id, user)).events, 2);
  await assert.rejects(m.get(id, user), memrt.NotFoundError);
  assert.ok((await m.deleteAll(user)).receipt);
  assert.equal((await m.getAll(user)).length, 0);
});

test("a list follows its pages", async () => {
  const user = newUser();
  const messages = Array.from({ length: 1001 }, (_, number) => ({ role: "user", content: `note ${number}` }));
  await m.add(messages, user);
  const all = await m.getAll(user);
  assert.deepEqual([all.length, all.at(-1)?.text, all.partial], [1001, "note 1000", false]);
});

test("a partial answer is visible", async (t) => {
  Object.assign(process.env, { MEMRT_EMBEDDER: "local", HF_HUB_OFFLINE: "1", HF_HUB_CACHE: scratch() });
  t.after(() => Object.assign(process.env, { MEMRT_EMBEDDER: "none" }));
  await using offline = new Memory(scratch());
  await offline.add("I live in Lisbon", { user_id: "ana" });
  const warned = once(process, "warning");
  const hits = await offline.search("Lisbon", { user_id: "ana" });
  assert.deepEqual([hits.length, hits.partial, (await warned)[0].name], [1, true, "PartialAnswerWarning"]);
  assert.match(hits.reason, /^vector: /);
});

test("the whole API is in reach, with its types", async () => {
  await using local = new Memory({ path: scratch(), tenant: " odd\ntenant " });
  for (const id of ["..", "query", "=a/b c", "é?#"]) {
    await local.call("append-event", { body: { id, event_type: "tick", entity_id: "clock" } });
    assert.equal((await local.call("get-event", { path: { id } })).tenant_id, " odd\ntenant ");
  }
  assert.equal((await local.call("list-events", { query: { event_type: ["tick", "tock"], limit: 3 } })).count, 3);
  assert.equal((await local.call("list-events", { user_id: "ana" })).count, 0);
  assert.equal((await local.call("list-events", { query: { tenant_id: "another" } })).count, 0);
  assert.match(await local.call("metrics"), /memrt_/);
  // @ts-expect-error The body lacks a field.
  await assert.rejects(local.call("append-event", { body: { event_type: "tick" } }), memrt.InvalidError);
  // @ts-expect-error There is no such operation.
  await assert.rejects(local.call("toString"), memrt.InvalidError);
});

test("errors are typed", async () => {
  const user = newUser();
  await assert.rejects(m.add([{ role: "wizard" }], user), { name: "InvalidError", message: /messages\[0\].role/ });
  await assert.rejects(m.add("x", { ...user, metadata: { big: 1n } }), memrt.InvalidError);
  await assert.rejects(m.add("x".repeat(40 << 20), user), memrt.TooLargeError);
  await assert.rejects(new Memory({ url, token: "wrong" }).users(), memrt.UnauthenticatedError);
  await assert.rejects(new Memory({ url, token: newToken(directory, "read") }).add("x", user), memrt.ForbiddenError);
  await m.add("one", { ...user, idempotency_key: "key" });
  await assert.rejects(m.add("another", { ...user, idempotency_key: "key" }), memrt.ConflictError);
  for (const place of ["", url, { url: "127.0.0.1:1" }, { url: "http://ana:secret@127.0.0.1:1" }, { url, token: "a\n" }]) {
    assert.throws(() => new Memory(place), memrt.InvalidError);
  }
});

test("no user never means everyone", async () => {
  for (const user_id of ["", undefined, {}] as string[]) {
    await assert.rejects(m.deleteAll({ user_id }), memrt.InvalidError);
    await assert.rejects(m.search("x", { user_id }), memrt.InvalidError);
    await assert.rejects(m.call("list-events", { user_id }), memrt.InvalidError);
  }
});

test("no session never erases the user", async () => {
  const chat = { ...newUser(), session_id: "s" };
  const [id = ""] = (await m.add("I live in Lisbon", chat)).ids;
  for (const session_id of ["", undefined, null, []] as string[]) {
    await assert.rejects(m.deleteAll({ ...chat, session_id }), { name: "InvalidError", message: /session_id/ });
  }
  await assert.rejects(m.deleteAll({ user_id: chat.user_id, sessionId: "s" } as never), memrt.InvalidError);
  assert.equal((await m.get(id, chat)).text, "I live in Lisbon");
  assert.equal((await m.deleteAll(chat)).events, 1);
});

test("the token is never shown", async (t) => {
  const secret = newToken(directory, "read");
  for (const place of [{ url }, { url: await listen(t, () => {}), timeoutMs: 50 }]) {
    const reader = new Memory({ ...place, token: secret });
    const failure = await reader.add("x", newUser()).catch((error) => error);
    assert.ok(failure instanceof memrt.MemrtError);
    assert.ok(!inspect([reader, failure], { depth: null, showHidden: true }).includes(secret));
  }
});

test("an add whose answer is lost is stored once", async (t) => {
  const user = newUser();
  const { ids } = await new Memory({ url: await losing(t, 2), token }).add("I live in Lisbon", user);
  const all = await m.getAll(user);
  assert.deepEqual([all.length, [all[0]?.id]], [1, ids]);
});

test("a write that could double is not sent again", async (t) => {
  const user = newUser();
  const call = new Memory({ url: await losing(t, 1), token }).call("remember", { ...user, body: { text: "once" } });
  await assert.rejects(call, memrt.OutcomeUnknownError);
  assert.equal((await m.call("list-events", user)).count, 1);
});

test("a silent server, and one that is not memrt", async (t) => {
  await assert.rejects(new Memory({ url: await listen(t, () => {}), timeoutMs: 200 }).users(), memrt.OutcomeUnknownError);
  await assert.rejects(new Memory({ url: await listen(t, (_, response) => response.end("hello")) }).users(), memrt.ServerError);
});

test("TLS", async (t) => {
  const [certificate, key] = [scratch(), scratch()];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", certificate, "-keyout", key], { stdio: "ignore" });
  const secure = await serve(scratch(), "--tls-cert", certificate, "--tls-key", key);
  t.after(secure.stop);
  await assert.rejects(new Memory({ url: secure.url }).users(), { name: "UnavailableError", message: /certificate/ });
  assert.deepEqual(await new Memory({ url: secure.url, ca: readFileSync(certificate, "utf8") }).users(), []);
});
