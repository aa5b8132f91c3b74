// The daemon's public HTTP API. Paths are relative, so that a proxy may serve it under a prefix.

const PATIENCE_MS = 60_000;

export class Refusal extends Error {
  constructor(status, record) {
    super(record.message);
    Object.assign(this, { status, column: record.column, id: record.id });
  }
}

const parseLines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
const asLines = (records) => records.map((record) => JSON.stringify(record)).join("\n");

// It lasts as long as the tab, and is in no address or cookie.
export const keepToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => sessionStorage.getItem("token") !== null;

async function request(path, body, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
  const response = await fetch(path, { method: body === undefined ? "GET" : "POST", body, headers, signal });
  if (response.ok) return response;
  throw new Refusal(response.status, parseLines(await response.text()).find((output) => output.type === "error"));
}

export const get = async (path, parameters = {}) => (await request(`${path}?${new URLSearchParams(parameters)}`)).json();
export const parse = async (line) => (await request("parse", line)).json();

// The outputs, and how long the reasoner worked on them.
export async function send(records) {
  const response = await request("records", asLines(records));
  const workMs = Number(/dur=([\d.]+)/.exec(response.headers.get("Server-Timing"))?.[1] ?? 0);
  return { outputs: parseLines(await response.text()), workMs };
}

// An ask rewards the evidence that answers it. A peek only looks on.
export async function look(question) {
  const { outputs, workMs } = await send([question.op === "rules" ? question : { ...question, op: "peek" }]);
  return { reply: outputs.find((output) => output.type === "answer"), workMs };
}

// EventSource cannot send a token, so the events are read from a plain response.
export async function stream(watches, signal, hear) {
  const response = await request("watch", asLines(watches), signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (partial + read.value).split("\n");
    partial = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) hear(JSON.parse(line.slice(6)));
  }
}
