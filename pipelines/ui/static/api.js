// Requests, and the state that the server last reported.

export let state = null;
const listeners = new Set();
let timer = null;

export const onState = (listener) => listeners.add(listener);

async function request(path, options) {
  let answer;
  try {
    answer = await fetch(`api/${path}`, options);
  } catch {
    throw new Error("scanveil does not answer. Start `scanveil ui` again, and open its new address.");
  }
  if (answer.ok) return answer.json();
  throw new Error(answer.status === 403 ? await answer.text() : (await answer.json()).error);
}

export const get = (name, query = {}) => request(`${name}?${new URLSearchParams(query)}`);
export const post = (name, body = {}) => request(name, { method: "POST", body: JSON.stringify(body) });
export const upload = (name, file) =>
  request("file", { method: "PUT", body: file, headers: { "X-Name": encodeURIComponent(name) } });

function take(next) {
  const before = state;
  state = next;
  clearTimeout(timer);
  if (state.busy) timer = setTimeout(reload, 300);
  for (const listener of listeners) listener(before);
}

export const reload = async () => take(await get("state"));

// Changes are sent one after the other, so that quick keys keep their order.
let last = Promise.resolve();
export function change(name, body) {
  const sent = last.then(async () => take(await post(name, typeof body === "function" ? body() : body)));
  last = sent.catch(() => {});
  return sent;
}
