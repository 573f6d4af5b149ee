// Calls to the server. A refusal becomes an Error with the server's own words and its status.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`); // out of sight, for screenshots
}

export const token = () => localStorage.getItem("token") ?? "";
export const SUPERSEDED = 409;
export const TAKEN = 412;

export function address(route, query = {}) {
  const pairs = Object.entries(query).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return `/api/${route}?${new URLSearchParams(pairs)}`;
}

async function send(url, options) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError"
      ? error
      : new Error("The workbench has stopped. Run `stepseal workbench` again.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}

const posting = (body, signal) => ({
  method: "POST",
  headers: { "Content-Type": "application/json", "X-Stepseal-Token": token() },
  body: JSON.stringify(body),
  signal,
});

export const get = async (route, query, signal) =>
  (await send(address(route, query), { signal })).json();
export const post = async (route, body) => (await send(address(route), posting(body))).json();

// Another tab may take the live queue. Asks again for as long as the answer is wanted.
export async function insisting(call, wanted = () => true) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (error.status !== SUPERSEDED || !wanted()) throw error;
      await new Promise((resolve) => setTimeout(resolve, 300 + 700 * Math.random()));
      if (!wanted()) throw error;
    }
  }
}

export async function* postForLines(route, body, signal) {
  const response = await insisting(
    () => send(address(route), posting(body, signal)),
    () => !signal.aborted,
  );
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}
