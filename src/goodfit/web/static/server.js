// Requests to the server, which does all the statistics.

const GONE = "goodfit is not answering. Start it again with “goodfit serve”: your table is kept.";
// Stopping work costs the server a fresh process, so quick work is left to finish.
const PATIENCE_MS = 2000;
const NOTICED_MS = 400;

/** Resolves to the reply's JSON, or to {file}. Every failure resolves to {error}. */
export async function post(job, body, signal) {
  try {
    const response = await fetch(`api/${job}`, { method: "POST", body, signal });
    const isJson = response.headers.get("content-type")?.includes("json");
    if (isJson) return await response.json();
    return response.ok ? { file: await response.blob() } : { error: { message: GONE } };
  } catch {
    return { error: { message: GONE } };
  }
}

/**
 * One request at a time, so a late reply cannot overwrite a newer one. Of the questions asked
 * meanwhile, only the last is sent.
 */
export class Channel {
  #region;
  #next = null;
  #current = null;

  /** `region` is marked busy while a reply is awaited, and dimmed if the wait is long. */
  constructor(region) {
    this.#region = region;
  }

  /** `work(signal)` makes the request when its turn comes, and resolves to what `show` takes. */
  ask(work, show) {
    this.#next = { work, show };
    if (!this.#current) return this.#run();
    const { control, started } = this.#current;
    this.#current.timer ??= setTimeout(
      () => control.abort(),
      started + PATIENCE_MS - performance.now(),
    );
  }

  async #run() {
    const { work, show } = this.#next;
    const control = new AbortController();
    this.#next = null;
    this.#current = { control, started: performance.now() };
    this.#region.setAttribute("aria-busy", true);
    const noticing = setTimeout(() => this.#region.classList.add("waiting"), NOTICED_MS);
    const reply = await work(control.signal);
    clearTimeout(noticing);
    this.#region.classList.remove("waiting");
    clearTimeout(this.#current.timer);
    this.#current = null;
    if (this.#next) this.#run();
    if (!control.signal.aborted) show(reply);
    this.#region.setAttribute("aria-busy", Boolean(this.#current));
  }
}
