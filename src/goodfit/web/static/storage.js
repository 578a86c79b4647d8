// Keeps each tab's state through a reload. IndexedDB, since localStorage holds only 5 MB.
// A tab writes only to a record of its own. A new tab starts from the last edited table.

const PAUSE_MS = 300;
const MOST_KEPT = 5; // records, beside those of the tabs that are open
const ownKey = `${Date.now()} ${Math.random()}`; // new on each load: a duplicated tab shares none
let database = null;
let unsaved = null;
let isEdited = false;
let pause;

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
const records = (mode) => database.transaction("page", mode).objectStore("page");

/** What was stored; nothing on a first visit, or if the browser allows no storage. */
export async function stored() {
  try {
    const opening = indexedDB.open("goodfit", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("page");
    database = await done(opening);
    navigator.locks.request(ownKey, () => new Promise(() => {})); // held while the tab is open
    const get = (key) => key && done(records().get(key));
    // Earlier versions had one record, "state".
    const [own, edited] = [sessionStorage.getItem("record"), (await get("edited")) ?? "state"];
    const state = (await get(own)) ?? (await get(edited));
    isEdited = own === edited; // so that this tab's new record takes the old one's place
    await discardOld([own, edited, "edited"]);
    return state;
  } catch {
    return undefined;
  }
}

async function discardOld(needed) {
  const open = (await navigator.locks.query()).held.map((lock) => lock.name);
  const keys = await done(records().getAllKeys());
  const spare = keys.filter((key) => !needed.includes(key) && !open.includes(key));
  for (const key of spare.slice(0, -MOST_KEPT)) records("readwrite").delete(key);
}

/** Waits for a pause, so that a drag is not slowed; but not past the page's closing. */
export function store(state, isEdit) {
  clearTimeout(pause);
  unsaved = state;
  isEdited ||= isEdit;
  pause = setTimeout(save, PAUSE_MS);
}

function save() {
  if (!unsaved || !database) return;
  const page = records("readwrite");
  page.put(unsaved, ownKey);
  // A click in a tab with an older table must not hide a newer one. The time is in localStorage,
  // which can be read at once while the page closes.
  if (isEdited && unsaved.editedAt >= Number(localStorage.getItem("editedAt"))) {
    page.put(ownKey, "edited");
    localStorage.setItem("editedAt", unsaved.editedAt);
  }
  page.transaction.commit();
  sessionStorage.setItem("record", ownKey);
  [unsaved, isEdited] = [null, false];
}

document.addEventListener("visibilitychange", save);
// After the page's own listeners, which may make a last change.
export const saveOnLeaving = () => window.addEventListener("beforeunload", save);
