// Times a search through the client, beside a bare request. bench/clients.go runs it.
//
//   call.mjs URL REQUEST ROUNDS

import assert from "node:assert/strict";
import http from "node:http";
import { Memory } from "memrt";

const [url, body, rounds] = process.argv.slice(2);
const { query, ...options } = JSON.parse(body);
const m = new Memory({ url });
const agent = new http.Agent({ keepAlive: true });

const bare = () =>
  new Promise((resolve) => {
    const request = http.request(`${url}/api/v1/memories/search`, { method: "POST", agent }, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk)).on("end", () => resolve(Buffer.concat(chunks)));
    });
    request.end(body);
  });

async function timed(call, seconds) {
  const start = performance.now();
  const answer = await call();
  seconds.push((performance.now() - start) / 1000);
  return answer;
}

const best = JSON.parse(await bare()).hits[0].id;
const seconds = { client: [], bare: [] };
for (let turn = 0; turn < Number(rounds); turn++) {
  if (turn % 2) await timed(bare, seconds.bare);
  assert.equal((await timed(() => m.search(query, options), seconds.client))[0].id, best);
  if (!(turn % 2)) await timed(bare, seconds.bare);
}
console.log(JSON.stringify({ name: "The TypeScript client", ...seconds }));
