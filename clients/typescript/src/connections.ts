// Kept-alive HTTP connections, to a server or to a data directory's socket.

import http from "node:http";
import https from "node:https";
import type { Duplex } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { Daemon } from "./daemon.js";
import { InvalidError } from "./errors.js";

/** The server closes a connection after two idle minutes, and a request must not race with that. */
const keptAlive = { keepAlive: true, timeout: 60_000 };

/** Where requests go. */
export interface Place {
  name: string;
  request(method: string, target: string, headers: http.OutgoingHttpHeaders): http.ClientRequest;
  close(): Promise<void>;
}

export function server(address: string, ca: string | undefined): Place {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password || url.search) {
    throw new InvalidError("url takes the form http://HOST:PORT or https://HOST:PORT, with no user or query");
  }
  const secure = url.protocol === "https:";
  const agent = secure ? new https.Agent({ ...keptAlive, ca }) : new http.Agent(keptAlive);
  const { hostname, port } = urlToHttpOptions(url);
  const prefix = url.pathname.replace(/\/$/, "");
  return {
    name: address,
    request: (method, target, headers) =>
      (secure ? https : http).request({ agent, hostname, port, method, path: prefix + target, headers }),
    close: async () => agent.destroy(),
  };
}

export function directory(path: string, binary: string): Place {
  const daemon = new Daemon(path, binary);
  const agent = new http.Agent(keptAlive);
  agent.createConnection = (_, connected) => {
    daemon.connect().then(
      (socket) => connected?.(null, socket),
      (error) => connected?.(error, undefined as unknown as Duplex),
    );
    return undefined;
  };
  return {
    name: daemon.directory,
    request: (method, path, headers) => http.request({ agent, hostname: "memrt", method, path, headers }),
    close: async () => {
      agent.destroy();
      await daemon.close();
    },
  };
}
